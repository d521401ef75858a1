"""Cycles of uses, which graph regions allow."""

from __future__ import annotations

from refmodel import dialect
from refmodel.ir.core import Block, Operation
from refmodel.ir.traits import CAST, TRAITS
from strategies.choices import Stream
from strategies.programs.ops import Shape, blocks_of, constant, tag

RING_KINDS = ("op", "pure", "copy", "cast", *dialect.ADDERS)


def tie_knot(draw: Stream, module: Operation, shape: Shape) -> None:
    """Add a graph op that holds a ring: each op uses the next one, and the last uses the first."""
    graph, body = Operation("hi.graph", regions=1), Block()
    graph.regions[0].insert(body)
    kinds = [kind for kind in shape.kinds if kind in RING_KINDS]
    if draw["one kind"].chance(50):
        kinds = [draw["kind"].pick(kinds)]
    ring = [
        _link(draw[number], draw.pick(kinds), shape) for number in range(draw.pick((1, 1, 2, 3)))
    ]
    for op, following in zip(ring, [*ring[1:], ring[0]], strict=True):
        op.set_operands(following.results[:1])
        if dialect.kind_of(op.name) in dialect.ADDERS:
            other = constant(draw, op.results[0].type, "hi") if shape.properties else op
            op.set_operands([*op.operands, other.results[0]])
            if other is not op:
                body.insert(other)
        body.insert(op)
    body.insert(Operation("hi.op", ring[0].results), draw["user"].pick((None, body.first)))
    home = draw["place"].pick(blocks_of(module))
    home.insert(graph, home.first)


def _link(draw: Stream, kind: str, shape: Shape) -> Operation:
    name = CAST if kind == "cast" else f"{draw.pick(shape.dialects)}.{kind}"
    scalars = [type for type in shape.types if type in dialect.SCALARS]
    type = draw.pick(scalars if kind in dialect.ADDERS else shape.types)
    return Operation(name, (), [type] * (TRAITS[name].results or 1), attributes=tag(0))
