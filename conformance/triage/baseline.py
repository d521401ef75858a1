"""Two builds side by side: what the new one broke, what it fixed, and what else it changed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from conformance.evidence import compare
from conformance.evidence.screening import Unjudgeable
from conformance.evidence.timeouts import LONG_WAIT, SHORT_WAIT, new_trial, restart
from conformance.evidence.trial import Trial
from conformance.laws import LAWS, Law, Violation
from conformance.triage import triggers
from conformance.triage.attribution import Attribution
from conformance.triage.checking import Checks, check, check_law, lacks
from conformance.triage.emulation import FORMER, Explanation
from conformance.triage.failure import Failure
from conformance.triage.known import Entry
from conformance.triage.reduction import difference, difference_probe, reduced
from conformance.triage.verdict import Judge, Unsettled
from refmodel.case import Case

OLD, NEW = 0, 1
RERUNS = 8

Kind = Literal["regression", "fix", "other"]


@dataclass(frozen=True)
class Change:
    """`broken` is a law that breaks on `side` alone. `entry` is a bug that the other side lacks.

    `former` names something else that `side` does, and that MLIR has changed since.
    """

    side: int
    broken: Failure | None = None
    entry: Entry | None = None
    difference: Failure | None = None
    former: str | None = None

    @property
    def kind(self) -> Kind:
        if self.broken is None and self.entry is None:
            return "other"
        return "regression" if self.side == NEW else "fix"

    @property
    def bug(self) -> str | None:
        return self.entry.cause if self.entry else self.former

    @property
    def is_explained(self) -> bool:
        return self.kind == "fix" or self.bug is not None

    @property
    def key(self) -> tuple[Kind, str]:
        shown = self.broken or self.difference
        return self.kind, self.bug or (shown.kind if shown else "")


class Comparison:
    """Each build is judged with the other as its baseline."""

    def __init__(self, judge: Judge) -> None:
        """`judge` is that of the new build."""
        self._judges = judge.turned_round(), judge
        self._sides = self._judges[OLD].own, judge.own
        old, new = self.pair = self._sides[OLD].implementation, judge.own.implementation
        contract = (law for law in LAWS.values() if law.kind == "contract")
        self._laws = [law for law in contract if not (lacks(old, law) or lacks(new, law))]
        self._settled: dict[tuple[Kind, str], tuple[Case, ...]] = {}  # With what they come after.

    def may_hang(self, case: Case) -> bool:
        return any(side.may_hang(case) for side in self._sides)

    def cases_of_fixed_bugs(self) -> Iterator[Case]:
        """The recorded cases that fail on the old build alone. Some are rarely drawn."""
        old, new = self._sides
        for entry in old.shipped.entries:
            if new.census.is_gone(entry) and not old.census.is_gone(entry):
                yield entry.case

    def on_old_build(self, new: Trial) -> Trial:
        return new_trial(new.case, self.pair[OLD], SHORT_WAIT, like=new)

    def fixes(self, old: Trial, new: Checks, laws: Sequence[Law]) -> Iterator[Change]:
        """What the old build alone breaks on a case, if no fix of that kind was found before."""
        broken = [law for law, _ in new.violations]
        # From equal outcomes, only a law that asks for further runs can reach another result.
        due = [law for law in laws if law.rerun or old.outcome != new.trial.outcome]
        for change in self._broken_on(OLD, old, [law for law in due if law not in broken]):
            if change.key not in self._settled and (fix := self._confirmed(change)):
                yield fix
                return  # The case's other failures may well have the same cause.

    def classify(self, differs: Failure) -> Change | None:
        """None if chance decides the outcomes. Raises `Unsettled` for a fault of the new build."""
        trials = _trials(differs)
        for side in (NEW, OLD):
            for change in self._broken_on(side, trials[side], self._laws):
                is_own = _is_one_sided(side, change.broken, differs)
                sure = is_own and not self._is_shared(change, differs) and self._confirmed(change)
                if sure:
                    return self._with_former_cause(replace(sure, difference=differs))
        if emulated := self._by_emulation(differs):
            return emulated
        change = Change(NEW, difference=differs)
        if self._is_by_chance(trials) or (change.key not in self._settled and self._varies(trials)):
            return None
        self._settled[change.key] = ()
        return change

    def _is_shared(self, change: Change, differs: Failure) -> bool:
        """The other build shows the bug too, though on this case the law may not see it there.

        That is never a regression. It is a fix only if the emulation gives the new outcome with
        the bug switched off, as after a patch that mends a part of it.
        """
        assert change.broken
        bug, other = change.broken.bug, self._sides[1 - change.side]
        if not bug or bug not in other.shipped.causes:
            return False
        if other.census.lacks(bug, differs.trial.case.driver):
            return False
        new = change.side == OLD and other.explanation_beside(
            self._sides[OLD], _trials(differs)[NEW]
        )
        return not new or bug in new.bugs

    def _with_former_cause(self, change: Change) -> Change:
        """An old release's bug has only a trigger, but the rule that it came of may be emulated."""
        assert change.broken and change.difference
        side, trial = change.side, change.broken.trial
        if change.entry or change.broken.after or not self._sides[side].is_old:
            return change
        needed = list(self._needed(side, trial))
        entries = [self._own_entry(side, change.broken, FORMER[each].fixes) for each in needed]
        fitting = (each for each in entries if each and change.broken.law in each.laws)
        return replace(change, entry=next(fitting, None), former=next(iter(needed), None))

    def _needed(self, side: int, trial: Trial) -> Iterator[str]:
        """What the old release did, and MLIR has changed since, that this outcome takes."""
        ours = self._sides[side]
        found = ours.explanation_beside(self._sides[1 - side], trial)
        fired = found.bugs if found and not found.went_on else ()
        return (each for each in fired[::-1] if each in FORMER and ours.needs(each, trial, fired))

    def _broken_on(self, side: int, trial: Trial, laws: Sequence[Law]) -> list[Change]:
        try:
            failures = self._sides[side].failures(check(trial, laws)) if laws else []
        except Unjudgeable:
            if side == NEW:
                raise
            return []  # What the old build garbles is not the new one's problem.
        if any(failure.may_have_corrupted_memory for failure in failures):
            restart(self.pair[side])
        blamed = (each for each in failures if not each.why_not_to_blame())
        worst_first = sorted(blamed, key=lambda each: each.harm)
        changes = (
            Change(side, each, self._own_entry(side, each, each.bug)) for each in worst_first
        )
        # A known bug of the new build must not hide an unknown one. For a fix, it gives the name.
        return sorted(changes, key=lambda each: (each.entry is None) != (side == NEW))

    def _confirmed(self, change: Change) -> Change | None:
        assert change.broken
        try:
            verdict = self._judges[change.side].verdict(change.broken, change.key in self._settled)
        except Unsettled:
            if change.side == NEW and not change.broken.cut_short:
                raise
            return None
        if verdict.kind != "new":
            return None
        after = self._settled.setdefault(change.key, verdict.failure.after)
        return replace(change, broken=replace(verdict.failure, after=after))

    def _own_entries(self, side: int, driver: str) -> Iterator[Entry]:
        """A bug that the old build has may be gone since. One that has come back is news."""
        ours, theirs = self._sides[side], self._sides[1 - side]
        for entry in ours.shipped.entries:
            is_listed = entry.cause in theirs.shipped.causes
            if not is_listed or (side == OLD and theirs.census.lacks(entry.cause, driver)):
                yield entry

    def _own_entry(self, side: int, failure: Failure, bug: str | None) -> Entry | None:
        entries = self._own_entries(side, failure.trial.case.driver) if bug else ()
        return next((entry for entry in entries if entry.name == bug), None)

    def _by_emulation(self, differs: Failure) -> Change | None:
        """Where the model gives both outcomes, the bugs that fired are all that sets them apart."""
        trials = _trials(differs)
        old, new = self._explanations(trials)
        for side, explanation in ((NEW, new), (OLD, old)) if old and new else ():
            for bug in explanation.bugs[::-1]:
                entry = self._own_entry(side, differs, bug)
                if entry and self._sides[side].needs(bug, trials[side], explanation.bugs):
                    return Change(side, entry=entry, difference=differs)
        for side in (OLD, NEW) if old and new and not (old.went_on or new.went_on) else ():
            for former in self._needed(side, trials[side]):
                return Change(side, difference=differs, former=former)
        return None

    def _explanations(self, trials: tuple[Trial, Trial]) -> list[Explanation | None]:
        return list(map(Attribution.explanation_beside, self._sides, self._sides[::-1], trials))

    def _is_by_chance(self, trials: tuple[Trial, Trial]) -> bool:
        """The model follows both builds as far as it can, and addresses or luck decide the rest."""
        old, new = self._explanations(trials)
        if old is None or new is None:
            return bool(new and new.undefined in self._sides[OLD].shipped.causes)
        return bool(old.undefined or new.undefined or old.varies or new.varies)

    def _varies(self, trials: tuple[Trial, Trial]) -> bool:
        """Whether either build gives another outcome in some fresh process."""
        for build, trial in zip(self.pair, trials, strict=True):
            for _ in range(RERUNS if trial.finished else 1):
                restart(build)
                again = new_trial(trial.case, build, LONG_WAIT, like=trial)
                if compare.any_difference(trial, again):
                    return True
        return False

    def may_fit_a_trigger(self, change: Change) -> bool:
        return bool(change.broken and self._triggers(change).suspects(change.broken))

    def _triggers(self, change: Change) -> triggers.Triggers:
        assert change.broken
        driver = change.broken.trial.case.driver
        return triggers.Triggers(() if change.bug else self._own_entries(change.side, driver))

    def reduce(self, change: Change) -> Change:
        """A small case with the same change, which may show a cause that the large case hid."""
        if change.broken is None:
            return self._reduce_difference(change)
        probe, differences = self._judges[change.side].probe(change.broken), {}

        def still_differs(case: Case, wait: float | None) -> Failure | None:
            if (found := probe(case, wait)) and (differs := difference(case, self.pair, wait)[2]):
                differences[found.digest] = differs
                return found if _is_one_sided(change.side, found, differs) else None
            return None

        is_plain = change.difference is None or change.broken.after
        search = self._triggers(change).search(change.broken, probe if is_plain else still_differs)
        small = search.smallest
        differs = differences.get(small.digest, change.difference)
        smaller = Change(change.side, small, change.entry or search.entry, differs)
        is_same = (
            not change.former or change.entry or self._with_former_cause(smaller).bug == change.bug
        )
        return replace(smaller, former=change.former) if is_same else change

    def _reduce_difference(self, change: Change) -> Change:
        assert change.difference
        probe = difference_probe(change.difference, self.pair)

        def same_cause(case: Case, wait: float | None) -> Failure | None:
            found = probe(case, wait)
            if found is None or (not change.bug and self._is_by_chance(_trials(found))):
                return None
            cause = self._by_emulation(found)
            return found if (cause and cause.bug) == change.bug else None

        small = reduced(change.difference, same_cause)
        again = self.classify(small)
        if again and again.broken and not change.former:
            return self.reduce(again)
        return replace(change, difference=small)


def _trials(differs: Failure) -> tuple[Trial, Trial]:
    assert differs.other is not None
    return differs.trial, differs.other


def _is_one_sided(side: int, broken: Failure | None, differs: Failure) -> bool:
    """The other build keeps the law. A fault with no known cause needs no such proof if it is the
    new build's, or a crash that has become a wrong result would pass for a fix.
    """
    other = _trials(differs)[1 - side]
    if broken is None or (side == NEW and broken.bug is None):
        return broken is not None
    ended = other.finished or not check(other, []).violations  # An abort may be a correct end.
    return ended and not isinstance(check_law(LAWS[broken.law], other), Violation)
