"""Dead ops, unreachable blocks, and values that only dead code uses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from refmodel.dialect import forwarded, traits
from refmodel.greedy.branches import passed_to, stop_passing
from refmodel.ir.core import Block, Operation, Region, Value
from refmodel.ir.dominance import postorder
from refmodel.rewriter import Rewriter


def has_effects(root: Operation) -> bool:
    pending = [root]
    while pending:
        op = pending.pop()
        kind = traits(op)
        if kind.recursive_effects:
            pending += op.children()
        elif not kind.pure:
            return True
    return False


def is_removable(op: Operation) -> bool:
    """Whether only the uses of its results keep the op alive."""
    kind = traits(op)
    return not kind.terminator and (kind.pure or not has_effects(op))


def is_trivially_dead(op: Operation) -> bool:
    for result in op.results:
        if result.uses:
            return False
    return is_removable(op)


def regions_within(root: Region) -> Iterator[Region]:
    """`root` and all within it. The caller may change each before those in it are looked up."""
    pending = [root]
    while pending:
        region = pending.pop()
        yield region
        pending += (nested for op in region.ops() for nested in op.regions)


def reachable(region: Region) -> list[Block]:
    """The blocks that control can reach, successors first."""
    return postorder(region.blocks[0], set()) if region.blocks else []


def erase_unreachable_blocks(rewriter: Rewriter, root: Region) -> bool:
    erased = False
    for region in regions_within(root):
        live = set(reachable(region))
        for block in [block for block in region.blocks if block not in live]:
            rewriter.erase_block(block)
            erased = True
    return erased


Live = set[Operation | Value]
"""Ops and block arguments. A result lives and dies with its op."""


def find_live(root: Region) -> Live:
    """Everything is dead until something live needs it, so a cycle cannot keep itself alive."""
    ops = root.walk()
    pending: list[Operation | Value] = [op for op in ops if not is_removable(op)]
    pending += (argument for op in ops for argument in pinned_arguments(op))
    live: Live = set()
    while pending:
        part = pending.pop()
        if part not in live:
            live.add(part)
            needs = passed_to(part) if isinstance(part, Value) else own_operands(part)
            pending += (value.defining_op or value for value in needs if value is not None)
    return live


def pinned_arguments(op: Operation) -> Iterable[Value]:
    """Nothing tells which operands of a terminator that is no branch go to its successors."""
    if op.successors and not traits(op).branch:
        return (argument for block in op.successors for argument in block.arguments)
    return ()


def own_operands(op: Operation) -> list[Value]:
    """What a branch forwards is needed only if the argument that receives it is."""
    return op.operands[: forwarded(op, 0).start] if traits(op).branch else op.operands


def backwards(root: Region) -> Iterator[Operation]:
    """Users before definitions. The caller may erase each op before those in it are looked up."""

    def last_on_top(region: Region) -> list[Operation]:
        return [op for block in reversed(reachable(region)) for op in block.ops()]

    pending = last_on_top(root)
    while pending:
        op = pending.pop()
        yield op
        for region in reversed(op.regions):
            pending += last_on_top(region)


def erase_dead_ops(rewriter: Rewriter, root: Region, live: Live) -> bool:
    """Branches also stop passing values to dead arguments."""
    erased = False
    for op in backwards(root):
        if op not in live:
            rewriter.erase_op(op)
            erased = True
        for successor, block in reversed(list(enumerate(op.successors))):
            for argument in reversed(block.arguments):
                if argument not in live:
                    stop_passing(rewriter, (op, successor), argument)
    return erased


def erase_dead_arguments(root: Region, live: Live) -> bool:
    """An entry block's arguments belong to its op, and stay."""
    blocks = (block for region in regions_within(root) for block in region.blocks[1:])
    dead = [(block, each) for block in blocks for each in block.arguments if each not in live]
    for block, argument in dead:
        block.erase_argument(argument.index)
    return bool(dead)
