"""One case that the user names, on one implementation or on two."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from conformance.errors import ImplementationError, InputError
from conformance.evidence.screening import Unjudgeable, running_the_model
from conformance.evidence.timeouts import new_trial, start_with
from conformance.evidence.trial import Trial
from conformance.implementations import Implementation
from conformance.laws import LAWS, Law
from conformance.runner.sources import case_of
from conformance.storage.cases import load_case
from conformance.triage.checking import check, lacks, laws_of
from conformance.triage.failure import Failure
from conformance.triage.known import shipped_case
from conformance.triage.reduction import (
    Probe,
    difference,
    difference_probe,
)
from conformance.triage.verdict import Judge, Unsettled, Verdict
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
    held: list[Law]  # Exercised, and not broken.
    failures: list[Failure]
    probe: Callable[[Failure], Probe]
    judge: Judge | None = None

    def verdict(self, failure: Failure) -> Verdict:
        """What nothing is shown to excuse is new, however rarely it recurs."""
        with suppress(Unsettled, Unjudgeable):
            if self.judge and (self.judge.known or self.judge.baseline):
                return self.judge.verdict(failure, is_reported=self.judge.baseline is None)
        return Verdict("new", failure)


def replay(name: str | Case, judge: Judge, laws: list[Law], after: Sequence[Case] = ()) -> Replay:
    """Check the laws on one case, in a process that has first run the cases in `after`."""
    implementation = judge.own.implementation
    baseline = judge.baseline.implementation if judge.baseline else None
    screened = _runnable(name, implementation, baseline or implementation)
    case = screened.case
    if not laws_of(case.driver, laws):
        raise InputError(f"none of the selected laws is for a {case.driver} case")
    laws = [law for law in laws if not lacks(implementation, law, baseline)]
    with _blaming_the_implementation():
        start_with(after, implementation)
        checks = check(new_trial(case, implementation, like=screened), laws)
    _require_an_answer(checks.trial)
    if not checks.checked:
        raise ImplementationError(f"{implementation.name} supports none of the selected laws")
    failures = sorted(judge.own.failures(checks), key=lambda each: each.harm)
    for failure in failures:
        failure.after = tuple(after)
    held = [law for law in checks.exercised if all(each.law != law.id for each in failures)]
    return Replay([implementation], checks.trial, None, held, failures, judge.probe, judge)


def compare(name: str, first: Implementation, second: Implementation) -> Replay:
    """Compare the outcomes of one case."""
    pair, case = (first, second), _runnable(name, first, second).case
    with _blaming_the_implementation():
        trial, other, differs = difference(case, pair, None)
    _require_an_answer(trial, other)
    failures = [differs] if differs else []
    return Replay(pair, trial, other, [], failures, lambda like: difference_probe(like, pair))


def _runnable(name: str | Case, first: Implementation, second: Implementation) -> Trial:
    """The case, with the model's outcome."""
    both = first.capabilities & second.capabilities
    case = name if isinstance(name, Case) else named_case(name, both)
    screened = Trial(case, first)
    with blaming_the_case(name if isinstance(name, str) else "the case", case):
        screened.model  # noqa: B018
    for each in (first, second):
        if missing := required(case) - each.capabilities:
            raise ImplementationError(f"{each.name} lacks {', '.join(sorted(missing))}")
    return screened


@contextmanager
def _blaming_the_implementation() -> Iterator[None]:
    try:
        yield
    except Unjudgeable as error:
        raise ImplementationError(str(error)) from None


def _require_an_answer(*trials: Trial) -> None:
    for trial in trials:
        if trial.outcome.status == "unsupported":
            raise ImplementationError(f"the answer is `unsupported`. {trial.outcome.message}")
