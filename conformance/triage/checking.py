"""Checks laws on one case."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from conformance.errors import ImplementationError
from conformance.evidence.screening import Unjudgeable, guarded, screen_case, screen_reply
from conformance.evidence.trial import Trial
from conformance.implementations.interface import Implementation
from conformance.laws import LAWS, Law, Violation

BASIC = ("no-crash", "terminates", "output-verifies")
"""When one of these breaks, whatever else breaks is likely a consequence."""


@dataclass
class Checks:
    trial: Trial
    checked: list[Law] = field(default_factory=list)
    exercised: list[Law] = field(default_factory=list)
    violations: list[tuple[Law, Violation]] = field(default_factory=list)  # Basic laws first.


def check(trial: Trial, laws: Sequence[Law]) -> Checks:
    """Check those of `laws` that are for the case's driver. Raises `CaseError`, `Unjudgeable`.

    Misuse is rare and the model is slow, so the case is screened only if something went wrong.
    """
    try:
        checks = _check(trial, laws)
    except (ImplementationError, Unjudgeable):
        screen_case(trial)
        raise
    if checks.violations or not checks.checked:
        screen_case(trial)
    return checks


def _check(trial: Trial, laws: Sequence[Law]) -> Checks:
    screen_reply(trial)
    checks = Checks(trial)
    if trial.outcome.status == "unsupported":
        return checks
    if not trial.finished:
        # No selection of laws may pass because the implementation never got to the end.
        ends = [LAWS[f"{trial.case.driver}.{name}"] for name in ("no-crash", "terminates")]
        laws = [*laws, *(law for law in ends if law not in laws)]
    for law in laws_of(trial.case.driver, laws):
        result = check_law(law, trial)
        checks.checked.append(law)
        if result:
            checks.exercised.append(law)
        if isinstance(result, Violation):
            checks.violations.append((law, result))
    checks.violations.sort(key=lambda each: (not is_basic(each[0]), each[0].rerun))
    return checks


def check_law(law: Law, trial: Trial) -> bool | Violation:
    """The violation, or else whether the law was exercised."""
    trial.start_law(law.id)
    with guarded(f"the law {law.id}"):
        try:
            exercised = law.check(trial)
        except Violation as violation:
            return violation.with_traceback(None)
    trial.law_held()
    return exercised


def model_keeps(law: Law, trial: Trial) -> bool:
    screen_case(trial)
    return not isinstance(check_law(law, trial.on_model), Violation)


def laws_of(driver: str, laws: Sequence[Law]) -> list[Law]:
    return [law for law in laws if law.driver == driver]


def is_basic(law: Law) -> bool:
    return law.id.endswith(BASIC)


def lacks(implementation: Implementation, law: Law, baseline: Implementation | None = None) -> str:
    """Why the law cannot be asked of the implementation. Empty if it can."""
    if missing := law.needs - implementation.capabilities:
        return f"needs {', '.join(sorted(missing))}"
    if baseline and (missing := law.needs - baseline.capabilities):
        return f"needs {', '.join(sorted(missing))} of the baseline"
    if law.since and (mlir_release(implementation) or law.since) < law.since:
        return f"promised since MLIR {law.since}"
    return ""


def mlir_release(implementation: Implementation) -> int | None:
    release = implementation.version.partition(".")[0]
    return int(release) if implementation.name == "mlir" and release.isdecimal() else None
