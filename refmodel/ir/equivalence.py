"""Equivalence of IR up to the names of values and blocks, ids, and the order of use lists."""

from __future__ import annotations

from collections.abc import Hashable

from refmodel.ir.core import Block, Operation, Value, types_of
from refmodel.ir.printer import print_op

canonical = print_op
"""A text that equivalent ops share: the printer names values by their position alone."""


def equivalent(first: Operation, second: Operation) -> bool:
    ours, theirs = ([op.name for op in top.walk()] for top in (first, second))
    return ours == theirs and canonical(first) == canonical(second)


def head(op: Operation) -> Hashable:
    """All that an op is, except for its regions' contents."""
    return *label(op), *op.operands


def label(op: Operation) -> tuple[Hashable, ...]:
    """All that an op is, except for its operands, its successors and its regions' contents."""
    entries = frozenset(op.attributes.items()), frozenset(op.properties.items())
    sizes = tuple(len(region.blocks) for region in op.regions)
    return op.name, *entries, tuple(types_of(op.results)), sizes


def body(holder: Operation) -> list[Hashable]:
    """The contents of an op's regions, with its own values and blocks numbered."""
    ops = holder.walk()
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    own: list[Value | Block] = [*blocks, *(result for op in ops for result in op.results)]
    own += (argument for block in blocks for argument in block.arguments)
    number: dict[object, int] = {part: index for index, part in enumerate(own)}
    uses = ([*op.operands, *op.successors] for op in ops[1:])
    return [
        *((len(block.ops()), *types_of(block.arguments)) for block in blocks),
        *map(label, ops),
        *(tuple(number.get(part, part) for part in parts) for parts in uses),
    ]
