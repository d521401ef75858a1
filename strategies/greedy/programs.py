"""Changes to a generated program that give a greedy driver more to do."""

from __future__ import annotations

from refmodel import dialect
from refmodel.ir.core import Block, Operation, Value, clone
from refmodel.ir.traits import segments_attribute, traits
from strategies.choices import Stream
from strategies.programs.ops import blocks_of, tag

LONGEST_TAIL = 4
MOST_DEAD_OPS = 6


def use_every_result(module: Operation) -> None:
    """End each block with an op that keeps its results alive, for patterns and folds to work on."""
    for number, block in enumerate(blocks_of(module)):
        if unused := [result for op in block.ops() for result in op.results if not result.uses]:
            end = block.last if block.last and traits(block.last).terminator else None
            block.insert(Operation("lo.op", unused, id=f"u{number}"), end)


def produce_arguments(draw: Stream, module: Operation) -> None:
    """Some branches make their successor's first argument themselves, as `llvm.invoke` does."""
    for op in module.walk():
        if dialect.kind_of(op.name) != "br" or not draw.chance(60):
            continue
        [successor] = op.successors
        if not successor.arguments and len(successor.uses) == 1:
            successor.add_argument("i32", f"{op.id}p")  # Nothing uses it, yet it must stay.
        if successor.arguments:
            op.name = f"{dialect.dialect_of(op.name)}.producing_br"
            op.set_operands(op.operands[1:])


def add_narrow_branches(draw: Stream, module: Operation) -> None:
    """Some edges lead through a branch that cannot pass every type, as `llvm.invoke` cannot."""
    for op in module.walk():
        for index, successor in enumerate(op.successors):
            if op.region and not successor.arguments and draw.chance(50):
                op.region.insert(between := Block())
                between.insert(Operation("hi.op", attributes=tag(index), id=f"{op.id}m{index}"))
                between.insert(
                    Operation("hi.narrow_br", successors=[successor], id=f"{op.id}n{index}")
                )
                op.set_successor(index, between)


def add_dead_cycles(draw: Stream, module: Operation) -> None:
    """Add an unreachable block with copies of some ops, each of which takes its own results."""
    if not (blocks := branching_blocks(module)) or not (region := draw.pick(blocks).region):
        return
    dead = Block()
    for op in module.walk():
        if op.operands and op.results and not op.regions:
            copy, own = clone(op), {result.type: result.index for result in op.results}
            others = [value.type for value in op.operands if value.type not in own]
            source = Operation("hi.op", (), others, id=f"{op.id}y")
            fresh = iter(source.results)
            copy.id = f"{op.id}z"
            copy.set_operands(
                [copy.results[own[v.type]] if v.type in own else next(fresh) for v in op.operands]
            )
            for new in [source, copy] if others else [copy]:
                dead.insert(new)
            if len(dead.ops()) >= MOST_DEAD_OPS:
                break
    dead.insert(Operation("hi.yield", [op.results[0] for op in dead.ops()], id="z"))
    region.insert(dead)


def add_barriers(draw: Stream, module: Operation) -> None:
    """Some scopes keep their constants, as a region for which a dialect has a fold hook does."""
    for op in module.walk():
        if dialect.kind_of(op.name) == "scope" and draw.chance(60):
            op.name = f"{dialect.dialect_of(op.name)}.barrier_scope"


def fork(draw: Stream, module: Operation, id: str, properties: bool) -> None:
    """Make a block branch to two copies of its last ops, which may differ in one detail.

    Blocks that are nearly alike show whether block merging sees each kind of difference.
    """
    heads = branching_blocks(module)
    if not heads:
        return
    head = draw.pick(heads)
    assert head.region is not None
    tail = _split_off(head, 1 + draw.below(LONGEST_TAIL))
    at_hand = [*head.arguments, *(result for op in head.ops() for result in op.results)]
    outer = _taken_from_outside(tail) + at_hand[-LONGEST_TAIL:]
    _observe(draw, tail, outer, id)
    arms = [tail, _copy(tail, id)]
    _vary(draw, arms[1], outer, properties)
    passed: list[list[Value]] = [[], []]
    for side in draw.pick(((), (), (0, 1), (0,))) if outer else ():
        argument = arms[side].add_argument(outer[0].type, f"{id}a{side}")
        _use_instead(arms[side], outer[0], argument)
        passed[side] = [_alike(draw, outer[0], outer) if side else outer[0]]
    for arm in arms:
        head.region.insert(arm)
    _choose(head, arms, passed, id)


