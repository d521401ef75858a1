"""IR as a JSON tree, for implementations that declare `ir-json` and have no MLIR parser."""

from __future__ import annotations

import msgspec

from refmodel.ir import core
from refmodel.ir.parser import parse
from refmodel.ir.printer import print_op

MAX_DEPTH = 100
"""How deep regions may nest in a tree. JSON libraries recurse, several times for each region."""


class TreeError(ValueError):
    """A tree stands for no IR, or IR is too deep for a tree."""


class Value(msgspec.Struct):
    """A result or a block argument. `number` is unique in the tree. Only arguments have an id."""

    number: int
    type: str
    id: str = ""


class Block(msgspec.Struct):
    """A block. The first of a region is its entry block."""

    arguments: list[Value] = []
    ops: list[Op] = []


class Op(msgspec.Struct):
    """An op. Operands are value numbers, and successors are positions in the op's own region.

    A region is a list of blocks. Types and attribute values are MLIR's text.
    """

    name: str
    id: str = ""
    operands: list[int] = []
    results: list[Value] = []
    attributes: dict[str, str] = {}
    properties: dict[str, str] = {}
    successors: list[int] = []
    regions: list[list[Block]] = []


def to_tree(text: str) -> Op:
    """The tree of IR in generic form."""
    return _TreeWriter().op(parse(text), depth=0)


def to_text(tree: Op) -> str:
    """The generic form of a tree, with ids as locations."""
    return print_op(_TreeReader().read(tree), ids=True)


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise TreeError(f"regions nest more than {MAX_DEPTH} deep, the limit for `ir-json`")


class _TreeWriter:
    def __init__(self) -> None:
        self.numbers: dict[core.Value, int] = {}

    def op(self, op: core.Operation, depth: int) -> Op:
        _check_depth(depth)
        siblings = op.region.blocks if op.region else []
        return Op(
            op.name,
            op.id,
            [self.number(operand) for operand in op.operands],
            self.values(op.results),
            op.attributes,
            op.properties,
            [siblings.index(successor) for successor in op.successors],
            [[self.block(block, depth + 1) for block in region.blocks] for region in op.regions],
        )

    def block(self, block: core.Block, depth: int) -> Block:
        return Block(self.values(block.arguments), [self.op(op, depth) for op in block.ops()])

    def values(self, values: list[core.Value]) -> list[Value]:
        return [Value(self.number(value), value.type, value.id) for value in values]

    def number(self, value: core.Value) -> int:
        return self.numbers.setdefault(value, len(self.numbers))


class _TreeReader:
    def __init__(self) -> None:
        self.values: dict[int, core.Value] = {}
        self.operands: dict[core.Operation, list[int]] = {}

    def read(self, tree: Op) -> core.Operation:
        top = self.op(tree, siblings=[], depth=0)
        # Operands come last, as a use may precede its definition.
        for op, numbers in self.operands.items():
            if missing := [number for number in numbers if number not in self.values]:
                raise TreeError(f"op {op.id!r} uses the value {missing[0]}, which nothing defines")
            op.set_operands(self.values[number] for number in numbers)
        return top

    def op(self, tree: Op, siblings: list[core.Block], depth: int) -> core.Operation:
        _check_depth(depth)
        if not all(0 <= position < len(siblings) for position in tree.successors):
            raise TreeError(f"op {tree.id!r} has a successor that is not in its region")
        op = core.Operation(
            tree.name,
            result_types=[result.type for result in tree.results],
            attributes=tree.attributes,
            properties=tree.properties,
            successors=[siblings[position] for position in tree.successors],
            regions=len(tree.regions),
            id=tree.id,
        )
        self.operands[op] = tree.operands
        for result, value in zip(tree.results, op.results, strict=True):
            self.define(result.number, value)
        for blocks, region in zip(tree.regions, op.regions, strict=True):
            self.fill(region, blocks, depth + 1)
        return op

    def fill(self, region: core.Region, blocks: list[Block], depth: int) -> None:
        for _ in blocks:
            region.insert(core.Block())
        for tree, block in zip(blocks, region.blocks, strict=True):
            for argument in tree.arguments:
                self.define(argument.number, block.add_argument(argument.type, argument.id))
            for op in tree.ops:
                block.insert(self.op(op, region.blocks, depth))

    def define(self, number: int, value: core.Value) -> None:
        if self.values.setdefault(number, value) is not value:
            raise TreeError(f"the value {number} is defined twice")
