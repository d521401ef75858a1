"""One case that the user names, on one implementation or on two."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from conformance.errors import ImplementationError, InputError
from conformance.evidence.screening import Unjudgeable, running_the_model
from conformance.evidence.timeouts import new_trial
from conformance.evidence.trial import Trial
from conformance.implementations import Implementation
from conformance.laws import LAWS, Law
from conformance.runner.sources import case_of
from conformance.storage.cases import load_case
from conformance.triage import verdicts
from conformance.triage.failure import Failure
from conformance.triage.known import shipped_case
from conformance.triage.reduction import (
    Probe,
    difference,
    difference_probe,
    law_probe,
)
from conformance.triage.verdicts import laws_of
from refmodel.capabilities import ALL, Capabilities, required
from refmodel.case import DRIVERS, Case
from refmodel.errors import CaseError


def is_seed(name: str) -> bool:
    scope, at, _ = name.partition("@")
    return bool(at) and (scope in LAWS or scope in DRIVERS)


def named_case(name: str, capabilities: Capabilities = ALL) -> Case:
    """The case in a file, of a shipped known failure, or of a seed within `capabilities`."""
    if is_seed(name):
        return case_of(name, capabilities)
    return shipped_case(name) or load_case(Path(name))


@contextmanager
def blaming_the_case(name: str, case: Case) -> Iterator[None]:
    """Around the model: what goes wrong there is wrong with the user's case."""
    try:
        with running_the_model(case):
            yield
    except (CaseError, Unjudgeable) as error:
        raise InputError(f"{name}: error: {error}") from None


@dataclass
class Replay:
    implementations: Sequence[Implementation]
    trial: Trial
    other: Trial | None
    exercised: list[Law]
    failures: list[Failure]

    def probe(self, shown: Failure) -> Probe:
        first, last = self.implementations[0], self.implementations[-1]
        if self.other is None:
            return law_probe(LAWS[shown.law], shown, first)
        return difference_probe(shown, (first, last))


def replay(name: str, implementations: Sequence[Implementation], laws: list[Law]) -> Replay:
    """Check the laws on one implementation, or compare two."""
    first, last = implementations[0], implementations[-1]
    case = named_case(name, first.capabilities & last.capabilities)
    with blaming_the_case(name, case):
        Trial(case, first).model  # noqa: B018
    for each in implementations:
        if missing := required(case) - each.capabilities:
            raise ImplementationError(f"{each.name} lacks {', '.join(sorted(missing))}")
    try:
        result = _compare(case, first, last) if implementations[1:] else _check(case, first, laws)
    except Unjudgeable as error:
        raise ImplementationError(str(error)) from None
    for trial in filter(None, (result.trial, result.other)):
        if trial.outcome.status == "unsupported":
            raise ImplementationError(f"the answer is `unsupported`. {trial.outcome.message}")
    return result


def _compare(case: Case, first: Implementation, second: Implementation) -> Replay:
    trial, other, shown = difference(case, (first, second), None)
    return Replay((first, second), trial, other, [], [shown] if shown else [])


def _check(case: Case, implementation: Implementation, laws: list[Law]) -> Replay:
    if not laws_of(case.driver, laws):
        raise InputError(f"none of the selected laws is for a {case.driver} case")
    laws = [law for law in laws if not verdicts.lacks(implementation, law)]
    result = verdicts.check(new_trial(case, implementation), laws)
    if not result.checked and result.trial.outcome.status != "unsupported":
        raise ImplementationError(f"{implementation.name} supports none of the selected laws")
    failures = [Failure(law.id, violation, result.trial) for law, violation in result.violations]
    return Replay((implementation,), result.trial, None, result.exercised, failures)
