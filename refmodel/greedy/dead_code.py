"""Which ops and block arguments are dead."""

from __future__ import annotations

from collections.abc import Iterable

from refmodel.dialect import forwarded, traits
from refmodel.greedy.branches import passed_to
from refmodel.ir.core import Operation, Region, Value

Live = set[Operation | Value]
"""Ops and block arguments. A result lives and dies with its op."""


class Liveness:
    def has_effects(self, root: Operation) -> bool:
        pending = [root]
        while pending:
            op = pending.pop()
            kind = traits(op)
            if kind.recursive_effects:
                pending += op.children()
            elif not kind.pure:
                return True
        return False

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
        """Only a branch says what it passes, so any other op's successors keep their arguments."""
        if op.successors and not traits(op).branch:
            return (argument for block in op.successors for argument in block.arguments)
        return ()

    def own_operands(self, op: Operation) -> list[Value]:
        """What a branch forwards is needed only if the argument that receives it is."""
        return op.operands[: forwarded(op, 0).start] if traits(op).branch else op.operands


is_trivially_dead = Liveness().is_trivially_dead
