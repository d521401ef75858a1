"""Tells whether a failure is a known one that has no emulation, by trying to escape its trigger.

A trigger lists facts without which a bug cannot show. So if the same failure shows on a case that
lacks one of them, the cause is another.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from conformance.evidence.timeouts import SHORT_WAIT
from conformance.triage.facts import Facts
from conformance.triage.failure import Failure
from conformance.triage.known import Entry
from conformance.triage.reducer import neighbours
from conformance.triage.reduction import REDUCE_SECONDS, Probe, attempt, reduced
from refmodel.case import Case


@dataclass
class Search:
    """The smallest failure found, and the facts that held in every failing case on the way."""

    smallest: Failure
    needed: Facts
    entry: Entry | None  # The one whose trigger could not be escaped.


def suspects(failure: Failure, entries: Sequence[Entry]) -> list[Entry]:
    return [e for e in entries if e.may_excuse(failure.breach, failure.signature, failure.facts)]


def search(failure: Failure, probe: Probe, entries: Sequence[Entry]) -> Search:
    """Reduce the failure, then try each small change to it. Once it escapes, it stays escaped."""
    escaped, needed = not suspects(failure, entries), failure.facts

    def escaping(case: Case, wait: float | None) -> Failure | None:
        nonlocal escaped, needed
        found = probe(case, wait)
        if found is None or (escaped and suspects(found, entries)):
            return None
        escaped, needed = not suspects(found, entries), needed & found.facts
        return found

    small = reduced(failure, escaping)
    deadline = time.monotonic() + REDUCE_SECONDS
    for case in takewhile(lambda _: time.monotonic() < deadline, neighbours(small.trial.case)):
        trapped = not escaped
        if (found := attempt(escaping, case, SHORT_WAIT)) and trapped and escaped:
            small = reduced(found, escaping)
            break
    fitting = (entry for entry in suspects(small, entries) if entry.allows(small.facts))
    return Search(small, needed, next(fitting, None))
