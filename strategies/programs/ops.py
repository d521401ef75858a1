"""Ops without regions, and the slots through which they name their operands.

Slots work like registers: an op reads its operands from a few numbered slots, and writes its
results to some. When a shrinker deletes an op, its users read the value that was there before.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from refmodel import dialect
from refmodel.capabilities import ALL, Capabilities, optional
from refmodel.ir.core import Attributes, Block, Operation, Type, Value, types_of
from refmodel.ir.traits import CAST
from strategies.choices import Stream

SLOTS = 4
TAGS = 6


@dataclass(frozen=True)
class Shape:
    """What a program may contain. Repeat a type, kind or dialect to make it more likely."""

    types: tuple[Type, ...] = ("i32",)
    # Other kinds are cast, repack and unregistered.
    kinds: tuple[str, ...] = ("op", "pure", "copy", "const", "add")
    dialects: tuple[str, ...] = ("hi",)
    capabilities: Capabilities = ALL
    regions: bool = False  # Scopes, and unregistered ops with regions.
    isolated: bool = False  # Nested functions.
    graphs: bool = False
    blocks: bool = False
    unreachable: bool = False
    cycles: bool = False  # Uses before their definitions, in graph ops and unreachable blocks.
    jumps: bool = False  # Unchecked jumps in place of branches.
    top_level: bool = False  # Ops stand in the module itself, not in one function.
    foldable: bool = False  # Both operands of an `add` are new constants.
    low_constants: bool = False  # Those are of `lo`, unlike the constant that a fold makes.
    twins: bool = False  # Pairs of blocks that are alike, and so may be merged.
    wide: bool = False  # Ops have many operands and results, and blocks many arguments.

    def supported(self) -> Shape:
        """This shape, less the parts of the dialect that its capabilities lack."""
        needs = {"const": optional.PROPERTIES, "unregistered": optional.UNREGISTERED_OPS}
        lacking = [kind for kind, part in needs.items() if part not in self.capabilities]
        return replace(
            self,
            kinds=tuple(kind for kind in self.kinds if kind not in lacking),
            graphs=self.graphs and optional.GRAPH_REGIONS in self.capabilities,
            blocks=self.blocks and optional.SEVERAL_BLOCKS in self.capabilities,
            unreachable=self.unreachable and optional.UNREACHABLE_USES in self.capabilities,
        )

    @property
    def properties(self) -> bool:
        return optional.PROPERTIES in self.capabilities

    def how_many(self, draw: Stream, counts: Sequence[int]) -> int:
        """MLIR stores up to about six values in place, and takes other paths for more."""
        return draw.pick(counts) * (4 if self.wide else 1)


@dataclass
class Cursor:
    """The end of a block, and the values that can be used there."""

    block: Block
    slots: list[Value | None] = field(default_factory=lambda: [None] * SLOTS)

    def visible(self, slot: int) -> list[Value]:
        return [value for value in self.slots[slot:] + self.slots[:slot] if value is not None]

    def read(self, draw: Stream, number: int) -> list[Value]:
        """That many values, or none if all slots are empty."""
        return [value for _ in range(number) for value in self.visible(draw.below(SLOTS))[:1]]

    def write(self, slot: int, values: Sequence[Value]) -> None:
        for offset, value in enumerate(values):
            self.slots[(slot + offset) % SLOTS] = value

    def of_type(self, draw: Stream, type: Type, name: str) -> Value:
        """A value from the slots, or else the result of a new op called `name`."""
        slot = draw.below(SLOTS)
        for value in self.visible(slot):
            if value.type == type:
                return value
        self.block.insert(source := Operation(name, (), [type], attributes=tag(slot)))
        return source.results[0]


def blocks_of(module: Operation) -> list[Block]:
    return [block for op in module.walk() for region in op.regions for block in region.blocks]


def give_ids(module: Operation, prefix: str = "p") -> None:
    """Number the ops and block arguments that have no id yet."""
    arguments = [argument for block in blocks_of(module) for argument in block.arguments]
    parts: list[Operation | Value] = [*module.walk(), *arguments]
    numbers = count(sum(bool(part.id) for part in parts))
    for part in parts:
        part.id = part.id or f"{prefix}{next(numbers)}"


def names(*kinds: str) -> tuple[str, ...]:
    """The names of the ops of these kinds, in every dialect."""
    return tuple(f"{prefix}.{kind}" for kind in kinds for prefix in dialect.DIALECTS)


def tag(number: int) -> Attributes:
    return {"tag": dialect.integer(number)}


def draw_types(draw: Stream, shape: Shape, counts: Sequence[int]) -> list[Type]:
    return [draw.pick(shape.types) for _ in range(shape.how_many(draw, counts))]


def add_op(draw: Stream, shape: Shape, at: Cursor) -> None:
    kind, prefix = draw["kind"].pick(shape.kinds), draw["dialect"].pick(shape.dialects)
    draw = draw["op"]
    slot, attributes = draw.below(SLOTS), tag(draw.below(TAGS))
    operands = at.read(draw, shape.how_many(draw, (1, 1, 1, 1, 2, 2, 0, 3)))
    types = draw_types(draw, shape, (1, 1, 1, 1, 1, 0, 0, 2) if kind == "op" else (1, 1, 1, 1, 2))
    scalars = [value for value in at.visible(draw.below(SLOTS)) if value.type in dialect.SCALARS]
    name = {"cast": CAST, "unregistered": "unreg.op"}.get(kind, f"{prefix}.{kind}")
    if kind in dialect.ADDERS and scalars:
        types = [scalars[0].type] * (dialect.KINDS[kind].results or 1)
        op = Operation(name, _summands(draw, shape, at, scalars), types)
        op.attributes = attributes
    elif kind in dialect.ADDERS and not shape.properties:
        op = Operation(f"{prefix}.pure", (), types, attributes=attributes)
    elif kind in ("const", *dialect.ADDERS):
        types = [type for type in shape.types if type in dialect.SCALARS]
        op = constant(draw, draw.pick(types or ["i32"]), prefix)
    elif kind == "repack":
        op = _repack(draw, shape, at, f"{prefix}.copy")
    else:
        keeps_types = kind == "copy" and operands and not draw.chance(25)
        op = Operation(name, operands, types_of(operands) if keeps_types else types)
        op.attributes = attributes
    at.block.insert(op)
    at.write(slot, op.results)


def _repack(draw: Stream, shape: Shape, at: Cursor, name: str) -> Operation:
    """Put a tuple together if its parts are at hand, and otherwise take one apart."""
    whole = draw.pick([type for type in shape.types if dialect.PARTS.get(type)] or ["i32"])
    parts = dialect.PARTS.get(whole, (whole,))
    if set(parts) <= set(types_of(at.visible(0))) and draw.chance(70):
        return Operation(name, [at.of_type(draw, part, "lo.op") for part in parts], [whole])
    return Operation(name, [at.of_type(draw, whole, "lo.op")], parts)


def _summands(draw: Stream, shape: Shape, at: Cursor, scalars: list[Value]) -> list[Value]:
    """The operands of an `add`. Often one is a new constant, so that the folder has work."""
    first = scalars[0]
    if shape.foldable and shape.properties:
        prefix = "lo" if shape.low_constants else "hi"
        constants = [constant(draw, first.type, prefix) for _ in range(2)]
        for each in constants:
            at.block.insert(each)
        return [each.results[0] for each in constants]
    if not (draw.chance(40) and shape.properties):
        return [first, draw.pick([value for value in scalars if value.type == first.type])]
    at.block.insert(new := constant(draw, first.type, "hi"))
    return draw.pick(([*new.results, first], [first, *new.results]))


def constant(draw: Stream, type: Type, prefix: str) -> Operation:
    value = dialect.integer(draw.pick((0, 1, 0, 2, 1, 3)))
    return Operation(f"{prefix}.const", (), [type], properties={"value": value})


def add_cycle(draw: Stream, block: Block) -> None:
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
        op, index, result = draw.pick(options)
        op.set_operand(index, result)
