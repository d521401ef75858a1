"""The rewriter calls of a run: which patterns made them, and what a listener is owed for them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

import refmodel
from refmodel.case import Case
from refmodel.dialect import is_driver_cast
from refmodel.ir.core import Block, Operation
from refmodel.observers.trace import Trace
from refmodel.outcome import Attempt, EventKind
from refmodel.patterns.effects import Effects
from refmodel.patterns.language import Step
from refmodel.patterns.matcher import Matcher, UnresolvedError
from refmodel.rewriting.events import PatternBegan, PatternEnded
from refmodel.rewriting.parts import Context
from refmodel.rewriting.steps import Rewrite
from refmodel.run import CHECKED


def _call(attempt: Attempt) -> object:
    types = [[value.type for value in group] for group in attempt.adaptor]
    return attempt.pattern, attempt.op, attempt.result, types


def calls_in_common(ours: Sequence[Attempt], theirs: Sequence[Attempt]) -> int:
    """How many attempts at the start of two traces are alike."""
    pairs = zip(map(_call, ours), map(_call, theirs), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def make_the_same_calls(case: Case, ours: Sequence[Attempt], theirs: Sequence[Attempt]) -> bool:
    """Whether the same patterns and folders ran their steps on the same ops, in the same order."""
    # Only in a conversion can a pattern that fails have done anything.
    idle = ("no-match",) if case.driver == "conversion" else ("no-match", "failed")
    first, second = ([_call(a) for a in trace if a.result not in idle] for trace in (ours, theirs))
    return first == second


class Owed(NamedTuple):
    """A notification that a step must cause. One about a block has no id or name."""

    kind: EventKind
    id: str
    name: str
    is_redirected: bool = False  # The op is a branch to a block that was converted.


def owed_notifications(case: Case) -> dict[Owed, str]:
    """The notifications for the steps that the model keeps, each with a step that causes it."""
    owed: list[tuple[Owed, str]] = []

    class Noting(Rewrite):
        def perform(self, step: Step) -> bool:
            cause = f"step {self.index} ({step.tag()}) of pattern '{self.pattern.name}'"
            branches: dict[Operation, list[Block]] = {}
            with suppress(UnresolvedError):  # As when it converts or moves a region without blocks.
                owed.extend((each, cause) for each in _notifications(step.effects, self.find))
                if step.effects.converts and (
                    region := self.find.block(step.effects.converts).region
                ):
                    branches = {op: list(op.successors) for op in region.ops() if op.successors}
            performed = super().perform(step)
            redirected = (op for op, old in branches.items() if op.successors != old)
            owed.extend((Owed("modified", op.id, op.name, True), cause) for op in redirected)
            return performed

    class Forgetting(Trace):
        def __init__(self, context: Context) -> None:
            super().__init__(context)
            self.marks: list[int] = []
            context.on(PatternBegan, lambda _: self.marks.append(len(owed)))
            context.on(PatternEnded, self.ended)

        def ended(self, event: PatternEnded) -> None:
            mark = self.marks.pop()
            if not event.success:
                del owed[mark:]

    refmodel.run(case, CHECKED.overridden(Noting, Forgetting))
    return dict(owed)


def _notifications(step: Effects, find: Matcher) -> Iterator[Owed]:
    """Insertions and erasures are left out: the result shows those, for `listener-complete`."""
    touched: list[tuple[EventKind, Operation]] = []
    if step.modifies:
        touched.append(("modified", find.op(step.modifies)))
    if step.moves:
        touched.append(("moved", find.op(step.moves)))
    if step.removes and step.replaces:
        touched.append(("replaced", op := find.op(step.removes)))
        touched += (("modified", user) for result in op.results for user in result.users())
    if step.removes_block and step.places_at:
        touched += (("moved", op) for op in find.block(step.removes_block).ops())
    yield from (Owed(kind, op.id, op.name) for kind, op in touched if not is_driver_cast(op))
    if step.moves_blocks and find.block(step.moves_blocks):
        yield Owed("block-moved", "", "")
