"""Changes to a generated program that give a greedy driver more to do."""

from __future__ import annotations

from refmodel import dialect
from refmodel.ir.core import Block, Operation, Value, clone
from strategies.choices import Row

LONGEST_TAIL = 4


def blocks_of(module: Operation) -> list[Block]:
    return [block for op in module.walk() for region in op.regions for block in region.blocks]


def use_every_result(module: Operation) -> None:
    """End each block with an op that keeps its results alive, for patterns and folds to work on."""
    for number, block in enumerate(blocks_of(module)):
        if unused := [result for op in block.ops() for result in op.results if not result.uses]:
            end = block.last if block.last and dialect.traits(block.last).terminator else None
            block.insert(Operation("lo.op", unused, id=f"u{number}"), end)


def fork(row: Row, module: Operation, id: str) -> None:
    """Make a block branch to two copies of its last ops, which may differ in one detail.

    Blocks that are nearly alike show whether block merging sees each kind of difference.
    """
    heads = [block for block in blocks_of(module) if _may_branch(block)]
    if not heads:
        return
    head = row.pick(heads)
    assert head.region is not None
    tail = _split_off(head, 1 + row.below(LONGEST_TAIL))
    outer = _taken_from_outside(tail)
    passed = [row.pick(outer)] if row.chance(40) and outer else []
    for value in passed:
        _use_instead(tail, value, tail.add_argument(value.type, f"{id}a"))
    arms = [tail, _copy(tail, id)]
    _vary(row, arms[1], outer)
    for arm in arms:
        head.region.insert(arm)
    condition = Operation("hi.op", (), ["i32"], id=f"{id}c")
    head.insert(condition)
    others = [_alike(row, value, outer) for value in passed]
    segments = dialect.segments_attribute([1, len(passed), len(others)])
    operands = [*condition.results, *passed, *others]
    head.insert(Operation("hi.cond_br", operands, attributes=segments, successors=arms, id=id))


def _may_branch(block: Block) -> bool:
    assert block.parent is not None
    owner = dialect.traits(block.parent)
    return owner.registered and not owner.graph


def _split_off(head: Block, most: int) -> Block:
    """The terminator, and those ops before it that nothing else uses and that hold no others."""
    tail = Block()
    for op in reversed(head.ops()[-most:]):
        if op.regions or any(user.block is not tail for r in op.results for user in r.users()):
            break
        op.detach()
        tail.insert(op, tail.first)
    return tail


def _taken_from_outside(block: Block) -> list[Value]:
    return [value for op in block.ops() for value in op.operands if value.block is not block]


def _use_instead(block: Block, old: Value, new: Value) -> None:
    for user, index in list(old.uses):
        if user.block is block:
            user.set_operand(index, new)


def _copy(block: Block, id: str) -> Block:
    holder = Operation("holder", regions=1)
    holder.regions[0].insert(block)
    [copy] = clone(holder).regions[0].blocks
    block.detach()
    copy.detach()
    parts: list[Operation | Value] = [*copy.ops(), *copy.arguments]
    for part in parts:
        part.id += f"{id}b"
    return copy


def _alike(row: Row, value: Value, options: list[Value]) -> Value:
    return row.pick([value, *(each for each in options if each.type == value.type)][::-1])


def _vary(row: Row, block: Block, outer: list[Value]) -> None:
    detail = row.pick(("nothing", "outer operands", "outer operands", "an operand", "a label"))
    op = row.pick(block.ops())
    if detail == "outer operands":
        for user in block.ops():
            for index, value in enumerate(user.operands):
                if value.block is not block:
                    user.set_operand(index, _alike(row, value, outer))
    elif detail == "an operand" and op.operands:
        earlier = [result for each in block.ops() if each.is_before(op) for result in each.results]
        op.set_operand(0, _alike(row, op.operands[0], [*outer, *block.arguments, *earlier]))
    elif detail == "a label":
        labels = op.properties if dialect.traits(op).constant else op.attributes
        labels["value" if labels is op.properties else "tag"] = dialect.integer(7)
