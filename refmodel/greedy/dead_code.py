"""Which ops and block arguments are dead."""

from collections.abc import Iterable

from refmodel.ir.core import Operation, Region, Value
from refmodel.ir.traits import forwarded, passed_to, traits
from refmodel.ir.traversal import preorder, reachable

Live = set[Operation | Value]
"""Ops and block arguments. A result lives and dies with its op."""


class Liveness:
    def has_effects(self, root: Operation) -> bool:
        return self.source_of_effects(root) is not None

    def source_of_effects(self, root: Operation) -> Operation | None:
        ops = preorder([root], lambda op: op.children() if traits(op).recursive_effects else ())
        return next(
            (op for op in ops if not (traits(op).pure or traits(op).recursive_effects)), None
        )

    def is_removable(self, op: Operation) -> bool:
        """Whether only the uses of its results keep the op alive."""
        return not traits(op).terminator and (traits(op).pure or not self.has_effects(op))

    def is_trivially_dead(self, op: Operation) -> bool:
        return not any(result.uses for result in op.results) and self.is_removable(op)

    def find_live(self, root: Region) -> Live:
        """Only what something live needs is live, so a cycle cannot keep itself alive."""
        ops = root.walk()
        roots: list[Operation | Value] = [op for op in ops if not self.is_removable(op)]
        roots += (argument for op in ops for argument in self.pinned_arguments(op))
        return set(reachable(roots, self.needed_by))

    def needed_by(self, part: Operation | Value) -> list[Operation | Value]:
        values = passed_to(part) if isinstance(part, Value) else self.own_operands(part)
        return [value.defining_op or value for value in values if value is not None]

    def pinned_arguments(self, op: Operation) -> Iterable[Value]:
        """A block argument stays if a predecessor produces its value, or is not a branch."""
        pinned = traits(op).produces if traits(op).branch else None
        return [argument for block in op.successors for argument in block.arguments[:pinned]]

    def own_operands(self, op: Operation) -> list[Value]:
        """What a branch forwards is needed only if the argument that receives it is."""
        return op.operands[: forwarded(op, 0).start] if traits(op).branch else op.operands


is_trivially_dead = Liveness().is_trivially_dead
