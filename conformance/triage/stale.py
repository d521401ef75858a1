"""Finds known failures that no longer fail, since their entries could only hide a new bug."""

from __future__ import annotations

from collections.abc import Sequence

from conformance.evidence.timeouts import LONG_WAIT, new_trial, restart
from conformance.implementations.interface import Implementation
from conformance.laws import LAWS, Law
from conformance.triage.checking import check, lacks
from conformance.triage.known import Entry, KnownFailures
from conformance.triage.reduction import FRESH_TRIES
from refmodel.capabilities import supports


def stale_entries(
    known: Sequence[KnownFailures], implementation: Implementation, laws: Sequence[Law]
) -> list[Entry]:
    """Only the entries for these laws, in files made for this implementation, are tried."""
    own = (entry for each in known if each.is_for(implementation) for entry in each.entries)
    return [entry for entry in own if LAWS[entry.law] in laws and _is_stale(entry, implementation)]


def _is_stale(entry: Entry, implementation: Implementation) -> bool:
    """Whether the entry's own case can be run, and keeps all of the entry's laws."""
    if entry.needs_assertions and not implementation.build.assertions:
        return False
    if not supports(implementation.capabilities, entry.case):
        return False
    # Corrupt memory may show as another of the entry's symptoms from one build to the next.
    laws = [LAWS[id] for id in entry.laws if not lacks(implementation, LAWS[id])]
    for _ in range(FRESH_TRIES):
        checks = check(new_trial(entry.case, implementation, LONG_WAIT), laws)
        restart(implementation)
        if any(broken in laws for broken, _ in checks.violations):
            return False
    return True
