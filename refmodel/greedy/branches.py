"""Changes to branches, which keep what they pass in step with their successors' arguments."""

from __future__ import annotations

from collections.abc import Sequence

from refmodel.ir.core import Block, Operation, Use, Value
from refmodel.ir.traits import forwarded, passing, segments, segments_attribute
from refmodel.rewriting.parts import Context
from refmodel.rewriting.rewriter import Rewriter


def edges_to(block: Block) -> list[Use]:
    return list(reversed(block.uses))


def passed_to(argument: Value) -> list[Value | None]:
    """What each edge passes to a block argument. None if it is produced, or the op is no branch."""
    assert argument.block is not None
    positions = ((op, passing(op, edge, argument.index)) for op, edge in edges_to(argument.block))
    return [None if position is None else op.operands[position] for op, position in positions]


class BranchEditor:
    """What the simplifier and the block merger share."""

    def __init__(self, context: Context, rewriter: Rewriter) -> None:
        self.context = context
        self.rewriter = rewriter

    def announce(self, op: Operation) -> None:
        self.rewriter.finalize_modification(op)

    def stop_passing(self, edge: Use, argument: Value) -> None:
        position = passing(*edge, argument.index)
        assert position is not None
        self.splice(edge, position, 1, [])

    def pass_also(self, block: Block, values: Sequence[Value]) -> None:
        """Make every branch to `block` pass `values` after what it passes now."""
        for edge in edges_to(block):
            self.splice(edge, forwarded(*edge).stop, 0, values)

    def redirect(self, old: Block, new: Block) -> None:
        for branch, successor in edges_to(old):
            branch.set_successor(successor, new)
            self.announce(branch)

    def splice(self, edge: Use, at: int, count: int, new: Sequence[Value]) -> None:
        """Put `new` in place of the `count` operands from position `at` on."""
        branch, successor = edge
        if len(branch.successors) > 1:
            sizes = segments(branch)
            sizes[successor + 1] += len(new) - count
            branch.attributes = branch.attributes | segments_attribute(sizes)
        branch.set_operands([*new, *branch.operands[at + count :]], start=at)
        self.announce(branch)
