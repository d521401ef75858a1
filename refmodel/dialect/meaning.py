"""The meaning of the test dialects: the ordered effects of running a module.

A value is a tuple of scalars, and ops see their operands as one flat sequence. So a program means
the same after a 1:N conversion, or with casts between its ops.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice, repeat

from refmodel import dialect
from refmodel.ir.core import Block, Operation, Value
from refmodel.ir.traits import CAST, FUNC, forwarded, segments, traits

FUEL = 64
"""How many blocks a run may enter. It also bounds the depth of nesting that is followed."""

POISON = 0xDEAD
"""Stands in for scalars that nothing supplies."""

_MEANS_THE_SAME = {CAST: "copy", FUNC: "func"}

Scalars = tuple[int, ...]


@dataclass(frozen=True)
class Effect:
    tag: int
    operands: Scalars
    op: str = field(default="", compare=False)  # The id of the op that has it.


class _OutOfFuelError(Exception):
    pass


def effects(module: Operation, fuel: int = FUEL, turn: int = 0) -> tuple[list[Effect], bool]:
    """The effects, and whether the run was cut short for want of fuel.

    `turn` shifts every choice of a successor, so that another run takes other ways.
    """
    machine = _Machine(fuel, turn)
    try:
        machine.run_regions(module, ())
    except _OutOfFuelError:
        return machine.effects, True
    return machine.effects, False


def _arbitrary(*inputs: int) -> Iterator[int]:
    """Endless scalars that depend on nothing but the inputs."""
    return (hash((position, *inputs)) % 2**32 for position in count())


def _tag(op: Operation) -> int:
    digits = op.properties.get("tag", op.attributes.get("tag", "")).partition(" ")[0]
    return int(digits) if digits.isdecimal() else -1


class _Machine:
    def __init__(self, fuel: int, turn: int) -> None:
        self.fuel = fuel
        self.turn = turn
        self.effects: list[Effect] = []
        self.values: dict[Value, Scalars] = {}
        self.computing: set[Operation] = set()

    def read(self, values: Iterable[Value]) -> Scalars:
        return tuple(scalar for value in values for scalar in self.scalars(value))

    def scalars(self, value: Value) -> Scalars:
        """A driver's cast is computed on demand, as in a graph region it may precede its inputs."""
        op = value.defining_op
        if op is not None and dialect.is_bridge(op) and op not in self.computing:
            self.computing.add(op)
            self.write(op.results, self.read(op.operands))
            self.computing.remove(op)
        return self.values.get(value, (POISON,) * dialect.WIDTHS.get(value.type, 1))

    def write(self, values: Sequence[Value], scalars: Iterable[int]) -> None:
        supply = chain(scalars, repeat(POISON))
        for value in values:
            self.values[value] = tuple(islice(supply, dialect.WIDTHS.get(value.type, 1)))

    def run_regions(self, op: Operation, inputs: Scalars) -> Scalars:
        """Run each region in turn on the same inputs. The last one gives the op's results."""
        outputs: Scalars = ()
        for region in op.regions:
            block, outputs = next(iter(region.blocks), None), inputs
            while block is not None:
                block, outputs = self.run_block(block, outputs)
        return outputs

    def run_block(self, block: Block, arguments: Scalars) -> tuple[Block | None, Scalars]:
        """The next block and its arguments, or None and the region's results."""
        self.fuel -= 1
        if self.fuel < 0:
            raise _OutOfFuelError
        self.write(block.arguments, arguments)
        for op in block.ops():
            if traits(op).terminator:
                return self.leave(op)
            self.write(op.results, self.evaluate(op, self.read(op.operands)))
        return None, ()

    def leave(self, op: Operation) -> tuple[Block | None, Scalars]:
        if not op.successors:
            return None, self.read(op.operands)
        is_branch = traits(op).branch
        condition = op.operands[: segments(op)[0]] if is_branch else op.operands
        # The effects so far take part in the choice, so that most loops end.
        choice = next(_arbitrary(len(self.effects), *self.read(condition)))
        taken = (choice + self.turn) % len(op.successors)
        passed = forwarded(op, taken) if is_branch else range(len(op.operands))
        block = op.successors[taken]
        return block, self.produce(op, block) + self.read(op.operands[index] for index in passed)

    def produce(self, op: Operation, successor: Block) -> Scalars:
        produced = successor.arguments[: traits(op).produces]
        width = sum(dialect.WIDTHS.get(argument.type, 1) for argument in produced)
        return tuple(islice(_arbitrary(len(self.effects), _tag(op)), width))

    def sums(self, op: Operation) -> list[int]:
        left, right = (self.read([operand]) for operand in op.operands)
        return [a + b for a, b in zip(left, right, strict=False)]

    def evaluate(self, op: Operation, inputs: Scalars) -> Iterable[int]:
        match _MEANS_THE_SAME.get(op.name) or dialect.kind_of(op.name):
            case "copy" | "source" | "target":
                return inputs
            case "const":
                return repeat(dialect.integer_value(op.properties["value"]) % 2**32)
            case "add" | "unguarded_add":
                return [total % 2**32 for total in self.sums(op)]
            case "carrying_add":
                sums = self.sums(op)
                return [total % 2**32 for total in sums] + [total >> 32 for total in sums]
            case "pure":
                return _arbitrary(_tag(op), *inputs)
            case "scope" | "barrier_scope":
                return self.run_regions(op, inputs)
            case "func" | "kernel":
                # Unknown callers supply the arguments, and see what is returned.
                inputs = self.run_regions(op, tuple(islice(_arbitrary(_tag(op), *inputs), 32)))
        self.effects.append(Effect(_tag(op), inputs, op.id))
        return _arbitrary(len(self.effects), _tag(op), *inputs)
