"""Each row adds an op, opens or closes a region, or starts a block."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from refmodel import dialect
from refmodel.ir.core import Block, Operation, Region, Value, types_of
from strategies.choices import Row
from strategies.programs.flow import Flow
from strategies.programs.ops import SLOTS, TAGS, Cursor, Shape, add_cycle, add_op, draw_types, tag

MAX_NESTING = 4
ACTIONS = ("op",) * 20 + ("open",) * 4 + ("close",) * 4 + ("block",) * 3 + ("twins",)


def build_program(header: Row, rows: Sequence[bytes], shape: Shape) -> Operation:
    """A valid module, in which each op and block argument has an id."""
    module = Operation(dialect.MODULE, regions=1)
    top = Flow(module.regions[0], Cursor(Block()), shape, b"")
    holders: list[_Holder] = []
    if not shape.top_level:
        data = bytes(header.below(256) for _ in range(16))
        holders.append(_Holder("func", data, shape, top.cursor))
    outermost = len(holders)
    for data in rows:
        action, rest = Row(data).pick(ACTIONS), data[1:]
        flow = holders[-1].flow if holders else top
        has_blocks = shape.blocks and bool(holders) and holders[-1].kind != "graph"
        if action == "open" and len(holders) < MAX_NESTING and (kinds := _holder_kinds(shape)):
            holders.append(_Holder(Row(rest).pick(kinds), rest[1:], shape, flow.cursor))
        elif action == "close" and len(holders) > outermost:
            if not holders[-1].start_another_region(rest):
                holders.pop().close()
        elif action == "block" and has_blocks:
            flow.add_block(rest)
        elif action == "twins" and has_blocks and shape.twins:
            flow.add_twins(rest)
        else:
            add_op(Row(rest), shape, flow.cursor)
    while holders:
        holders.pop().close()
    _assign_ids(module)
    return module


def _holder_kinds(shape: Shape) -> list[str]:
    return [
        *["scope"] * 3 * shape.regions,
        *["func"] * (shape.isolated + 2 * shape.top_level),
        *["graph"] * 2 * shape.graphs,
        *["unregistered"] * 2 * (shape.regions and "unregistered" in shape.kinds),
    ]


class _Holder:
    """An op whose regions are being filled. It is made last, when its results are known."""

    def __init__(self, kind: str, data: bytes, shape: Shape, outside: Cursor) -> None:
        self.kind, self.shape, self.outside = kind, shape, outside
        self.row = row = Row(data)
        self.operands: list[Value] = []
        if kind == "func":
            self.argument_types = draw_types(row, shape, (0, 1, 1, 2, 2, 3))
        else:
            self.operands = outside.read(row, row.pick((0, 1, 1, 2)))
            self.argument_types = types_of(self.operands)
        self.flows: list[Flow] = []
        self._start_region(data[::-1])

    @property
    def flow(self) -> Flow:
        return self.flows[-1]

    def _start_region(self, data: bytes) -> None:
        entry = Cursor(Block(self.argument_types))
        if self.kind != "func":
            entry.slots = [*self.outside.slots]
        entry.write(Row(data).below(SLOTS), entry.block.arguments)
        self.flows.append(Flow(Region(), entry, self.shape, data[1:]))

    def start_another_region(self, data: bytes) -> bool:
        if another := len(self.flows) == 1 and Row(data).chance(20):
            self._start_region(data[1:])
        return another

    def close(self) -> None:
        row = self.row
        prefix, slot = row.pick(self.shape.dialects), row.below(SLOTS)
        name = "unreg.holder" if self.kind == "unregistered" else f"{prefix}.{self.kind}"
        attributes = tag(row.below(TAGS))
        types = types_of(self.flow.cursor.read(row, row.pick((0, 1, 1, 1, 2))))
        op = Operation(name, self.operands, types * (self.kind != "func"), attributes=attributes)
        if self.kind == "func":
            op.properties["function_type"] = dialect.function_type(self.argument_types)
        for flow in self.flows:
            if self.kind != "graph":
                flow.terminate(types)
            elif row.chance(80) and self.shape.cycles:
                add_cycle(row, flow.cursor.block)
            flow.region.parent = op
            op.regions.append(flow.region)
        if row.chance(4):
            op.regions.append(Region(op))
        self.outside.block.insert(op)
        self.outside.write(slot, op.results)


def _assign_ids(module: Operation) -> None:
    numbers = count(1)
    for number, op in enumerate(module.walk()):
        op.id = str(number) if number else "m"
        for block in (block for region in op.regions for block in region.blocks):
            for argument in block.arguments:
                argument.id = f"a{next(numbers)}"
