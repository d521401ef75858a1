"""Ops without regions, and the slots through which they name their operands.

An op reads and writes a few numbered slots, so deleting a row leaves the other rows' meaning alone.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from refmodel import dialect
from refmodel.ir.core import Attributes, Block, Operation, Type, Value, types_of
from strategies.choices import Row

SLOTS = 4
TAGS = 6


@dataclass(frozen=True)
class Shape:
    """What a program may contain. Repeat a type, kind or dialect to make it more likely."""

    types: tuple[Type, ...] = ("i32",)
    # Other kinds are cast, repack and unregistered.
    kinds: tuple[str, ...] = ("op", "pure", "copy", "const", "add")
    dialects: tuple[str, ...] = ("hi",)
    regions: bool = False  # Scopes, and unregistered ops with regions.
    isolated: bool = False  # Nested functions.
    graphs: bool = False
    blocks: bool = False
    unreachable: bool = False
    cycles: bool = False  # Uses before their definitions, in graph ops and unreachable blocks.
    jumps: bool = False  # Unchecked jumps in place of branches.
    top_level: bool = False  # Ops stand in the module itself, not in one function.
    twins: bool = False  # Pairs of blocks that are alike, and so may be merged.


@dataclass
class Cursor:
    """The end of a block, and the values that can be used there."""

    block: Block
    slots: list[Value | None] = field(default_factory=lambda: [None] * SLOTS)

    def visible(self, slot: int) -> list[Value]:
        return [value for value in self.slots[slot:] + self.slots[:slot] if value is not None]

    def read(self, row: Row, count: int) -> list[Value]:
        """Up to three values, or none if all slots are empty."""
        slots = [row.below(SLOTS) for _ in range(3)]
        return [value for slot in slots[:count] for value in self.visible(slot)[:1]]

    def write(self, slot: int, values: Sequence[Value]) -> None:
        for offset, value in enumerate(values):
            self.slots[(slot + offset) % SLOTS] = value

    def of_type(self, row: Row, type: Type, name: str) -> Value:
        """A value from the slots, or else the result of a new op called `name`."""
        slot = row.below(SLOTS)
        for value in self.visible(slot):
            if value.type == type:
                return value
        self.block.insert(source := Operation(name, (), [type], attributes=tag(slot)))
        return source.results[0]


def tag(number: int) -> Attributes:
    return {"tag": dialect.integer(number)}


def draw_types(row: Row, shape: Shape, counts: Sequence[int]) -> list[Type]:
    count = row.pick(counts)
    return [row.pick(shape.types) for _ in range(max(counts))][:count]


def add_op(row: Row, shape: Shape, at: Cursor) -> None:
    kind, prefix, slot = row.pick(shape.kinds), row.pick(shape.dialects), row.below(SLOTS)
    attributes = tag(row.below(TAGS))
    operands = at.read(row, row.pick((1, 1, 1, 1, 2, 2, 0, 3)))
    types = draw_types(row, shape, (1, 1, 1, 1, 1, 0, 0, 2) if kind == "op" else (1, 1, 1, 1, 2))
    scalars = [value for value in at.visible(row.below(SLOTS)) if value.type in dialect.SCALARS]
    name = {"cast": dialect.CAST, "unregistered": "unreg.op"}.get(kind, f"{prefix}.{kind}")
    if kind == "add" and scalars:
        op = Operation(name, _summands(row, at, scalars), [scalars[0].type], attributes=attributes)
    elif kind in ("const", "add"):
        types = [type for type in shape.types if type in dialect.SCALARS]
        op = _constant(row, row.pick(types or ["i32"]), prefix)
    elif kind == "repack":
        op = _repack(row, shape, at, f"{prefix}.copy")
    else:
        keeps_types = kind == "copy" and operands and not row.chance(25)
        op = Operation(name, operands, types_of(operands) if keeps_types else types)
        op.attributes = attributes
    at.block.insert(op)
    at.write(slot, op.results)


def _repack(row: Row, shape: Shape, at: Cursor, name: str) -> Operation:
    """Put a tuple together if its parts are at hand, and otherwise take one apart."""
    whole = row.pick([type for type in shape.types if dialect.PARTS.get(type)] or ["i32"])
    parts = dialect.PARTS.get(whole, (whole,))
    if set(parts) <= set(types_of(at.visible(0))) and row.chance(70):
        return Operation(name, [at.of_type(row, part, "lo.op") for part in parts], [whole])
    return Operation(name, [at.of_type(row, whole, "lo.op")], parts)


def _summands(row: Row, at: Cursor, scalars: list[Value]) -> list[Value]:
    """Often one is a new constant, which gives the folder something to do."""
    first = scalars[0]
    if not row.chance(40):
        return [first, row.pick([value for value in scalars if value.type == first.type])]
    at.block.insert(constant := _constant(row, first.type, "hi"))
    return row.pick(([*constant.results, first], [first, *constant.results]))


def _constant(row: Row, type: Type, prefix: str) -> Operation:
    value = dialect.integer(row.pick((0, 1, 0, 2, 1, 3)))
    return Operation(f"{prefix}.const", (), [type], properties={"value": value})


def add_cycle(row: Row, block: Block) -> None:
    """Point one operand at a result of its own op, or of a later one."""
    ops = block.ops()
    options = [
        (op, index, result)
        for position, op in enumerate(ops)
        for index, operand in enumerate(op.operands)
        for later in ops[position:]
        for result in later.results
        if result.type == operand.type
    ]
    if options:
        op, index, result = row.pick(options)
        op.set_operand(index, result)
