"""The means to build a short scene at some place in a program."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from refmodel import dialect
from refmodel.ir.core import Block, InsertPoint, Operation, Region, Type, Value
from strategies.choices import Row

UNREGISTERED = "unreg.holder"
ORDERED = ("scope", "func")
UNORDERED = ("graph", UNREGISTERED)
OPEN = ("scope", "graph", UNREGISTERED)  # Not isolated.


class Stage:
    """A place in a program, and the means to build there. A new op goes after those before it."""

    def __init__(self, row: Row, at: InsertPoint) -> None:
        self.row, self.at = row, at

    def op(
        self,
        kind: str = "op",
        operands: Sequence[Value] = (),
        types: Sequence[Type] = (),
        successors: Sequence[Block] = (),
    ) -> Operation:
        name = kind if "." in kind else f"{self.row.pick(dialect.DIALECTS)}.{kind}"
        op = Operation(name, operands, types, successors=successors)
        self.at.block.insert(op, self.at.op)
        return op

    def define(self) -> Value:
        """A new result, or a new argument of a block that no branch or signature describes."""
        block = self.at.block
        is_new = block.parent is not None and not block.parent.id
        if self.row.chance(30) and is_new and not block.uses:
            return block.add_argument("i32")
        return self.result()

    def result(self) -> Value:
        return self.op(types=["i32"] * self.row.pick((1, 1, 2))).results[-1]

    def use(self, value: Value | None = None) -> Operation:
        """A new op with a last operand, perhaps within ops that are not isolated."""
        stage = self
        for _ in range(self.row.pick((0, 0, 1, 2))):
            stage = stage.inside(self.row.pick(OPEN))
        return stage.use_here(value)

    def use_here(self, value: Value | None = None) -> Operation:
        """Without a value, `give` supplies it later."""
        harmless = [self.result()] if self.row.chance(25) else []
        user = self.op(self.row.pick(("op", "op", "pure", "scope", "func")), harmless)
        return give(user, value) if value else user

    def inside(self, kind: str) -> Stage:
        return self.region_of(self.op(kind))

    def region_of(self, op: Operation) -> Stage:
        op.regions.append(Region(op))
        return self._block_in(op.regions[-1], ended=not dialect.traits(op).graph)

    def next_block(self) -> Stage:
        """Nothing branches to it yet."""
        assert self.at.block.region is not None
        return self._block_in(self.at.block.region, ended=True)

    def _block_in(self, region: Region, ended: bool) -> Stage:
        region.insert(block := Block())
        end = Stage(self.row, InsertPoint(block)).op("yield") if ended else None
        return Stage(self.row, InsertPoint(block, end))

    def end_with(self, kind: str, *targets: Stage, operands: Sequence[Value] = ()) -> Operation:
        """Replace the `yield` that ends a block that a stage made."""
        old, blocks = self.at.op, [target.at.block for target in targets]
        assert old is not None
        end = self.op(kind, operands, successors=blocks)
        if kind == "cond_br":
            end.attributes = dialect.segments_attribute([0, 0, len(operands)])
        old.erase()
        self.at = InsertPoint.before(end)
        return end

    def go_to(self, *targets: Stage) -> Operation:
        branch = "br" if len(targets) == 1 else "cond_br"
        return self.end_with(self.row.pick((branch, branch, "jump", "unreg.jump")), *targets)

    def control_flow(self, blocks: int) -> list[Stage]:
        """The blocks of a new region in which order matters, as yet without branches."""
        entry = self.inside(self.row.pick((*ORDERED, UNREGISTERED) if blocks > 1 else ORDERED))
        return [entry, *(entry.next_block() for _ in range(blocks - 1))]


def give(user: Operation, value: Value) -> Operation:
    user.set_operands([*user.operands, value])
    return user


def some_stage(row: Row, module: Operation) -> Stage:
    places = [InsertPoint.before(op) for op in module.walk()[1:]]
    return Stage(row, row.pick(places or [InsertPoint(module.regions[0].blocks[0])]))


def give_ids(module: Operation) -> None:
    ops = module.walk()
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    parts: list[Operation | Value] = [*ops, *(each for b in blocks for each in b.arguments)]
    numbers = count(sum(bool(part.id) for part in parts))
    for part in parts:
        part.id = part.id or f"p{next(numbers)}"
