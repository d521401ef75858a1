"""The only place that decides what a violation is: known, in the baseline, not judged, or new."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from conformance.evidence.screening import Unjudgeable
from conformance.evidence.timeouts import LONG_WAIT, new_trial
from conformance.implementations.interface import Implementation
from conformance.triage import known as known_failures
from conformance.triage import recurrence, triggers
from conformance.triage.attribution import Attribution
from conformance.triage.failure import Failure
from conformance.triage.known import Entry, KnownFailures
from conformance.triage.reduction import Probe, reduced
from refmodel.case import Case
from refmodel.errors import MisuseError

AFTER_CORRUPTION = "after a case that may have corrupted memory"


@dataclass(frozen=True)
class Verdict:
    """For a new violation, `failure` is what to report: it has recurred, and may be smaller."""

    kind: Literal["known", "in the baseline", "not judged", "new"]
    failure: Failure
    entry: Entry | None = None

    @property
    def bug(self) -> str | None:
        return self.entry.cause if self.entry else self.failure.bug

    @property
    def name(self) -> str:
        if self.kind == "in the baseline":
            return f"{self.bug or self.failure.breach} (in the baseline too)"
        return self.entry.name if self.entry else self.bug or AFTER_CORRUPTION


class Unsettled(Exception):
    """The violation does not recur, or does so too rarely to get a verdict."""

    def __init__(self, failure: Failure, how: str) -> None:
        super().__init__(f"{failure.breach} broke {how}")
        self.failure = failure


class Judge:
    def __init__(
        self,
        implementation: Implementation,
        known: Sequence[KnownFailures] = (),
        baseline: Implementation | None = None,
    ) -> None:
        self.known = [known_failures.applied_to(implementation, each) for each in known]
        entries = [entry for each in self.known for entry in each.entries]
        # An entry that bears its bug's own name speaks for the others of that cause.
        self._by_bug = {e.cause: e for e in sorted(entries, key=lambda e: e.cause == e.name)}
        self._seen = [(entry, frozenset(entry.seen.split())) for entry in entries if entry.seen]
        self.own = Attribution(implementation, entries)
        self.baseline = Attribution(baseline, entries) if baseline else None

    def turned_round(self) -> Judge:
        """The judge of the baseline, for which this build is the baseline."""
        assert self.baseline is not None
        judge = Judge(self.baseline.implementation)
        judge.own, judge.baseline = self.baseline, self.own
        return judge

    def verdict(self, failure: Failure, is_reported: bool = False) -> Verdict:
        """The cheap and exact tests come first. Raises `Unsettled`, `Unjudgeable`, `CaseError`.

        `is_reported` says that a failure like this one has already turned out to be new.
        """
        if entry := self._by_bug.get(failure.bug or "") or self._recorded(failure):
            return Verdict("not judged" if failure.went_on else "known", failure, entry)
        if self.baseline and recurrence.shows_on(self.baseline, failure):
            return Verdict("in the baseline", failure)
        if self._baseline_was_only_lucky(failure):
            return Verdict("not judged", failure)
        if self._was_uncovered_by_a_fix(failure):
            return Verdict("known", failure)
        if self.may_fit_a_trigger(failure):
            search = self._triggers.settle(failure, self.probe(failure))
            if search.entry:
                return Verdict("known", failure, search.entry)
            failure = search.smallest
        if failure.is_misuse_in_its_order:
            raise MisuseError("in some order of visits, a pattern is misused or leaves invalid IR")
        if is_reported:
            return Verdict("new", failure)
        if doubt := failure.why_not_to_blame():
            raise Unjudgeable(doubt)
        if (recurring := self._recurring(failure)) is None:
            return Verdict("not judged", failure)
        if self.baseline is None:
            return Verdict("new", recurring)
        if (shared := recurrence.is_shared(recurring, self.own, self.baseline)) is None:
            raise Unsettled(recurring, "too rarely to tell whether the baseline does too")
        return Verdict("in the baseline" if shared else "new", recurring)

    def _recorded(self, failure: Failure) -> Entry | None:
        for entry, digests in self._seen:
            if entry.covers(failure.breach, failure.signature) and failure.digest in digests:
                return entry
        return None

    def _baseline_was_only_lucky(self, failure: Failure) -> bool:
        """Chance decides how this bug shows, and its own case does not tell the builds apart."""
        if not (self.baseline and failure.bug):
            return False
        bug, driver = failure.bug, failure.trial.case.driver
        if failure.varies:
            return not self.baseline.census.lacks(bug, driver)
        ours, theirs = self.own.census, self.baseline.census
        return failure.is_undefined and (not theirs.hides(bug, driver) or ours.hides(bug, driver))

    def _was_uncovered_by_a_fix(self, failure: Failure) -> bool:
        """Both builds have the bug. Here another, which is now fixed, kept the baseline from it."""
        baseline, driver = self.baseline, failure.trial.case.driver
        if not (baseline and failure.bug) or baseline.census.lacks(failure.bug, driver):
            return False
        runs = failure.trial.consulted_by(failure.law)
        theirs = (new_trial(run.case, baseline.implementation, LONG_WAIT, run) for run in runs)
        explanations = [baseline.explanation_beside(self.own, each) for each in theirs]
        fired = (bug for each in explanations if each for bug in each.bugs)
        return all(explanations) and any(self.own.census.lacks(bug, driver) for bug in fired)

    def _recurring(self, failure: Failure) -> Failure | None:
        """None if an earlier case in the same process may be to blame, by misuse or a known bug."""
        if found := recurrence.alone(failure, self.own):
            return found
        if failure.bug and not failure.is_undefined and not failure.cut_short:
            return failure  # An emulation gave this very outcome, so it needs no second sighting.
        earlier = () if failure.cut_short else failure.earlier
        harmless = tuple(case for case in earlier if not self._may_corrupt_memory(case))
        if (found := recurrence.after(harmless, failure, self.own)) or harmless != earlier:
            return found
        raise Unsettled(failure, "once, and not in a fresh process, alone or after the same cases")

    def _may_corrupt_memory(self, case: Case) -> bool:
        return self.own.may_be_undefined(case, None if self.baseline else self._by_bug.keys())

    @cached_property
    def _triggers(self) -> triggers.Triggers:
        """A shipped trigger whose bug is gone could only hide a new one."""
        return triggers.Triggers(
            entry
            for each in self.known
            for entry in each.entries
            if entry.when
            and not (known_failures.is_shipped(each) and self.own.census.is_gone(entry))
        )

    def may_fit_a_trigger(self, failure: Failure) -> bool:
        return bool(self._triggers.suspects(failure))

    def probe(self, failure: Failure) -> Probe:
        """Keeps a reduction to cases that fail in this way, and on which the baseline does not."""
        probe = self.own.probe(failure, self.may_fit_a_trigger)
        return recurrence.only_where_not_on(self.baseline, probe) if self.baseline else probe

    def reduce(self, failure: Failure) -> triggers.Search:
        """A small case for a new failure, on which the failure recurs in a fresh process."""
        if failure.bug:
            small = reduced(failure, self.probe(failure))
            search = triggers.Search(small, small.facts, None)
        else:
            search = self._triggers.search(failure, self.probe(failure))
        holds = search.smallest is failure or recurrence.alone(search.smallest, self.own)
        return search if holds and not search.entry else replace(search, smallest=failure)
