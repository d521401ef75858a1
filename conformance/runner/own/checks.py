"""The questions that we ask of a user's patterns. Each gives a trouble, or None."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from dataclasses import replace as with_fields
from itertools import zip_longest

from msgspec.structs import replace

from conformance.evidence.compare import without_casts
from conformance.evidence.screening import running_the_model
from conformance.evidence.stock_verifier import StockVerifier
from conformance.evidence.timeouts import LONG_WAIT, new_trial, restart
from conformance.implementations.interface import Build
from conformance.laws import Law, sentence_for
from conformance.reports.explain import Account, Trouble, explain
from conformance.storage.source import Source
from conformance.storage.text import with_options
from conformance.triage import known
from conformance.triage.checking import check, lacks
from conformance.triage.emulation.runs import EMULATED, emulations
from conformance.triage.known.shipped import EMULATED_SINCE
from conformance.triage.verdict import Judge
from refmodel.capabilities import supports
from refmodel.case import Case
from refmodel.dialect import is_bridge
from refmodel.ir.core import Operation, types_of
from refmodel.ir.parser import parse
from refmodel.outcome import Outcome

Check = Callable[[Source], Trouble | None]


@dataclass
class Inspector:
    """While `hasty` is set, a long run counts as endless, which saves most of the time."""

    verifier: StockVerifier
    judge: Judge | None = None  # Of a real implementation. Without one, MLIR's bugs are emulated.
    laws: Sequence[Law] = ()
    excused: frozenset[str] = frozenset()
    hasty: bool = False
    applied: set[str] = field(default_factory=set)  # The patterns that have ever applied.
    _last: Account | None = None

    def account(self, source: Source) -> Account:
        if not (self._last and self._last.story.source is source):
            patience = 50 + 5 * source.case.ir.count("\n") if self.hasty else None
            with running_the_model(source.case, runs=5):
                self._last = explain(source, self.verifier, patience=patience)
            self.applied.update(name for name, _ in self._last.story.applied)
        return self._last

    def patterns(self, source: Source) -> Trouble | None:
        return self.account(source).trouble

    def order(self, source: Source) -> Trouble | None:
        ours = self.account(source)
        for how, case in _other_orders(source.case) if not ours.trouble else ():
            theirs = self.account(with_fields(source, case=case))
            if not theirs.trouble and _contents(ours.ir) != _contents(theirs.ir):
                counts = [Counter(each.story.applied) for each in (ours, theirs)]
                own = [list(a - b)[:1] for a, b in (counts, counts[::-1])]
                if any(own):
                    first, second = (_rewrites(ours, each) for each in own)
                    said = f"The result depends on the order: as given, {first}."
                    key = frozenset(name for each in own for name, _ in each)
                    return Trouble("order", key, (said, f"  But {how}, {second}."))
        return None

    def bugs(self, source: Source) -> Trouble | None:
        outcome = self.account(source).outcome
        if outcome is None or outcome.verifies is False:
            return None
        if self.judge:
            return self._violation(source, self.judge)
        release = known.load(f"mlir-{EMULATED_SINCE}")
        reasons = {entry.cause: entry.reason for entry in release.entries[::-1]}
        bugs = frozenset(reasons).intersection(EMULATED) - self.excused
        with running_the_model(source.case, runs=5):
            fired = _harmful(source.case, bugs, outcome)
            alone = [bug for bug in fired if _harmful(source.case, frozenset([bug]), outcome)]
        for bug in alone or fired:
            said = f"These patterns can meet a known bug of MLIR {EMULATED_SINCE}: {bug}."
            return Trouble("known-bug", bug, (said, f"  {reasons[bug]}"))
        return None

    def _violation(self, source: Source, judge: Judge) -> Trouble | None:
        implementation = judge.own.implementation
        if not supports(implementation.capabilities, source.case):
            return None
        laws = [law for law in self.laws if not lacks(implementation, law)]
        failures = judge.own.failures(
            check(new_trial(source.case, implementation, LONG_WAIT), laws)
        )
        if failures:
            restart(implementation)
        for failure in sorted(failures, key=lambda each: each.harm):
            if failure.bug not in self.excused and not failure.why_not_to_blame():
                cause = f"its known bug {failure.bug}" if failure.bug else "an unknown bug"
                build = f"{implementation.name} {implementation.version}"
                said = f"On {build}, these patterns meet {cause}."
                shown = f"  {failure.breach}: {source.spoken(failure.violation.message)}"
                kind = "known-bug" if failure.bug else "new-bug"
                return Trouble(kind, failure.kind, (said, f"  {sentence_for(failure.law)}", shown))
        return None

    def change(self, settings: Sequence[str], source: Source) -> Trouble | None:
        """What the settings do to a case. The number and the places of casts do not count."""
        changed = with_fields(source, case=with_options(source.case, settings))
        before, met = self.account(source), self.bugs(source)
        after, meets = self.account(changed), self.bugs(changed)
        if after.trouble and not _is_same(before, after):
            return after.trouble
        if before.trouble and not after.trouble:
            said = "This no longer happens:", *(f"  {line}" for line in before.trouble.lines)
            return Trouble("mended", before.trouble.cause, said)
        if not after.trouble and without_casts(before.ir) != without_casts(after.ir):
            for calls in zip_longest(before.story.applied, after.story.applied):
                if calls[0] != calls[1]:
                    was, now = (_rewrites(after, [call] if call else []) for call in calls)
                    said = "The result changes.", f"  Before, {was}.", f"  Now, {now}."
                    return Trouble("result", tuple(call and call[0] for call in calls), said)
            return Trouble("result", None, ("The same patterns apply, but the result changes.",))
        return meets if meets and (not met or met.cause != meets.cause) else None


def _is_same(before: Account, after: Account) -> bool:
    causes = [each.trouble and each.trouble.cause for each in (before, after)]
    return causes[0] == causes[1] and before.result == after.result


def _rewrites(account: Account, calls: Sequence[tuple[str, str]]) -> str:
    source = account.story.source
    said = (
        f"pattern {name}{source.at('pattern', name)} rewrites {source.op(id)}" for name, id in calls
    )
    return next(said, "no other pattern applies")


def _other_orders(case: Case) -> Iterator[tuple[str, Case]]:
    if case.driver == "greedy" and case.greedy.ops:
        yield (
            "with the ops reversed",
            replace(case, greedy=replace(case.greedy, ops=case.greedy.ops[::-1])),
        )
    elif case.driver == "greedy":
        flipped = replace(case.greedy, top_down=not case.greedy.top_down)
        yield "top-down" if flipped.top_down else "bottom-up", replace(case, greedy=flipped)
    roots = [each.root for each in case.patterns]
    if None in roots or len(set(roots)) < len(roots):
        yield "with the patterns added in reverse", replace(case, patterns=case.patterns[::-1])


def _contents(top: Operation) -> Counter[str]:
    """Each op with those that define its operands. Where constants and casts stand is left out."""

    def look(op: Operation | None) -> object:
        return op and (
            op.name,
            sorted((op.attributes | op.properties).items()),
            types_of(op.results),
        )

    ops = (op for op in top.walk() if not is_bridge(op))
    return Counter(repr((look(op), [look(each.defining_op) for each in op.operands])) for op in ops)


def _harmful(case: Case, bugs: frozenset[str], model: Outcome) -> list[str]:
    """The bugs that fire, if they change the status or the code, or reach undefined behaviour."""
    run, end = next(emulations(case, bugs, Build()))
    if not isinstance(end, Outcome):
        return [end.bug] if end.bug in bugs else []
    if not run.fired or (end.status, end.failure) != (model.status, model.failure):
        return list(run.fired)
    is_sound = end.verifies is not False
    same = is_sound and (
        not (end.ir and model.ir) or _contents(parse(end.ir)) == _contents(parse(model.ir))
    )
    return [] if same else list(run.fired)
