"""Builds a module. Each op's stream adds an op, opens or closes a region, or starts a block."""

from __future__ import annotations

from refmodel.capabilities import optional
from refmodel.dialect.builtin import function_type
from refmodel.ir.core import Block, Operation, Region, Value, types_of
from refmodel.ir.traits import MODULE
from strategies.choices import Choices, Stream
from strategies.programs import ops
from strategies.programs.flow import Flow
from strategies.programs.knots import tie_knot
from strategies.programs.ops import SLOTS, TAGS, Cursor, Shape, add_cycle, add_op, draw_types, tag

MAX_NESTING = 4
ACTIONS = ("op",) * 20 + ("open",) * 4 + ("close",) * 4 + ("block",) * 3 + ("twins",)


def build_program(choices: Choices, shape: Shape) -> Operation:
    """A valid module, in which each op and block argument has an id."""
    shape = shape.supported()
    module = Operation(MODULE, regions=1, id="m")
    top = Flow(module.regions[0], Cursor(Block()), shape, Stream(""))
    holders: list[_Holder] = []
    if not shape.top_level:
        holders.append(_Holder("func", choices.named("function"), shape, top.cursor))
    outermost = len(holders)
    for stream in choices.ops:
        action = stream["action"].pick(ACTIONS)
        draw = stream[action]
        flow = holders[-1].flow if holders else top
        has_blocks = shape.blocks and bool(holders) and holders[-1].kind != "graph"
        if action == "open" and len(holders) < MAX_NESTING and (kinds := _holder_kinds(shape)):
            holders.append(_Holder(draw["kind"].pick(kinds), draw, shape, flow.cursor))
        elif action == "close" and len(holders) > outermost:
            if not holders[-1].start_another_region(draw):
                holders.pop().close()
        elif action == "block" and has_blocks:
            flow.add_block(draw)
        elif action == "twins" and has_blocks and shape.twins:
            flow.add_twins(draw)
        else:
            add_op(draw, shape, flow.cursor)
    while holders:
        holders.pop().close()
    knot = choices.named("knot")
    if shape.cycles and optional.GRAPH_REGIONS in shape.capabilities and knot.chance(50):
        tie_knot(knot["ring"], module, shape)
    ops.give_ids(module, prefix="")
    return module


def _holder_kinds(shape: Shape) -> list[str]:
    # An unregistered op's region is a graph region, if it has one block.
    unregistered = "unregistered" in shape.kinds and optional.GRAPH_REGIONS in shape.capabilities
    return [
        *["scope"] * 3 * shape.regions,
        *["func"] * (shape.isolated + 2 * shape.top_level),
        *["graph"] * 2 * shape.graphs,
        *["unregistered"] * 2 * (shape.regions and unregistered),
    ]


class _Holder:
    """An op whose regions are being filled. It is made last, when its results are known."""

    def __init__(self, kind: str, draw: Stream, shape: Shape, outside: Cursor) -> None:
        self.kind, self.shape, self.outside = kind, shape, outside
        self.draw = draw["close"]
        self.operands: list[Value] = []
        if kind == "func":
            self.argument_types = draw_types(draw, shape, (0, 1, 1, 2, 2, 3))
        else:
            self.operands = outside.read(draw, draw.pick((0, 1, 1, 2)))
            self.argument_types = types_of(self.operands)
        self.flows: list[Flow] = []
        self._start_region(draw["region"])

    @property
    def flow(self) -> Flow:
        return self.flows[-1]

    def _start_region(self, draw: Stream) -> None:
        entry = Cursor(Block(self.argument_types))
        if self.kind != "func":
            entry.slots = [*self.outside.slots]
        entry.write(draw.below(SLOTS), entry.block.arguments)
        self.flows.append(Flow(Region(), entry, self.shape, draw["end"]))

    def start_another_region(self, draw: Stream) -> bool:
        if another := len(self.flows) == 1 and draw.chance(20):
            self._start_region(draw["region"])
        return another

    def close(self) -> None:
        draw = self.draw
        prefix, slot = draw.pick(self.shape.dialects), draw.below(SLOTS)
        name = "unreg.holder" if self.kind == "unregistered" else f"{prefix}.{self.kind}"
        attributes = tag(draw.below(TAGS))
        types = types_of(self.flow.cursor.read(draw, draw.pick((0, 1, 1, 1, 2))))
        op = Operation(name, self.operands, types * (self.kind != "func"), attributes=attributes)
        if self.kind == "func" and self.shape.properties:
            op.properties["function_type"] = function_type(self.argument_types)
        for flow in self.flows:
            if self.kind != "graph":
                flow.terminate(types)
            elif draw.chance(80) and self.shape.cycles:
                add_cycle(draw, flow.cursor.block)
            flow.region.parent = op
            op.regions.append(flow.region)
        if draw.chance(4):
            op.regions.append(Region(op))
        self.outside.block.insert(op)
        self.outside.write(slot, op.results)
