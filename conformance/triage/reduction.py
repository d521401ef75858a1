"""Reduces a failure to a small case that fails in the same way."""

from __future__ import annotations

from collections.abc import Callable

from conformance.evidence import compare
from conformance.evidence.contrast import contrast
from conformance.evidence.screening import Unjudgeable, screen_case, screen_reply
from conformance.evidence.timeouts import LONG_WAIT, SHORT_WAIT, new_trial
from conformance.evidence.trial import Trial
from conformance.implementations.interface import Implementation
from conformance.triage import reducer
from conformance.triage.failure import Failure
from refmodel.capabilities import supports
from refmodel.case import Case
from refmodel.errors import CaseError

REDUCE_SECONDS = 20.0
TRIES_WHEN_FLAKY = 4
FRESH_TRIES = 20

Probe = Callable[[Case, float | None], Failure | None]
"""Tries a case with some wait, and returns the failure if it is of the wanted kind."""


def difference(
    case: Case,
    pair: tuple[Implementation, Implementation],
    wait: float | None,
    may_hang: Callable[[Case], bool] = bool,
) -> tuple[Trial, Trial, Failure | None]:
    """Run a case on two implementations. Raises `CaseError` or `Unjudgeable`."""
    first = new_trial(case, pair[0], wait, may_hang=may_hang)
    screen_case(first)
    second = new_trial(case, pair[1], wait, like=first, may_hang=may_hang)
    for trial in (first, second):
        screen_reply(trial, expected=trial.model.ir)
    declined = "unsupported" in (first.outcome.status, second.outcome.status)
    if declined or not (symptom := compare.any_difference(first, second)):
        return first, second, None
    old, new = (f"{each.name} {each.version}".strip() for each in pair)
    names = (old, new) if old != new else ("the first", "the second")
    violation = contrast(symptom, first, second, names)
    return first, second, Failure(f"{case.driver}.agrees", violation, first, second)


def difference_probe(like: Failure, pair: tuple[Implementation, Implementation]) -> Probe:
    """The outcomes differ in the same way as in `like`."""

    def probe(case: Case, wait: float | None) -> Failure | None:
        if not supports(pair[0].capabilities & pair[1].capabilities, case):
            return None
        failure = difference(case, pair, wait)[2]
        return failure if failure and failure.breach == like.breach else None

    return probe


def attempt(probe: Probe, case: Case, wait: float | None) -> Failure | None:
    try:
        return probe(case, wait)
    except (CaseError, Unjudgeable):
        return None


def reduced(
    failure: Failure, probe: Probe, seconds: float = REDUCE_SECONDS, roughly: bool = False
) -> Failure:
    """Hangs are cut short at first. If a busy machine made one up, start over more patiently."""
    if not failure.cut_short and not _always_recurs(failure, probe):
        probe = _persistent(probe)
    for wait in (SHORT_WAIT, LONG_WAIT):
        smallest = _reduce(failure, probe, wait, seconds, roughly)
        if not smallest.cut_short or attempt(probe, smallest.trial.case, wait * LONG_WAIT):
            return smallest
    return failure


def _always_recurs(failure: Failure, probe: Probe) -> bool:
    return all(attempt(probe, failure.trial.case, LONG_WAIT) for _ in range(TRIES_WHEN_FLAKY - 1))


def _persistent(probe: Probe) -> Probe:
    """A fault that depends on memory addresses shows only in some runs of a case."""

    def probe_again(case: Case, wait: float | None) -> Failure | None:
        return next(filter(None, (probe(case, wait) for _ in range(TRIES_WHEN_FLAKY))), None)

    return probe_again


def _reduce(failure: Failure, probe: Probe, wait: float, seconds: float, roughly: bool) -> Failure:
    # The last case seen to fail is kept with its outcome, since a flaky one may not fail again.
    def still_fails(case: Case) -> bool:
        nonlocal failure
        smaller = attempt(probe, case, wait)
        failure = smaller or failure
        return smaller is not None

    reducer.reduce(failure.trial.case, still_fails, seconds, roughly)
    return failure
