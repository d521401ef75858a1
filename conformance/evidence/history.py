"""What a conversion did, rebuilt from its trace and its listener's pattern events alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from refmodel import dialect
from refmodel.case import Case
from refmodel.dialect import is_bridge
from refmodel.ir.core import Operation, Value
from refmodel.outcome import TRACED_CASTS, Attempt, Event, Outcome, TracedValue
from refmodel.patterns.language import Create, Fail, Pattern


class Key(NamedTuple):
    """A value's identity, the same in a trace and in the IR."""

    id: str
    position: int
    type: str
    argument: bool

    def __str__(self) -> str:
        return f"{'argument ' if self.argument else ''}{self.id}#{self.position}: {self.type}"


CUT_OFF = Key("", -1, "", argument=False)
"""Stands for whatever lies below the casts that a trace shows."""


def key_of(value: Value | TracedValue) -> Key:
    if isinstance(value, TracedValue):
        return Key(value.id, value.index, value.type, value.argument)
    op = value.defining_op
    return Key(op.id if op else value.id, value.index, value.type, op is None)


def behind_bridges(values: Sequence[Value], *, any_cast: bool = False) -> list[Value]:
    """The real values that these were cast from, in order and without repeats."""
    found: list[Value] = []
    seen: set[Value] = set()
    pending = list(reversed(values))
    while pending:
        value = pending.pop()
        if value not in seen:
            seen.add(value)
            op = value.defining_op
            if op is not None and (is_bridge(op) or (any_cast and op.name == dialect.CAST)):
                pending += reversed(op.operands)
            else:
                found.append(value)
    return found


def behind_casts(values: Iterable[TracedValue], depth: int = 0) -> list[Key]:
    """The same, for values in a trace."""
    keys: list[Key] = []
    for value in values:
        if value.inputs is None:
            keys.append(key_of(value))
        else:
            keys += behind_casts(value.inputs, depth + 1) if depth < TRACED_CASTS else [CUT_OFF]
    return list(dict.fromkeys(keys))


def narrows(some: Sequence[object], sources: Sequence[object]) -> bool:
    """Whether `some` are the same sources, or a part of them in the same order.

    Each result of an N:M cast counts as coming from all N, until a round trip is reconciled.
    """
    remaining = iter(sources)
    return all(each in remaining for each in some) and bool(some) == bool(sources)


Replacements = dict[Key, Sequence[TracedValue]]


def resolve(keys: Iterable[Key], replacements: Replacements) -> list[Key]:
    """Follow replacements to the values that were not replaced."""
    found: list[Key] = []
    seen: set[Key] = set()
    pending = list(keys)[::-1]
    while pending:
        key = pending.pop()
        if key not in seen:
            seen.add(key)
            if key in replacements:
                pending += reversed(behind_casts(replacements[key]))
            else:
                found.append(key)
    return found


@dataclass
class Application:
    """One call of a pattern. `known` holds the replacements in force when it was called."""

    pattern: Pattern
    attempt: Attempt
    known: Replacements
    lasted: bool = False


@dataclass
class Try:
    """A pattern that the driver announced on an op, and those it then tried on the products."""

    op: str
    pattern: Pattern
    known: Replacements
    call: Application | None = None  # None if the driver had no adaptor values to call it with.
    succeeded: bool = False
    nested: list[Try] = field(default_factory=list)


class History:
    """`same_run` is false if `outcome` is of a rerun with a listener, which went differently.

    Other laws report that. It says nothing about what the first run did.
    """

    def __init__(self, case: Case, before: Operation, outcome: Outcome, same_run: bool) -> None:
        self.calls: list[Application] = []
        self.tries: list[Try] = []
        self.replacements: Replacements = {}
        self._patterns = {pattern.name: pattern for pattern in case.patterns}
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

    def visits(self) -> Iterator[list[Try]]:
        """The tries on one op after another, at any depth."""
        pending = [self.tries]
        while pending:
            tries = pending.pop()
            yield from (list(group) for _, group in groupby(tries, key=lambda each: each.op))
            pending += (each.nested for each in tries)

    def can_follow(self, keys: Iterable[Key]) -> bool:
        """Whether the trace tells all that became of these values."""
        traced = (key != CUT_OFF and self._untraced.isdisjoint(key.id.split("/")) for key in keys)
        return self.is_certain and all(traced)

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
                begun = Try(event.op, self._patterns[event.name], self.replacements)
                (running[-1][0].nested if running else self.tries).append(begun)
                running.append((begun, len(self.calls), applied))
                if attempt is not None:
                    self._call(attempt)
                    begun.call = self.calls[-1]
            elif running:
                ended, first, applied = running.pop()
                ended.succeeded = event.kind != "pattern-failure"
                if not ended.succeeded:
                    self._undo(first, ended.known)
                    if doubled and applied:
                        next(remaining, None)

    def _call(self, attempt: Attempt) -> None:
        pattern = self._patterns[attempt.pattern or ""]
        self.calls.append(
            Application(pattern, attempt, self.replacements, attempt.result == "applied")
        )
        changes = {
            key_of(each.old): each.new
            for each in attempt.replacements
            if behind_casts(each.new) != [key_of(each.old)]
        }
        if changes:
            self.replacements = self.replacements | changes

    def _undo(self, first: int, known: Replacements) -> None:
        self.replacements = known
        for call in self.calls[first:]:
            call.lasted = False


def mutated(pattern: Pattern, attempt: Attempt) -> bool:
    return attempt.result != "no-match" and pattern.steps[:1] != (Fail(),)


def _align(events: list[tuple[int, Event]], attempts: list[Attempt]) -> dict[int, Attempt]:
    """Gives each attempt the first event that could announce it.

    The driver may announce a pattern and then not call it, for want of adaptor values.
    """
    called: dict[int, Attempt] = {}
    for position, event in events:
        for attempt in attempts[len(called) : len(called) + 1]:
            if event == Event("pattern-begin", attempt.op, attempt.pattern or ""):
                called[position] = attempt
    return called


def _unseen_ids(case: Case, before: Operation, trace: list[Attempt]) -> set[str]:
    """Parts of the ids of values that can change unseen.

    Folders replace ops without a pattern, and the driver may look through anyone's casts.
    """
    ids = {op.id for op in before.walk() if op.name == dialect.CAST or is_bridge(op)}
    ids.update(attempt.op.rpartition("/")[2] for attempt in trace if attempt.pattern is None)
    for pattern in case.patterns:
        for index, step in enumerate(pattern.steps):
            if isinstance(step, Create) and step.name in (dialect.CAST, *dialect.MATERIALIZATIONS):
                ids.add(f"{pattern.name}.{index}")
    return ids


def _shared_ids(trace: list[Attempt]) -> set[str]:
    """A converted argument hands its id on, so two generations of it can look alike."""
    ids = set()
    generations: dict[str, set[Key]] = {}
    for each in (each for attempt in trace for each in attempt.replacements if each.old.argument):
        old, new = key_of(each.old), [key_of(value) for value in each.new]
        generations.setdefault(old.id, set()).add(old)
        if len(generations[old.id]) > 1 or (old in new and len(new) > 1):
            ids.add(old.id.rpartition("/")[2])
    return ids
