"""Tells whether another build has a failure too, even one that shows only in some runs."""

from __future__ import annotations

from typing import Literal

from conformance.evidence.timeouts import LONG_WAIT, SHORT_WAIT, new_trial, restart, was_cut_short
from conformance.laws import LAWS
from conformance.triage.attribution import Attribution
from conformance.triage.checking import check
from conformance.triage.failure import Failure
from conformance.triage.reduction import Probe, attempt
from refmodel.capabilities import supports
from refmodel.case import Case
from refmodel.outcome import is_assertion

LEAD = 12
"""A fault that is as likely on both builds shows this often on one alone once in 4,096 times."""

MAX_ROUNDS = 60


def shows_on(other: Attribution, failure: Failure) -> bool:
    """Whether one run of the case on the other build breaks the same law in the same way."""
    case, law = failure.trial.case, LAWS[failure.law]
    for wait in (SHORT_WAIT, LONG_WAIT):
        checks = check(new_trial(case, other.implementation, wait, like=failure.trial), [law])
        if not was_cut_short(checks.trial):
            break
    if checks.violations and checks.trial.outcome.verifies is False:
        restart(other.implementation)
    return any(_is_alike(failure, each) for each in other.failures(checks))


def _is_alike(ours: Failure, theirs: Failure) -> bool:
    if ours.bug and ours.bug == theirs.bug:
        return True  # Undefined behaviour may crash one build and hang the other.
    # Frames differ from one build to the next, but an assertion's text does not.
    comparable = is_assertion(ours.signature) and is_assertion(theirs.signature)
    return ours.breach == theirs.breach and (not comparable or ours.signature == theirs.signature)


def compare(
    failure: Failure, own: Attribution, other: Attribution
) -> Literal["shared", "one-sided", "unsettled"]:
    """Run the case on both builds in turn, in fresh processes, until the answer is clear."""
    probe, shown = own.probe(failure), 0
    is_hang = failure.trial.outcome.status == "timeout"  # Too slow to repeat, and rarely flaky.
    for _ in range(MAX_ROUNDS):
        restart(other.implementation)
        if shows_on(other, failure):
            return "shared"
        restart(own.implementation)
        shown += attempt(probe, failure.trial.case, LONG_WAIT) is not None
        if shown >= (2 if is_hang else LEAD):
            return "one-sided"
    return "unsettled"


def one_sided(probe: Probe, other: Attribution) -> Probe:
    """Keeps a reduction to the cases on which the other build does not fail alike."""

    def probe_both(case: Case, wait: float | None) -> Failure | None:
        found = probe(case, wait) if supports(other.implementation.capabilities, case) else None
        return None if found is None or shows_on(other, found) else found

    return probe_both
