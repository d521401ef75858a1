"""What a conversion did, rebuilt from its trace and its listener's pattern events alone."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import dropwhile, groupby

from rpds import HashTrieMap

from conformance.evidence.queries import OpKey, key, pattern_named
from conformance.evidence.values import (
    CUT_OFF,
    Key,
    Replacements,
    behind_casts,
    key_of,
)
from refmodel import dialect
from refmodel.case import Case
from refmodel.dialect import is_bridge
from refmodel.ir.core import Operation
from refmodel.ir.traits import CAST
from refmodel.observers.trace import traced
from refmodel.outcome import Attempt, Event, Outcome, TracedValue
from refmodel.patterns import references as ref
from refmodel.patterns.language import GetRemapped, Pattern

Operands = list[TracedValue]


@dataclass
class Application:
    """One call of a pattern. `known` holds the replacements in force when it was called.

    If the call is on behalf of a pattern that has ops legalized, the trace does not tell which of
    that pattern's replacements were made by then. Those values are `undecided`.
    """

    pattern: Pattern
    attempt: Attempt
    known: Replacements
    lasted: bool = False
    undecided: frozenset[Key] = frozenset()


@dataclass
class Try:
    """A pattern that the driver announced on an op, with the tries on that pattern's products."""

    op: str
    pattern: Pattern
    known: Replacements
    under_way: set[str]  # The patterns that were waiting for other ops to be legalized.
    call: Application | None = None  # None if the driver had no adaptor values to call it with.
    succeeded: bool = False
    nested: list[Try] = field(default_factory=list)


class History:
    """Which pattern calls lasted, and what replaced each value.

    `outcome` may be of a second run, made to get events. If that went differently from the first,
    `same_run` is false, and the history is empty and not `is_certain`.
    """

    def __init__(self, case: Case, before: Operation, outcome: Outcome, same_run: bool) -> None:
        self.calls: list[Application] = []
        self._levels: list[list[Try]] = [[]]  # The outermost tries, then those nested in each try.
        self.replacements: Replacements = HashTrieMap()
        self._case, self._before, self._trace = case, before, outcome.trace
        attempts = [attempt for attempt in outcome.trace if attempt.pattern is not None]
        events = [event for event in outcome.events if event.kind.startswith("pattern")]
        called = _align(list(enumerate(events)), attempts)
        # Where the two records can be matched in several ways, no law may rely on either.
        backwards = _align(list(enumerate(events))[::-1], attempts[::-1])
        self.is_certain = same_run and called == backwards
        if self.is_certain:
            self._replay(events, called)
        self._shared = _shared_ids(outcome.trace)
        self._untraced = self._shared | _unseen_ids(case, before, outcome.trace)

    @property
    def lasting(self) -> list[Application]:
        return [call for call in self.calls if call.lasted]

    @property
    def rolled_back(self) -> bool:
        return any(mutated(call.pattern, call.attempt) and not call.lasted for call in self.calls)

    def visits(self) -> list[list[Try]]:
        """Each visit is the patterns that the driver tried on one op, one after another."""
        return [
            list(group) for level in self._levels for _, group in groupby(level, lambda t: t.op)
        ]

    def walked(self) -> list[str]:
        """The ops that the driver's own walk tried patterns on, without any pattern's products."""
        return [each.op for each in self._levels[0]]

    def given_operands(self) -> dict[OpKey, Operands | None]:
        """The operands that each op was last given, by the input or by a pattern that lasted.

        An op has None if the trace cannot tell. The result is empty if it cannot tell for any op.
        """
        given: dict[OpKey, Operands | None] = {
            key(op): traced(op.operands) for op in self._before.walk()
        }
        for call in self.lasting:
            attempt, effects = call.attempt, call.pattern.effects
            rewired = [
                each.modifies for each in effects if each.modifies and each.operands is not None
            ]
            meddles = any(not isinstance(op, ref.Root | ref.Created) for op in rewired)
            if meddles or any(each.picks_uses for each in effects):
                return {}
            for index, each in enumerate(effects):
                if each.makes and not each.folds:
                    made = f"{attempt.op}/{attempt.pattern}.{index}", each.makes
                    unclear = rewired or made in given
                    given[made] = None if unclear else _operands_from(call, each.operands)
                elif each.modifies == ref.ROOT and each.operands is not None:
                    operands = _operands_from(call, each.operands) if len(rewired) == 1 else None
                    given[attempt.op, attempt.name] = operands
        return given | {(each.op, each.name): None for each in self._trace if each.pattern is None}

    def can_follow(self, keys: Iterable[Key]) -> bool:
        """Whether the trace tells all that became of these values."""
        told = (each != CUT_OFF and self._untraced.isdisjoint(each.id.split("/")) for each in keys)
        return self.is_certain and all(told)

    def is_unique(self, key: Key) -> bool:
        """Whether no other value in the trace has this key."""
        return self._shared.isdisjoint(key.id.split("/"))

    def _replay(self, events: list[Event], called: dict[int, Attempt]) -> None:
        # For each pattern that has begun and not ended: what to go back to if it fails.
        running: list[tuple[Try, int, bool]] = []
        # MLIR reports the failure twice when a pattern's product cannot be legalized.
        doubled = 2 * sum(event.kind == "pattern-begin" for event in events) < len(events)
        remaining = enumerate(events)
        for position, event in remaining:
            if event.kind == "pattern-begin":
                attempt = called.get(position)
                applied = attempt is not None and attempt.result == "applied"
                under_way = {outer.pattern.name for outer, _, _ in running}
                pattern = pattern_named(self._case, event.name)
                begun = Try(event.op, pattern, self.replacements, under_way)
                (running[-1][0].nested if running else self._levels[0]).append(begun)
                self._levels.append(begun.nested)
                undecided = _undecided(outer for outer, _, _ in running)
                running.append((begun, len(self.calls), applied))
                if attempt is not None:
                    self._call(attempt, undecided)
                    begun.call = self.calls[-1]
            elif running:
                ended, first, applied = running.pop()
                ended.succeeded = event.kind != "pattern-failure"
                if not ended.succeeded:
                    self._undo(first, ended.known)
                    if doubled and applied:
                        next(remaining, None)

    def _call(self, attempt: Attempt, undecided: frozenset[Key]) -> None:
        pattern = pattern_named(self._case, attempt.pattern)
        applied = attempt.result == "applied"
        self.calls.append(Application(pattern, attempt, self.replacements, applied, undecided))
        changes = {
            key_of(each.old): each.new
            for each in attempt.replacements
            if behind_casts(each.new) != [key_of(each.old)]
        }
        if changes:
            self.replacements = self.replacements.update(changes)

    def _undo(self, first: int, known: Replacements) -> None:
        self.replacements = known
        for call in self.calls[first:]:
            call.lasted = False


