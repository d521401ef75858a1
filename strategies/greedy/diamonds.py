"""Nested if-then-else chains whose arms have the same ops, on different values.

Merging two such arms makes their predecessors alike in turn, so one merge leads to the next.
"""

from __future__ import annotations

from refmodel.ir.core import Block, Operation, Value
from refmodel.ir.traits import segments_attribute
from strategies.choices import Stream
from strategies.greedy.programs import branching_blocks
from strategies.programs.ops import give_ids


def add_diamonds(draw: Stream, module: Operation) -> None:
    """Put them between a block's ops and its terminator."""
    if not (heads := branching_blocks(module)):
        return
    head = draw.pick(heads)
    assert head.last is not None
    (terminator := head.last).detach()
    values = _append(head, Operation("hi.op", (), ["i32"] * draw.pick((2, 4, 8, 16, 16)))).results
    lengths = draw.pick(((1,), (3,), (1, 1), (2, 2), (1, 4), (1, 6), (1, 8), (1, 9), (1, 1, 2)))
    _chain(draw, head, lengths, values).insert(terminator)
    give_ids(module, prefix="d")


def _chain(draw: Stream, block: Block, lengths: tuple[int, ...], values: list[Value]) -> Block:
    """Continue the block with `lengths[0]` diamonds, whose arms hold the chains of `lengths[1:]`.

    The innermost arms each use one of the values. The result is the last block, as yet unended.
    """
    if not lengths:
        _append(block, Operation("hi.op", [draw.pick(values)]))
        return block
    region, segments = block.region, segments_attribute([1, 0, 0])
    assert region is not None
    for _ in range(lengths[0]):
        arms, join = [Block(), Block()], Block()
        condition = _append(block, Operation("hi.op", (), ["i32"])).results
        _append(
            block, Operation("hi.cond_br", condition, attributes=dict(segments), successors=arms)
        )
        for arm in arms:
            region.insert(arm)
            _append(_chain(draw, arm, lengths[1:], values), Operation("hi.br", successors=[join]))
        region.insert(block := join)
    return block


def _append(block: Block, op: Operation) -> Operation:
    block.insert(op)
    return op
