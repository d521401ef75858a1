"""The three ways to excuse a violation, the most exact first: emulation, baseline and trigger."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from conformance.implementations.interface import Implementation
from conformance.triage import baseline, triggers
from conformance.triage.attribution import Attribution
from conformance.triage.failure import Failure
from conformance.triage.known import Entry, KnownFailures
from conformance.triage.reduction import Probe, reduced


@dataclass(frozen=True)
class Excuse:
    name: str  # Of the known failure, or `baseline`.
    reason: str
    bug: str | None

    @staticmethod
    def of(entry: Entry) -> Excuse:
        return Excuse(entry.name, entry.reason, entry.cause)


class Unsettled(Exception):
    """The violation shows too rarely to tell whether the baseline has it too."""


class Excuses:
    def __init__(
        self,
        implementation: Implementation,
        known: Sequence[KnownFailures] = (),
        other: Implementation | None = None,
    ) -> None:
        self.entries = [entry for each in known for entry in each.entries]
        # An entry that bears its bug's own name speaks for the others of that cause.
        self._by_bug = {e.cause: e for e in sorted(self.entries, key=lambda e: e.cause == e.name)}
        self.attribution = Attribution(implementation, self._by_bug)
        self.baseline = Attribution(other, self._by_bug) if other else None
        self._seen = [(entry, frozenset(entry.seen.split())) for entry in self.entries]

    def without_reducing(self, failure: Failure, is_familiar: bool = False) -> Excuse | None:
        """A failure that is like one already reported gets only one try on the baseline."""
        if failure.bug in self._by_bug:
            return Excuse.of(self._by_bug[failure.bug])
        for entry, digests in self._seen:
            covers = digests and entry.covers(failure.breach, failure.signature)
            if covers and failure.digest in digests:
                return Excuse.of(entry)
        if self.baseline and self._baseline_has(self.baseline, failure, is_familiar):
            name = f"{failure.bug or failure.breach} (in the baseline too)"
            return Excuse(name, "The baseline breaks the same law in the same way", failure.bug)
        return None

    def _baseline_has(self, other: Attribution, failure: Failure, is_familiar: bool) -> bool:
        if (shown := baseline.shows_on(other, failure)) or is_familiar:
            return shown
        verdict = baseline.compare(failure, self.attribution, other)
        if verdict == "unsettled":
            raise Unsettled
        return verdict == "shared"

    def may_fit_a_trigger(self, failure: Failure) -> bool:
        return bool(self.entries and triggers.suspects(failure, self.entries))

    def probe(self, failure: Failure) -> Probe:
        probe = self.attribution.probe(failure)
        return baseline.one_sided(probe, self.baseline) if self.baseline else probe

    def reduce(self, failure: Failure) -> triggers.Search:
        """The search's `entry` excuses the failure, if it has one."""
        if failure.bug and not self.may_fit_a_trigger(failure):
            small = reduced(failure, self.probe(failure))
            return triggers.Search(small, small.facts, None)
        return triggers.search(failure, self.probe(failure), self.entries)

    def by_any_means(self, failure: Failure) -> Excuse | None:
        excuse = self.without_reducing(failure)
        if excuse is None and self.may_fit_a_trigger(failure):
            entry = self.reduce(failure).entry
            return Excuse.of(entry) if entry else None
        return excuse
