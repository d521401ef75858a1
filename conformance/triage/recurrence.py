"""Where a failure shows again: in a fresh process, after earlier cases, or on another build."""

from __future__ import annotations

import time
from dataclasses import replace

from conformance.evidence.screening import Unjudgeable
from conformance.evidence.timeouts import LONG_WAIT, SHORT_WAIT, new_trial, restart, start_with
from conformance.laws import LAWS
from conformance.triage.attribution import Attribution
from conformance.triage.checking import check
from conformance.triage.failure import Failure
from conformance.triage.reduction import FRESH_TRIES, REDUCE_SECONDS, Probe
from refmodel.capabilities import supports
from refmodel.case import Case
from refmodel.outcome import is_assertion

LEAD = 12
"""A fault that is as likely on both builds shows this often on one alone once in 4,096 times."""

MAX_ROUNDS = 60
SEQUENCE_TRIES = 2


def again(failure: Failure, build: Attribution, wait: float | None) -> Failure | None:
    """One more run of the case, if it breaks the same law in the same way."""
    start_with(failure.after, build.implementation)
    trial = new_trial(failure.trial.case, build.implementation, wait, like=failure.trial)
    try:
        found = build.failures(check(trial, [LAWS[failure.law]]))
    except Unjudgeable:
        return None
    if any(each.may_have_corrupted_memory for each in found):
        restart(build.implementation)
    alike = (each for each in found if _is_alike(failure, each))
    return next((replace(each, after=failure.after) for each in alike), None)


def _is_alike(ours: Failure, theirs: Failure) -> bool:
    """Frames differ from one build to the next, but an assertion's text does not."""
    asserts = is_assertion(ours.signature) or is_assertion(theirs.signature)
    return ours.breach == theirs.breach and (not asserts or ours.signature == theirs.signature)


def shows_on(other: Attribution, failure: Failure) -> bool:
    """A slow reply is no hang, unless an emulated bug predicts one."""
    found = again(failure, other, SHORT_WAIT)
    if found and found.cut_short and not found.bug:
        found = again(failure, other, LONG_WAIT)
    return found is not None


def only_where_not_on(other: Attribution, probe: Probe) -> Probe:
    """Keeps a reduction to the cases on which the other build does not fail alike."""

    def probe_both(case: Case, wait: float | None) -> Failure | None:
        found = probe(case, wait) if supports(other.implementation.capabilities, case) else None
        return None if found is None or shows_on(other, found) else found

    return probe_both


def is_shared(failure: Failure, own: Attribution, other: Attribution) -> bool | None:
    """Both builds run the case in turn, in fresh processes. None if it fails too rarely to tell."""
    shown = 0
    for _ in range(MAX_ROUNDS):
        restart(other.implementation)
        if shows_on(other, failure):
            return True
        restart(own.implementation)
        shown += again(failure, own, LONG_WAIT) is not None
        if shown >= (2 if failure.is_hang else LEAD):  # A hang is slow to repeat, and rarely flaky.
            return False
    return None


def alone(failure: Failure, own: Attribution) -> Failure | None:
    """The failure in a fresh process. A hang must last the whole timeout, unless it is foreseen."""
    wait = LONG_WAIT**2 if failure.bug else None
    for _ in range(1 if failure.is_hang else FRESH_TRIES):
        restart(own.implementation)  # Memory addresses differ most between processes.
        if (found := again(failure, own, wait)) and found.bug == failure.bug:
            return found
    return None


def after(earlier: tuple[Case, ...], failure: Failure, own: Attribution) -> Failure | None:
    """The failure in a fresh process that first runs as few of the earlier cases as it takes."""
    tries = (again(replace(failure, after=earlier), own, None) for _ in range(SEQUENCE_TRIES))
    found = next(filter(None, tries), None) if earlier else None
    if found is None:
        return None
    size, deadline = len(earlier), time.monotonic() + REDUCE_SECONDS
    while size := size // 2:
        for start in reversed(range(0, len(found.after), size)):
            fewer = found.after[:start] + found.after[start + size :]
            if fewer and time.monotonic() < deadline:
                found = again(replace(found, after=fewer), own, LONG_WAIT) or found
    return found
