"""Plants a scene that looks like a fault, and is valid."""

from __future__ import annotations

from collections.abc import Callable

from refmodel import dialect
from refmodel.ir.core import Block, InsertPoint, Operation, Region
from strategies.choices import Row
from strategies.faults import early_use, own_use, two_symbols
from strategies.stage import OPEN, UNORDERED, Stage, give, give_ids, some_stage


def open_capture(stage: Stage) -> None:
    value = stage.define()
    stage.inside(stage.row.pick(OPEN)).use(value)


def operand_of_isolated_op(stage: Stage) -> None:
    inner = stage.region_of(stage.op("func", [stage.define()]))
    inner.use(inner.define())


def cycle_in_graph_region(stage: Stage) -> None:
    scene = stage.row.pick((early_use, own_use))
    scene(stage.inside(stage.row.pick((*UNORDERED, dialect.MODULE))))


def disorder_in_unreachable_block(stage: Stage) -> None:
    _, dead, other = stage.control_flow(3)
    user = dead.use_here()
    give(user, stage.row.pick((dead, other, dead.inside("scope"))).result())


def definition_later_in_text(stage: Stage) -> None:
    entry, second, first = stage.control_flow(3)
    entry.go_to(first)
    first.go_to(second)
    second.use(first.result())


def use_after_dead_predecessor(stage: Stage) -> None:
    entry, arm, dead, join = stage.control_flow(4)
    for source, target in ((entry, arm), (arm, join), (dead, join)):
        source.go_to(target)
    join.use(arm.result())


def use_in_loop(stage: Stage) -> None:
    entry, header, body, leave = stage.control_flow(4)
    entry.go_to(header)
    header.go_to(body, leave)
    body.go_to(stage.row.pick((header, body, leave)))
    stage.row.pick((body, leave)).use(header.result())


def unregistered_terminator(stage: Stage) -> None:
    stage.control_flow(stage.row.pick((1, 2)))[-1].end_with("unreg.op")


def no_terminator_needed(stage: Stage) -> None:
    holder = stage.op(stage.row.pick(UNORDERED))
    holder.regions.append(Region(holder))
    holder.regions[0].insert(block := Block())
    if stage.row.chance(50):
        Stage(stage.row, InsertPoint(block)).op()


def distinct_symbols(stage: Stage) -> None:
    two_symbols(stage, "fg")


NEAR_MISSES: tuple[Callable[[Stage], None], ...] = (
    open_capture,
    operand_of_isolated_op,
    cycle_in_graph_region,
    disorder_in_unreachable_block,
    definition_later_in_text,
    use_after_dead_predecessor,
    use_in_loop,
    unregistered_terminator,
    no_terminator_needed,
    distinct_symbols,
)


def plant_near_miss(row: Row, module: Operation) -> None:
    """The module stays valid."""
    row.pick(NEAR_MISSES)(some_stage(row, module))
    give_ids(module)
