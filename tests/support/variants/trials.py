"""The contract laws, checked on a variant with generated cases."""

from contextlib import suppress
from pathlib import Path

from conformance.evidence.trial import Trial
from conformance.laws import LAWS
from conformance.storage.cases import load_case, save_case
from conformance.triage import reducer
from conformance.triage.checking import check, laws_of
from refmodel import CaseError
from refmodel.capabilities import ALL
from strategies import seeded_case
from variants import conversion, greedy, verify

VARIANTS = {
    f"{driver}.{variant.name}": variant
    for driver, module in {"verify": verify, "conversion": conversion, "greedy": greedy}.items()
    for variant in module.ALL
}
DIFFERENCES = Path(__file__).with_name("differences")
CONTRACT = [law for law in LAWS.values() if law.kind == "contract"]


def verdicts(name, seeds):
    """The laws take turns to shape the cases. One that turns out to be misuse is skipped."""
    driver = name.partition(".")[0]
    laws = laws_of(driver, CONTRACT)
    for seed in seeds:
        case = seeded_case(driver, seed, laws[seed % len(laws)].profile(ALL))
        with suppress(CaseError):
            trial = Trial(case, VARIANTS[name])
            trial.model  # noqa: B018
            yield seed, check(trial, laws)


def differs(trial):
    return trial.outcome != trial.model


def difference_of(name):
    """A stored case on which the variant uses its freedom."""
    return load_case(DIFFERENCES / f"{name}.mlir")


def store_difference(name, case):
    def still_differs(smaller):
        with suppress(CaseError):
            return differs(Trial(smaller, VARIANTS[name]))

    if not (path := DIFFERENCES / f"{name}.mlir").exists():
        save_case(reducer.reduce(case, still_differs, 3), path)
