"""Tells whether a failure is a known one that has no emulation, by trying to escape its trigger.

A trigger lists facts without which a bug cannot show. So if the same failure shows on a case that
lacks one of them, the cause is another.
"""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

from conformance.evidence.screening import Unjudgeable, running_the_model
from conformance.evidence.timeouts import LONG_WAIT, SHORT_WAIT
from conformance.evidence.trial import Trial
from conformance.triage.budget import Budget
from conformance.triage.facts import Facts, facts, facts_of_setup
from conformance.triage.failure import Failure
from conformance.triage.known import Entry
from conformance.triage.reducer import neighbours
from conformance.triage.reduction import REDUCE_SECONDS, Probe, attempt, reduced
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.outcome import LOST


@dataclass
class Search:
    """The smallest failure found, and the facts that held in every failing case on the way."""

    smallest: Failure
    needed: Facts
    entry: Entry | None  # The one whose trigger could not be escaped.


class Triggers:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = [entry for entry in entries if entry.when]
        self._budget = Budget(always=1)
        self._latest: tuple[Trial, Search] | None = None

    def suspects(self, failure: Failure) -> list[Entry]:
        fitting = (
            entry for entry in self._entries if entry.covers(failure.breach, failure.signature)
        )
        return [
            e for e in fitting if e.may_excuse(failure.breach, failure.signature, failure.facts)
        ]

    def settle(self, failure: Failure, probe: Probe) -> Search:
        """Every violation gets a search. For a frequent kind, a short search comes first."""
        if self._latest and self._latest[0] is failure.trial:
            search = self._latest[1]
            if search.entry in self.suspects(failure) and search.smallest.also_shows(failure):
                return search
        short = None if self._budget.allows(failure.kind) else self._search_briefly(failure, probe)
        with self._budget.spending(failure.kind):
            self._latest = failure.trial, short or self.search(failure, probe)
        return self._latest[1]

    def _search_briefly(self, failure: Failure, probe: Probe) -> Search | None:
        """Make the coarse cuts, then each small change out of the trigger. None if in doubt."""
        small = reduced(failure, probe, roughly=True)
        entry = next((each for each in self.suspects(small) if each.allows(small.facts)), None)
        if entry is None:
            return None
        for case in neighbours(small.trial.case, roughly=True):
            found = _may_escape(entry, case, small) and attempt(probe, case, SHORT_WAIT)
            if found and not self.suspects(found):
                return None
        return Search(small, small.facts, entry)

    def search(self, failure: Failure, probe: Probe) -> Search:
        """Reduce the failure, then try each small change. Once it escapes, it stays escaped."""
        escaped, needed = not self.suspects(failure), failure.facts

        def escaping(case: Case, wait: float | None) -> Failure | None:
            nonlocal escaped, needed
            found = probe(case, wait)
            if (
                found
                and not escaped
                and not self.suspects(found)
                and found.trial.outcome.status in LOST
            ):
                found = probe(
                    case, LONG_WAIT**2
                )  # An earlier case, or a busy machine, is no escape.
            if found is None or (escaped and self.suspects(found)):
                return None
            escaped, needed = not self.suspects(found), needed & found.facts
            return found

        small = reduced(failure, escaping)
        deadline = time.monotonic() + REDUCE_SECONDS
        for case in takewhile(lambda _: time.monotonic() < deadline, neighbours(small.trial.case)):
            trapped = not escaped
            if (found := attempt(escaping, case, SHORT_WAIT)) and trapped and escaped:
                small = reduced(found, escaping)
                break
        fitting = (entry for entry in self.suspects(small) if entry.allows(small.facts))
        return Search(small, needed, next(fitting, None))


def _may_escape(entry: Entry, case: Case, like: Failure) -> bool:
    """Whether the case would lack a fact of the trigger, if it failed as `like` does."""
    trial = Trial(case, like.trial.implementation)
    if entry.may_excuse(like.breach, like.signature, facts_of_setup(trial)):
        return False
    trial.outcome = like.trial.outcome
    try:
        with running_the_model(case):
            return not entry.may_excuse(like.breach, like.signature, facts(trial))
    except (CaseError, Unjudgeable):
        return False