def rotate(draw: Stream, module: Operation, id: str) -> None:
    """Make a loop of a block, with one copy of its first ops before the loop and one within.

    The copies are alike, but only the values of the first are used by other blocks.
    """
    heads = [block for block in branching_blocks(module) if len(block.ops()) > 1]
    if not heads:
        return
    head = draw.pick(heads)
    assert head.region is not None
    first, body, end = Block(), Block(), Block()
    *ops, terminator = head.ops()
    count = min(1 + draw.below(2), len(ops))
    for block, moved in ((first, ops[:count]), (body, ops[count:]), (end, [terminator])):
        for op in moved:
            op.detach()
            block.insert(op)
    takes_argument = draw.chance(35)
    entering, looping = (
        [_effect(block, f"{id}{name}")] if takes_argument else []
        for block, name in ((head, "h"), (body, "l"))
    )
    if takes_argument or draw.chance(60):
        own = first.add_argument("i32", f"{id}a") if takes_argument else _effect(first, f"{id}n")
        for number, block in enumerate((first, body)):
            block.insert(Operation("hi.op", [own], id=f"{id}e{number}"))
    again = _copy(first, id)
    head.insert(Operation("hi.br", entering, successors=[first], id=f"{id}j"))
    for number, block in enumerate((first, again)):
        block.insert(Operation("hi.br", successors=[body], id=f"{id}j{number}"))
    for block in (first, body, again, end):
        head.region.insert(block)
    _choose(body, [again, end], [looping, []], id)


def _effect(block: Block, id: str) -> Value:
    block.insert(op := Operation("hi.op", (), ["i32"], id=id))
    return op.results[0]


def _choose(block: Block, arms: list[Block], passed: list[list[Value]], id: str) -> None:
    segments = segments_attribute([1, *map(len, passed)])
    operands = [_effect(block, f"{id}c"), *passed[0], *passed[1]]
    block.insert(Operation("hi.cond_br", operands, attributes=segments, successors=arms, id=id))


def _observe(draw: Stream, block: Block, outer: list[Value], id: str) -> None:
    """Start with an effect, perhaps within a region, so that what the block does can be seen."""
    seen = [draw.pick(outer[:2]) for _ in range(2)] if outer else []
    op = Operation("hi.op", seen, id=f"{id}e")
    if draw.chance(20):
        effect, body = op, Block()
        op = Operation("hi.scope", regions=1, id=f"{id}s")
        op.regions[0].insert(body)
        body.insert(effect)
        body.insert(Operation("hi.yield", id=f"{id}y"))
    block.insert(op, block.first)


def branching_blocks(module: Operation) -> list[Block]:
    """The blocks that may get successors: those of registered ops, outside graph regions."""
    owners = [op for op in module.walk() if (own := traits(op)).registered and not own.graph]
    return [block for op in owners for region in op.regions for block in region.blocks]


def _split_off(head: Block, most: int) -> Block:
    """A block of the last ops of `head`, as far back as none has a region or a user elsewhere."""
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
    parts: list[Operation | Value] = [*copy.walk(), *copy.arguments]
    parts += (each for op in copy.ops() for inner in blocks_of(op) for each in inner.arguments)
    for part in parts:
        part.id += f"{id}b"
    return copy


def _alike(draw: Stream, value: Value, options: list[Value]) -> Value:
    return draw.pick([value, *(each for each in options if each.type == value.type)][::-1])


def _vary(draw: Stream, block: Block, outer: list[Value], properties: bool) -> None:
    detail = draw.pick(("nothing", *("outer operands", "a label") * 2, "an operand"))
    op = draw.pick(block.ops())
    if detail == "outer operands":
        for user in block.ops():
            for index, value in enumerate(user.operands):
                if value.block is not block:
                    user.set_operand(index, _alike(draw, value, outer))
    elif detail == "an operand" and op.operands:
        earlier = [result for each in block.ops() if each.is_before(op) for result in each.results]
        op.set_operand(0, _alike(draw, op.operands[0], [*outer, *block.arguments, *earlier]))
    elif detail == "a label":
        op = draw.pick([op for op in block.walk() if dialect.kind_of(op.name) in ("op", "const")])
        labels = op.properties if draw.chance(50) and properties else op.attributes
        if traits(op).constant:
            op.properties["value"] = dialect.integer(7)
        else:
            labels["tag"] = dialect.integer(7)
