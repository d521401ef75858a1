"""Adds a few ops at some place in a program, for planted faults and near misses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count

from refmodel import dialect
from refmodel.capabilities import OPTIONAL, Capabilities, optional
from refmodel.ir.core import Block, InsertPoint, Operation, Region, Type, Value
from refmodel.ir.traits import MODULE, segments_attribute, traits
from strategies.choices import Stream, T
from strategies.programs.ops import give_ids

UNREGISTERED = "unreg.holder"
ORDERED = ("scope", "func")
UNORDERED = ("graph", UNREGISTERED)
OPEN = ("scope", "graph", UNREGISTERED)  # Not isolated.


class OpBuilder:
    """Creates ops at an insertion point, each after those that it created before."""

    def __init__(self, draw: Stream, at: InsertPoint) -> None:
        self.draw, self.at = draw, at

    def op(
        self,
        kind: str = "op",
        operands: Sequence[Value] = (),
        types: Sequence[Type] = (),
        successors: Sequence[Block] = (),
    ) -> Operation:
        name = kind if "." in kind else f"{self.draw.pick(dialect.DIALECTS)}.{kind}"
        op = Operation(name, operands, types, successors=successors)
        self.at.block.insert(op, self.at.op)
        return op

    def define(self) -> Value:
        """A new result, or a new argument of a block that no branch or signature describes."""
        block = self.at.block
        is_new = block.parent is not None and not block.parent.id
        if self.draw.chance(30) and is_new and not block.uses:
            return block.add_argument("i32")
        return self.result()

    def result(self) -> Value:
        return self.op(types=["i32"] * self.draw.pick((1, 1, 2))).results[-1]

    def use(self, value: Value | None = None) -> Operation:
        """Like `use_here`, but the user may be nested in new ops that are not isolated."""
        here = self
        for _ in range(self.draw.pick((0, 0, 1, 2))):
            here = here.inside(self.draw.pick(OPEN))
        return here.use_here(value)

    def use_here(self, value: Value | None = None) -> Operation:
        """A new op that uses `value`. Without one, the caller adds the operand with `give`."""
        harmless = [self.result()] if self.draw.chance(25) else []
        user = self.op(self.draw.pick(("op", "op", "pure", "scope", "func")), harmless)
        return give(user, value) if value else user

    def inside(self, kind: str) -> OpBuilder:
        return self.region_of(self.op(kind))

    def region_of(self, op: Operation) -> OpBuilder:
        op.regions.append(Region(op))
        return self._block_in(op.regions[-1], ended=not traits(op).graph)

    def next_block(self) -> OpBuilder:
        """A new block at the end of this region. Nothing branches to it yet."""
        assert self.at.block.region is not None
        return self._block_in(self.at.block.region, ended=True)

    def _block_in(self, region: Region, ended: bool) -> OpBuilder:
        region.insert(block := Block())
        end = OpBuilder(self.draw, InsertPoint(block)).op("yield") if ended else None
        return OpBuilder(self.draw, InsertPoint(block, end))

    def end_with(self, kind: str, *targets: OpBuilder, operands: Sequence[Value] = ()) -> Operation:
        """Replace the `yield` that ends a block that a builder made."""
        old, blocks = self.at.op, [target.at.block for target in targets]
        assert old is not None
        end = self.op(kind, operands, successors=blocks)
        if kind == "cond_br":
            end.attributes = segments_attribute([0, 0, len(operands)])
        old.erase()
        self.at = InsertPoint.before(end)
        return end

    def go_to(self, *targets: OpBuilder) -> Operation:
        branch = "br" if len(targets) == 1 else "cond_br"
        return self.end_with(self.draw.pick((branch, branch, "jump", "unreg.jump")), *targets)

    def control_flow(self, blocks: int) -> list[OpBuilder]:
        """The blocks of a new region in which order matters, as yet without branches."""
        entry = self.inside(self.draw.pick((*ORDERED, UNREGISTERED) if blocks > 1 else ORDERED))
        return [entry, *(entry.next_block() for _ in range(blocks - 1))]


def give(user: Operation, value: Value) -> Operation:
    user.set_operands([*user.operands, value])
    return user


def plant(
    draw: Stream, module: Operation, options: Sequence[Callable[[OpBuilder], T]], able: Capabilities
) -> T:
    """Let one of the functions build its ops at a random place, and give them ids."""
    places = [InsertPoint.before(op) for op in module.walk()[1:]]
    at = draw["place"].pick(places or [InsertPoint(module.regions[0].blocks[0])])

    def build(attempt: int, at: InsertPoint) -> T:
        return draw[attempt]["which"].pick(options)(OpBuilder(draw[attempt], at))

    def is_supported(attempt: int) -> bool:
        """The same stream builds the same kinds of op anywhere, so try it in an empty module."""
        scratch = Operation(MODULE, regions=1, id="m")
        scratch.regions[0].insert(body := Block())
        build(attempt, InsertPoint(body))
        return optional.used_by_ir(scratch) <= able

    # With the simplest choices, the first function of each list needs no optional part.
    result = build(0 if able >= OPTIONAL else next(filter(is_supported, count())), at)
    give_ids(module)
    return result
