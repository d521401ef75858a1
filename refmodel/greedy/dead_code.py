"""Which ops and block arguments are dead."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile

from refmodel.greedy.branches import passed_to
from refmodel.ir.core import Block, Operation, Region, Value
from refmodel.ir.dominance import reachable_blocks
from refmodel.ir.traits import forwarded, traits
from refmodel.rewriting import events
from refmodel.rewriting.parts import Context

Live = set[Operation | Value]
"""Ops and block arguments. A result lives and dies with its op."""


class Liveness:
    def has_effects(self, root: Operation) -> bool:
        return self.source_of_effects(root) is not None

    def source_of_effects(self, root: Operation) -> Operation | None:
        pending = [root]
        while pending:
            op = pending.pop()
            kind = traits(op)
            if kind.recursive_effects:
                pending += op.children()
            elif not kind.pure:
                return op
        return None

    def is_removable(self, op: Operation) -> bool:
        """Whether only the uses of its results keep the op alive."""
        kind = traits(op)
        return not kind.terminator and (kind.pure or not self.has_effects(op))

    def is_trivially_dead(self, op: Operation) -> bool:
        return not any(result.uses for result in op.results) and self.is_removable(op)

    def find_live(self, root: Region) -> Live:
        """Only what something live needs is live, so a cycle cannot keep itself alive."""
        ops = root.walk()
        pending: list[Operation | Value] = [op for op in ops if not self.is_removable(op)]
        pending += (argument for op in ops for argument in self.pinned_arguments(op))
        live: Live = set()
        while pending:
            part = pending.pop()
            if part not in live:
                live.add(part)
                needs = passed_to(part) if isinstance(part, Value) else self.own_operands(part)
                pending += (value.defining_op or value for value in needs if value is not None)
        return live

    def pinned_arguments(self, op: Operation) -> Iterable[Value]:
        """An argument can go only if a branch can stop passing it, so not if the op makes it."""
        pinned = traits(op).produces if traits(op).branch else None
        return [argument for block in op.successors for argument in block.arguments[:pinned]]

    def own_operands(self, op: Operation) -> list[Value]:
        """What a branch forwards is needed only if the argument that receives it is."""
        return op.operands[: forwarded(op, 0).start] if traits(op).branch else op.operands


is_trivially_dead = Liveness().is_trivially_dead


class TrackedLiveness(Liveness):
    """Each rewrite enqueues all the ops around it, which must not all search their regions anew."""

    def __init__(self, context: Context) -> None:
        self.effectful: set[Operation] = set()  # As far as found. Each has its source here too.
        context.on(events.OpErased, self.op_left)
        context.on(events.OpMoved, self.op_left)
        context.on(events.BlockMoved, lambda _: self.effectful.clear())

    def op_left(self, event: events.OpEvent) -> None:
        if event.op in self.effectful:
            self.effectful.clear()

    def has_effects(self, root: Operation) -> bool:
        if not traits(root).recursive_effects:
            return super().has_effects(root)
        if root not in self.effectful and (source := self.source_of_effects(root)):
            chain = source.ancestors()
            self.effectful.add(next(chain))
            self.effectful.update(takewhile(lambda op: traits(op).recursive_effects, chain))
        return root in self.effectful


class UnreachableCode:
    """Keeps track of the blocks that patterns cut off, which stay until the iteration ends."""

    def __init__(self, context: Context) -> None:
        self.reachable: dict[Region, set[Block]] = {}
        for kind in events.OpInserted, events.OpMoved, events.OpModified, events.OpErased:
            context.on(kind, self.op_changed)
        for block_kind in events.BlockInserted, events.BlockMoved, events.BlockErased:
            context.on(block_kind, lambda _: self.reachable.clear())

    def op_changed(self, event: events.OpEvent) -> None:
        if event.op.successors:
            self.reachable.clear()

    def holds(self, op: Operation) -> bool:
        """Whether the op's own block is unreachable."""
        if op.block is None or op.region is None or op.block.is_entry:
            return False
        if op.region not in self.reachable:
            self.reachable[op.region] = set(reachable_blocks(op.region))
        return op.block not in self.reachable[op.region]
