"""What a difference between an old and a new implementation means to someone who upgrades."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from conformance.evidence import compare
from conformance.evidence.timeouts import LONG_WAIT, new_trial, restart
from conformance.evidence.trial import Trial
from conformance.implementations.interface import Implementation
from conformance.laws import LAWS, Violation
from conformance.triage import triggers
from conformance.triage.attribution import Attribution
from conformance.triage.checking import check, check_law
from conformance.triage.failure import Failure
from conformance.triage.known import Entry
from conformance.triage.reduction import difference, difference_probe, reduced
from refmodel.capabilities import supports
from refmodel.case import Case

OLD, NEW = 0, 1
RERUNS = 8

Kind = Literal["regression", "fix", "other"]


@dataclass
class Change:
    """`broken` is a law that breaks on `side` alone. `entry` is a bug that the other side lacks."""

    difference: Failure
    side: int = NEW
    broken: Failure | None = None
    entry: Entry | None = None

    @property
    def kind(self) -> Kind:
        if self.broken is None and self.entry is None:
            return "other"
        return "regression" if self.side == NEW else "fix"

    @property
    def bug(self) -> str | None:
        return self.entry.cause if self.entry else None

    @property
    def reason(self) -> str:
        return self.entry.reason if self.entry else ""

    @property
    def key(self) -> tuple[Kind, str]:
        return self.kind, self.bug or (self.broken or self.difference).kind


class Comparison:
    def __init__(self, old: Implementation, new: Implementation) -> None:
        self._pair = old, new
        self._sides = Attribution(old), Attribution(new)
        # A bug that both have explains no difference between them.
        self._own = [
            [entry for entry in side.shipped.entries if entry.cause not in other.shipped.causes]
            for side, other in (self._sides, self._sides[::-1])
        ]
        both = old.capabilities & new.capabilities
        self._laws = [law for law in LAWS.values() if law.kind == "contract" and law.needs <= both]

    def classify(self, differs: Failure) -> Change | None:
        """None if the outcomes are not fixed: they vary from run to run, or are undefined."""
        broken = sorted(self._one_sided(differs), key=lambda each: each[1].harm)
        for side, failure in broken:
            if entry := self._entry(side, failure.bug):
                return Change(differs, side, failure, entry)
        if change := self._by_emulation(differs):
            return change
        if self._is_unstable(differs):
            return None
        changes = [Change(differs, side, failure) for side, failure in broken]
        return next(filter(self.may_fit_a_trigger, changes), [*changes, Change(differs)][0])

    def _one_sided(self, differs: Failure) -> Iterator[tuple[int, Failure]]:
        trials = _trials(differs)
        for side in (NEW, OLD):
            for failure in self._sides[side].failures(check(trials[side], self._laws)):
                if _keeps(trials[1 - side], failure.law) and not failure.why_not_to_blame():
                    yield side, failure

    def _entry(self, side: int, bug: str | None) -> Entry | None:
        return next((entry for entry in self._own[side] if entry.name == bug), None)

    def _by_emulation(self, differs: Failure) -> Change | None:
        """Where the model gives both outcomes, the bugs that fired are all that sets them apart."""
        old, new = map(Attribution.explanation, self._sides, _trials(differs))
        for side, explanation in ((NEW, new), (OLD, old)) if old and new else ():
            for bug in explanation.bugs[::-1] if explanation else ():
                if entry := self._entry(side, bug):
                    return Change(differs, side, entry=entry)
        return None

    def _is_unstable(self, differs: Failure) -> bool:
        trials = _trials(differs)
        for side, trial in enumerate(trials):
            explanation = self._sides[side].explanation(trial)
            if explanation and explanation.undefined in self._sides[1 - side].shipped.causes:
                return True
        return any(self._can_match(side, trials) for side in (OLD, NEW))

    def _can_match(self, side: int, trials: tuple[Trial, Trial]) -> bool:
        """Whether a further run on one side gives what the other side gave."""
        ours, theirs, implementation = trials[side], trials[1 - side], self._pair[side]
        for _ in range(RERUNS if ours.finished and theirs.finished else 0):
            again = new_trial(ours.case, implementation, LONG_WAIT, like=ours)
            if again.outcome != ours.outcome and not compare.difference(again, theirs):
                return True
            if again.outcome.verifies is False:
                restart(implementation)
        return False

    def may_fit_a_trigger(self, change: Change) -> bool:
        return bool(change.broken and triggers.suspects(change.broken, self._own[change.side]))

    def reduce(self, change: Change) -> Change:
        """A small case with the same change. It may show a cause that the large one hid."""
        if change.broken:
            return self._reduce_violation(change, change.broken)
        probe = difference_probe(change.difference, self._pair)

        def same_cause(case: Case, wait: float | None) -> Failure | None:
            found = probe(case, wait)
            cause = self._by_emulation(found) if found else None
            return found if (cause and cause.entry) == change.entry else None

        small = reduced(change.difference, same_cause)
        again = self.classify(small) or Change(small)
        if again.broken and not again.entry:
            return self._reduce_violation(again, again.broken)
        return again if again.entry else Change(small, change.side, entry=change.entry)

    def _reduce_violation(self, change: Change, broken: Failure) -> Change:
        probe, side = self._sides[change.side].probe(broken), change.side
        differences = {broken.digest: change.difference}

        def one_sided(case: Case, wait: float | None) -> Failure | None:
            found = probe(case, wait) if supports(self._pair[1 - side].capabilities, case) else None
            differs = difference(case, self._pair, wait)[2] if found else None
            if (
                found is None
                or differs is None
                or not _keeps(_trials(differs)[1 - side], found.law)
            ):
                return None
            differences[found.digest] = differs
            return found

        search = triggers.search(broken, one_sided, [] if change.entry else self._own[side])
        small = search.smallest
        return Change(differences[small.digest], side, small, change.entry or search.entry)


def _trials(differs: Failure) -> tuple[Trial, Trial]:
    assert differs.other is not None
    return differs.trial, differs.other


def _keeps(trial: Trial, law: str) -> bool:
    ended = trial.finished or not check(trial, []).violations  # An abort may be a correct end.
    return ended and not isinstance(check_law(LAWS[law], trial), Violation)