def _undecided(running: Iterable[Try]) -> frozenset[Key]:
    calls = (each.call for each in running if each.call and each.pattern.legalizes)
    return frozenset(key_of(each.old) for call in calls for each in call.attempt.replacements)


def mutated(pattern: Pattern, attempt: Attempt) -> bool:
    return attempt.result != "no-match" and not any(each.fails for each in pattern.effects[:1])


def _operands_from(call: Application, values: tuple[ref.Values, ...] | None) -> Operands | None:
    """To remap the root's operands before any other step is to get the adaptor's values again."""
    attempt, remapped = call.attempt, call.pattern.steps[0] == GetRemapped((ref.Operands(),))
    if values == (ref.Adaptor(),) or (remapped and values == (ref.Produced(0),)):
        return [value for group in attempt.adaptor for value in group]
    return attempt.operands if values == (ref.Operands(),) else None


def _align(events: list[tuple[int, Event]], attempts: list[Attempt]) -> dict[int, Attempt]:
    """Pairs each attempt with the first `pattern-begin` that could announce it.

    Some events get none: a driver that lacks adaptor values announces a pattern without calling it.
    """
    called: dict[int, Attempt] = {}
    for position, event in events:
        for attempt in attempts[len(called) : len(called) + 1]:
            if event == Event("pattern-begin", attempt.op, attempt.pattern or ""):
                called[position] = attempt
    return called


def _unseen_ids(case: Case, before: Operation, trace: list[Attempt]) -> set[str]:
    """The ids of the ops whose results can be replaced without a record in the trace.

    Those are the ops that folded, and all casts, as the driver may look through any cast.
    """
    ids = {op.id for op in before.walk() if op.name == CAST or is_bridge(op)}
    ids.update(attempt.op.rpartition("/")[2] for attempt in trace if attempt.pattern is None)
    for pattern in case.patterns:
        for index, step in enumerate(pattern.effects):
            if step.makes in (CAST, *dialect.MATERIALIZATIONS):
                ids.add(f"{pattern.name}.{index}")
    reusing = {p.name for p in case.patterns if not case.conversion.rollback and _may_reuse(p)}
    olds = (each.old for call in trace if call.pattern in reusing for each in call.replacements)
    return ids | {old.id.rpartition("/")[2] for old in olds}


def _may_reuse(pattern: Pattern) -> bool:
    """Without rollback, a value whose uses were replaced is still there, and may get new ones."""
    later = dropwhile(lambda step: not step.redirects_uses or step.removes_block, pattern.effects)
    return any(step.operands or step.redirects_uses or step.replaces for step in list(later)[1:])


def _shared_ids(trace: list[Attempt]) -> set[str]:
    """The ids that stand for several values: a converted argument hands its id to the new ones."""
    ids = set()
    generations: dict[str, set[Key]] = {}
    for each in (each for attempt in trace for each in attempt.replacements if each.old.argument):
        old, new = key_of(each.old), [key_of(value) for value in each.new]
        generations.setdefault(old.id, set()).add(old)
        if len(generations[old.id]) > 1 or (old in new and len(new) > 1):
            ids.add(old.id.rpartition("/")[2])
    return ids
