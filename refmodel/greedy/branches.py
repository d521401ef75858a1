"""Changes to what branches pass, which keep them in step with their successors' arguments.

MLIR 22 makes them without telling the listener, which breaks `greedy.listener-complete`.
"""

from __future__ import annotations

from collections.abc import Sequence

from refmodel.dialect import forwarded, segments, segments_attribute, traits
from refmodel.ir.core import Block, Operation, Use, Value
from refmodel.rewriter import Rewriter


def edges_to(block: Block) -> list[Use]:
    return list(reversed(block.uses))


def has_only_branch_predecessors(block: Block) -> bool:
    return all(traits(op).branch for op in block.users())


def passed_to(argument: Value) -> list[Value | None]:
    """What each edge passes to a block argument. None, where the terminator is no branch."""
    assert argument.block is not None
    return [
        op.operands[forwarded(op, successor)[argument.index]] if traits(op).branch else None
        for op, successor in edges_to(argument.block)
    ]


def stop_passing(rewriter: Rewriter, edge: Use, argument: Value) -> None:
    branch, successor = edge
    _splice(branch, successor, forwarded(branch, successor)[argument.index], 1, [])
    rewriter.finalize_modification(branch)


def pass_also(rewriter: Rewriter, block: Block, values: Sequence[Value]) -> None:
    """Make every branch to `block` pass `values` after what it passes now."""
    for branch, successor in edges_to(block):
        _splice(branch, successor, forwarded(branch, successor).stop, 0, values)
        rewriter.finalize_modification(branch)


def _splice(branch: Operation, successor: int, at: int, count: int, new: Sequence[Value]) -> None:
    """The operands before `at` keep their places in the use lists, which decide visiting order."""
    if len(branch.successors) > 1:
        sizes = segments(branch)
        sizes[successor + 1] += len(new) - count
        branch.attributes = branch.attributes | segments_attribute(sizes)
    tail = [*new, *branch.operands[at + count :]]
    for index in range(at, len(branch.operands)):
        del branch.operands[index].uses[branch, index]
    branch.operands[at:] = tail
    for index, value in enumerate(tail, at):
        value.uses[branch, index] = None
