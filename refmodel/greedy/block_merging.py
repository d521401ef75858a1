"""Aggressive region simplification: merging blocks that do the same, and dropping arguments."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence

from refmodel.greedy.branches import (
    edges_to,
    has_only_branch_predecessors,
    pass_also,
    passed_to,
    stop_passing,
)
from refmodel.greedy.dead_code import regions_within
from refmodel.ir.core import Block, Operation, Region, Use, Value, types_of
from refmodel.rewriter import Rewriter


def merge_identical_blocks(rewriter: Rewriter, root: Region) -> bool:
    merged = False
    for region in regions_within(root):
        while merge_once(rewriter, region):
            merged = True
    return merged


def merge_once(rewriter: Rewriter, region: Region) -> bool:
    """Merging gives more blocks the same successors, so another round may find more."""
    merged = False
    for siblings in with_same_successors(region):
        for cluster in clusters(siblings):
            if can_merge(cluster):
                merge(rewriter, cluster)
                merged = True
    return merged


def with_same_successors(region: Region) -> list[list[Block]]:
    groups = defaultdict(list)
    for block in region.blocks[1:]:
        groups[tuple(block.successors)].append(block)
    return [group for group in groups.values() if len(group) > 1]


def clusters(blocks: Sequence[Block]) -> list[list[Block]]:
    groups = defaultdict(list)
    for block in blocks:
        if not holds_regions(block) and not defines_for_others(block):
            groups[shape(block)].append(block)
    return [group for group in groups.values() if len(group) > 1]


def holds_regions(block: Block) -> bool:
    return any(region.blocks for op in block.ops() for region in op.regions)


def defined_in(block: Block) -> list[Value]:
    return block.arguments + [result for op in block.ops() for result in op.results]


def defines_for_others(block: Block) -> bool:
    return any(user.block is not block for value in defined_in(block) for user in value.users())


def shape(block: Block) -> Hashable:
    """All that a block is, except for which values it takes from outside."""
    local = {value: number for number, value in enumerate(defined_in(block))}
    return tuple(types_of(block.arguments)), tuple(op_shape(op, local) for op in block.ops())


def op_shape(op: Operation, local: dict[Value, int]) -> Hashable:
    return (
        op.name,
        frozenset(op.attributes.items()),
        frozenset(op.properties.items()),
        tuple(local.get(operand, operand.type) for operand in op.operands),
        tuple(types_of(op.results)),
        len(op.regions),
    )


Column = tuple[Value, ...]
"""The value that each block of a cluster has in one place."""


def differences(cluster: Sequence[Block]) -> list[tuple[Use, Column]]:
    """The first block's operands at which the blocks take different values from outside."""
    return [
        ((ops[0], index), column)
        for ops in zip(*(block.ops() for block in cluster), strict=True)
        for index, column in enumerate(zip(*(op.operands for op in ops), strict=True))
        if column[0].block is not cluster[0] and len(set(column)) > 1
    ]


def can_merge(cluster: Sequence[Block]) -> bool:
    return not differences(cluster) or all(map(has_only_branch_predecessors, cluster))


def merge(rewriter: Rewriter, cluster: Sequence[Block]) -> None:
    """The first block stands for all, and takes what differs as new arguments."""
    columns = add_arguments(rewriter, cluster)
    for position, block in enumerate(cluster if columns else ()):
        pass_also(rewriter, block, [column[position] for column in columns])
    for block in cluster[1:]:
        redirect(rewriter, block, cluster[0])
        rewriter.erase_block(block)


def add_arguments(rewriter: Rewriter, cluster: Sequence[Block]) -> list[Column]:
    """Equal columns share an argument, though only the first to start with a value is recalled."""
    columns: list[Column] = []
    first: dict[Value, tuple[Column, Value]] = {}
    for (op, index), column in differences(cluster):
        value = column[0]
        if value in first and first[value][0] == column:
            argument = first[value][1]
        else:
            argument = cluster[0].add_argument(value.type, location_of(value))
            first.setdefault(value, (column, argument))
            columns.append(column)
        op.set_operand(index, argument)
        rewriter.finalize_modification(op)
    return columns


def location_of(value: Value) -> str:
    return value.defining_op.id if value.defining_op else value.id


def redirect(rewriter: Rewriter, old: Block, new: Block) -> None:
    for op, index in edges_to(old):
        op.set_successor(index, new)
        rewriter.finalize_modification(op)


def drop_redundant_arguments(rewriter: Rewriter, root: Region) -> bool:
    """An argument that gets the same value on every edge is that value."""
    dropped = False
    for region in regions_within(root):
        for block in region.blocks[1:]:
            redundant = []
            for argument in block.arguments:
                if value := only_value(argument):
                    rewriter.replace_all_uses(argument, value)
                    redundant.append(argument)
            for argument in reversed(redundant):
                for edge in edges_to(block):
                    stop_passing(rewriter, edge, argument)
                block.erase_argument(argument.index)
                dropped = True
    return dropped


def only_value(argument: Value) -> Value | None:
    values = set(passed_to(argument))
    return values.pop() if len(values) == 1 else None
