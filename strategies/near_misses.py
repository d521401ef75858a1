"""Each function builds a few ops that look like a fault, but are valid."""

from __future__ import annotations

from collections.abc import Callable

from refmodel.ir.core import Block, InsertPoint, Region
from refmodel.ir.traits import MODULE
from strategies.faults import early_use, own_use, two_symbols
from strategies.op_builder import OPEN, UNORDERED, OpBuilder, give


def open_capture(here: OpBuilder) -> None:
    value = here.define()
    here.inside(here.draw.pick(OPEN)).use(value)


def operand_of_isolated_op(here: OpBuilder) -> None:
    inner = here.region_of(here.op("func", [here.define()]))
    inner.use(inner.define())


def cycle_in_graph_region(here: OpBuilder) -> None:
    scene = here.draw.pick((early_use, own_use))
    scene(here.inside(here.draw.pick((*UNORDERED, MODULE))))


def disorder_in_unreachable_block(here: OpBuilder) -> None:
    _, dead, other = here.control_flow(3)
    user = dead.use_here()
    give(user, here.draw.pick((dead, other, dead.inside("scope"))).result())


def definition_later_in_text(here: OpBuilder) -> None:
    entry, second, first = here.control_flow(3)
    entry.go_to(first)
    first.go_to(second)
    second.use(first.result())


def use_after_dead_predecessor(here: OpBuilder) -> None:
    entry, arm, dead, join = here.control_flow(4)
    for source, target in ((entry, arm), (arm, join), (dead, join)):
        source.go_to(target)
    join.use(arm.result())


def use_in_loop(here: OpBuilder) -> None:
    entry, header, body, leave = here.control_flow(4)
    entry.go_to(header)
    header.go_to(body, leave)
    body.go_to(here.draw.pick((header, body, leave)))
    here.draw.pick((body, leave)).use(header.result())


def unregistered_terminator(here: OpBuilder) -> None:
    here.control_flow(here.draw.pick((1, 2)))[-1].end_with("unreg.op")


def no_terminator_needed(here: OpBuilder) -> None:
    holder = here.op(here.draw.pick(UNORDERED))
    holder.regions.append(Region(holder))
    holder.regions[0].insert(block := Block())
    if here.draw.chance(50):
        OpBuilder(here.draw, InsertPoint(block)).op()


NEAR_MISSES: tuple[Callable[[OpBuilder], object], ...] = (
    open_capture,
    operand_of_isolated_op,
    cycle_in_graph_region,
    disorder_in_unreachable_block,
    definition_later_in_text,
    use_after_dead_predecessor,
    use_in_loop,
    unregistered_terminator,
    no_terminator_needed,
    lambda here: two_symbols(here, "fg"),
)
