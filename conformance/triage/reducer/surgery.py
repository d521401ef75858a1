"""Removes a part of the IR and mends what used it, so that valid IR mostly stays valid.

Each function does nothing if an earlier one has already removed its part.
"""

from __future__ import annotations

from collections.abc import Iterable

from refmodel import dialect
from refmodel.dialect.builtin import function_type, signature
from refmodel.ir.core import Block, Operation, Region, Value, types_of
from refmodel.ir.traits import FUNC, forwarded, segments, segments_attribute, traits


def erase_op(op: Operation) -> None:
    nested = op.walk()
    op.erase()
    for each in nested:
        for value in defined_by(each):
            drop_uses(value)


def defined_by(op: Operation) -> list[Value]:
    """The op's results, and the arguments of its blocks."""
    return [*op.results, *(value for block in blocks_of(op) for value in block.arguments)]


def blocks_of(op: Operation) -> list[Block]:
    return [block for region in op.regions for block in region.blocks]


def change_kind(op: Operation, kind: str) -> None:
    op.name = f"{dialect.dialect_of(op.name)}.{kind}"


def drop_uses(value: Value) -> None:
    while value.uses:
        drop_operand(*next(reversed(value.uses)))


def drop_operand(op: Operation, index: int) -> None:
    """If a branch passes the operand to a block, that block's argument is dropped too."""
    for successor, positions in enumerate(_forwarded(op)):
        arguments = op.successors[successor].arguments[traits(op).produces :]
        if index in positions and positions.index(index) < len(arguments):
            drop_argument(arguments[positions.index(index)])
            return
    if dialect.kind_of(op.name) in dialect.ADDERS:
        change_kind(op, "pure")
    _remove_operands(op, [index])


def drop_argument(argument: Value) -> None:
    block, index = argument.owner, argument.index
    if not isinstance(block, Block) or argument not in block.arguments:
        return
    for branch, successor in list(block.uses):
        position = index - traits(branch).produces
        if position < 0:
            change_kind(branch, "br")
        elif forwarded := _forwarded(branch):
            _remove_operands(branch, forwarded[successor][position : position + 1])
    block.erase_argument(index)
    sync_function_type(block)
    drop_uses(argument)


def drop_result(result: Value) -> None:
    op = result.defining_op
    assert op is not None
    op.results.remove(result)
    for index, other in enumerate(op.results):
        other.index = index
    drop_uses(result)


def sync_function_type(block: Block) -> None:
    op = block.parent
    if op and "function_type" in op.properties and op.regions[0].blocks[:1] == [block]:
        results = signature(op)[1] if op.name == FUNC else ()
        op.properties["function_type"] = function_type(types_of(block.arguments), results)


def drop_successor(op: Operation, index: int) -> None:
    """A `cond_br` becomes a `br`, and a `br` a `yield`."""
    operands = op.operands
    successors = op.successors[:index] + op.successors[index + 1 :]
    if forwarded := _forwarded(op):
        if successors:
            operands = [op.operands[position] for position in forwarded[1 - index]]
        op.attributes.pop("segments", None)
        change_kind(op, "br" if successors else "yield")
    op.drop_references()
    op.set_operands(operands)
    op.successors = successors
    for position, successor in enumerate(successors):
        op.set_successor(position, successor)


def erase_block(block: Block) -> None:
    while block.uses:
        drop_successor(*next(iter(block.uses)))
    for op in block.ops():
        erase_op(op)
    block.detach()
    for argument in block.arguments:
        drop_uses(argument)


def drop_region(op: Operation, region: Region) -> None:
    for block in region.blocks[::-1]:
        erase_block(block)
    op.regions.remove(region)


def merge_into(block: Block, into: Block) -> None:
    """The ops of `block` take the place of the terminator of `into`."""
    end = into.last
    if end is not None:
        if block in end.successors and (forwarded := _forwarded(end)):
            positions = forwarded[end.successors.index(block)]
            for argument, position in zip(block.arguments, positions, strict=False):
                argument.replace_all_uses_with(end.operands[position])
        erase_op(end)
    for op in block.ops():
        op.detach()
        into.insert(op)
    erase_block(block)


def hoist_contents(op: Operation, keep: bool) -> None:
    """Put the ops of its regions before it, less their terminators. Unless `keep`, erase it."""
    assert op.block is not None
    for child in op.children():
        if not (traits(child).terminator or child.successors):
            child.detach()
            op.block.insert(child, before=op)
    for block in blocks_of(op):
        for argument in block.arguments:
            drop_uses(argument)
    if not keep:
        erase_op(op)


def _forwarded(op: Operation) -> list[range]:
    """For each successor, the operands that it gets. Empty unless `op` is a well-formed branch."""
    declared = traits(op)
    if not declared.branch or len(op.successors) != declared.successors:
        return []
    try:
        sizes = segments(op)
    except (KeyError, ValueError):
        return []
    if len(sizes) != len(op.successors) + 1 or sum(sizes) != len(op.operands) or min(sizes) < 0:
        return []
    return [forwarded(op, index) for index in range(len(op.successors))]


def _remove_operands(op: Operation, positions: Iterable[int]) -> None:
    removed = set(positions)
    if len(forwarded := _forwarded(op)) > 1:
        groups = [range(forwarded[0].start), *forwarded]
        op.attributes |= segments_attribute([len(set(each) - removed) for each in groups])
    op.set_operands(value for index, value in enumerate(op.operands) if index not in removed)
