"""Plants one fault in valid IR.

Each is a short scene, built at some place in the program, which returns the op to blame. None asks
the verifier, so they can test it.
"""

from __future__ import annotations

from collections.abc import Callable

from refmodel import dialect
from refmodel.ir.core import Operation
from strategies.choices import Row
from strategies.stage import (
    OPEN,
    ORDERED,
    UNORDERED,
    UNREGISTERED,
    Stage,
    give,
    give_ids,
    some_stage,
)

# Isolation.


def _isolated(stage: Stage) -> Stage:
    """Within a new isolated op, perhaps in a second one or in an unreachable block."""
    if stage.row.chance(25):
        stage = stage.inside(stage.row.pick(("func", "scope")))
    inner = stage.inside("func")
    return inner.next_block() if stage.row.chance(30) else inner


def capture(stage: Stage) -> Operation:
    if stage.row.chance(40):
        stage = stage.inside(stage.row.pick((*ORDERED, *UNORDERED)))
    value = stage.define()
    return _isolated(stage).use(value)


def capture_from_sibling_region(stage: Stage) -> Operation:
    """In an unreachable block, dominance does not catch it."""
    func = stage.op("func")
    first, second = stage.region_of(func), stage.region_of(func)
    return (first.next_block() if stage.row.chance(60) else first).use(second.define())


def capture_own_result(stage: Stage) -> Operation:
    func = stage.inside("graph").op("func", types=["i32"])
    return stage.region_of(func).use(func.results[0])


def capture_by_terminator(stage: Stage) -> Operation:
    value = stage.define()
    return _isolated(stage).end_with("yield", operands=[value])


# Dominance.


def early_use(stage: Stage) -> Operation:
    return give(stage.use(), stage.result())


def own_use(stage: Stage) -> Operation:
    op = stage.op(stage.row.pick(OPEN), types=["i32"])
    return give(stage.region_of(op).use() if stage.row.chance(50) else op, op.results[0])


def use_before_definition(stage: Stage) -> Operation:
    entry, *others = stage.control_flow(stage.row.pick((1, 1, 2)))
    if others:
        entry.go_to(*others)
    return early_use(stage.row.pick([entry, *others]))


def use_of_own_result(stage: Stage) -> Operation:
    return own_use(stage.control_flow(1)[0])


def use_after_one_arm(stage: Stage) -> Operation:
    entry, arm, join = stage.control_flow(3)
    value = arm.result()
    entry.go_to(*stage.row.pick(((arm, join), (join, arm))))
    arm.go_to(join)
    return join.use(value)


def use_across_back_edge(stage: Stage) -> Operation:
    entry, header, latch = stage.control_flow(3)
    entry.go_to(header)
    header.go_to(latch)
    latch.go_to(header)
    return header.use(latch.result())


def use_in_loop_with_two_entries(stage: Stage) -> Operation:
    entry, before, header, latch = stage.control_flow(4)
    entry.go_to(*stage.row.pick(((before, latch), (latch, before))))
    for source, target in ((before, header), (header, latch), (latch, header)):
        source.go_to(target)
    return header.use(before.result())


def use_from_unreachable_block(stage: Stage) -> Operation:
    entry, dead, live = stage.control_flow(3)
    entry.go_to(live)
    dead.go_to(live)
    return live.use(dead.define())


def use_from_inner_region(stage: Stage) -> Operation:
    outer = stage.inside(stage.row.pick((*ORDERED, *UNORDERED)))
    return give(outer.use(), outer.inside(stage.row.pick(OPEN)).define())


def use_from_sibling_region(stage: Stage) -> Operation:
    op = stage.op(stage.row.pick(OPEN))
    first, second = stage.region_of(op), stage.region_of(op)
    return first.use(second.define())


def fault_below_unreachable_block(stage: Stage) -> Operation:
    return use_before_definition(stage.control_flow(2)[1])


# Structure.


def missing_terminator(stage: Stage) -> Operation:
    return stage.control_flow(stage.row.pick((1, 2)))[-1].end_with(stage.row.pick(("op", "pure")))


def empty_block(stage: Stage) -> Operation:
    block = stage.control_flow(stage.row.pick((1, 2)))[-1].at.block
    assert block.last is not None and block.parent is not None
    block.last.erase()
    return block.parent


def early_terminator(stage: Stage) -> Operation:
    return stage.inside(stage.row.pick((*ORDERED, UNREGISTERED))).op("yield")


def early_branch(stage: Stage) -> Operation:
    entry, other = stage.control_flow(2)
    return entry.op(stage.row.pick(("br", "unreg.jump")), successors=[other.at.block])


def branch_to_entry(stage: Stage) -> Operation:
    blocks = stage.control_flow(stage.row.pick((1, 2)))
    owner = blocks[-1].go_to(blocks[0]).parent
    assert owner is not None
    return owner


def wrong_branch_operands(stage: Stage) -> Operation:
    entry, target, other = stage.control_flow(3)
    passed, taken = stage.row.pick(((0, ["i32"]), (1, []), (1, ["i64"]), (2, ["i32", "f32"])))
    for type in taken:
        target.at.block.add_argument(type)
    operands = [entry.result()] * passed
    if stage.row.chance(50):
        return entry.end_with("cond_br", other, target, operands=operands)
    return entry.end_with("br", target, operands=operands)


def wrong_segments(stage: Stage) -> Operation:
    entry, other = stage.control_flow(2)
    branch = entry.end_with("cond_br", other, other)
    branch.attributes = stage.row.pick(({}, dialect.segments_attribute([1, 0, 0])))
    return branch


def wrong_successor_count(stage: Stage) -> Operation:
    entry, other = stage.control_flow(2)
    kind, successors = stage.row.pick((("br", 0), ("br", 2), ("cond_br", 1), ("yield", 1)))
    return entry.end_with(kind, *[other] * successors)


def graph_of_two_blocks(stage: Stage) -> Operation:
    graph = stage.op("graph")
    first = stage.region_of(graph)
    first.op("jump", successors=[first.next_block().at.block] * stage.row.below(2))
    return graph


def wrong_shape(stage: Stage) -> Operation:
    """An op with too many or too few operands, results or regions, or without its value."""
    kind, operands, results = stage.row.pick(_WRONG_COUNTS)
    op = stage.op(kind, [stage.result()] * operands, ["i32"] * results)
    if kind == "op":
        stage.region_of(op)
    elif kind == dialect.CAST:
        op.attributes["own"] = "unit"
    return op


_WRONG_COUNTS = (("add", 1, 1), ("add", 2, 2), ("const", 0, 1), ("op", 0, 0), (dialect.CAST, 1, 0))


def wrong_function_type(stage: Stage) -> Operation:
    func = stage.op("func")
    declared, taken = stage.row.pick(((["i32"], []), ([], ["i32"]), (["i32"], ["i64"])))
    func.properties["function_type"] = dialect.function_type(declared)
    entry = stage.region_of(func).at.block
    for type in taken:
        entry.add_argument(type)
    return func


def two_symbols(stage: Stage, names: str) -> Operation:
    table = stage.inside(dialect.MODULE)
    for name in names:
        func = table.op(dialect.FUNC)
        func.properties |= {"sym_name": f'"{name}"', "function_type": dialect.function_type([])}
        table.region_of(func)
    return func


def symbol_defined_twice(stage: Stage) -> Operation:
    return two_symbols(stage, "ff")


Fault = Callable[[Stage], Operation]

FAULTS: dict[str, tuple[Fault, ...]] = {
    "isolation": (
        capture,
        capture,
        capture,
        capture_from_sibling_region,
        capture_own_result,
        capture_by_terminator,
    ),
    "dominance": (
        use_before_definition,
        use_of_own_result,
        use_after_one_arm,
        use_across_back_edge,
        use_in_loop_with_two_entries,
        use_from_unreachable_block,
        use_from_inner_region,
        use_from_sibling_region,
        fault_below_unreachable_block,
    ),
    "structure": (
        missing_terminator,
        empty_block,
        early_terminator,
        early_branch,
        branch_to_entry,
        wrong_branch_operands,
        wrong_segments,
        wrong_successor_count,
        graph_of_two_blocks,
        wrong_shape,
        wrong_function_type,
        symbol_defined_twice,
    ),
}


def plant_fault(row: Row, module: Operation, kind: str) -> Operation:
    """Add one fault of a kind in `FAULTS` to a valid module, and return the op to blame."""
    faulty = row.pick(FAULTS[kind])(some_stage(row, module))
    give_ids(module)
    return faulty


def rewire(row: Row, module: Operation) -> None:
    """Give an op any operand that text can name. Only a verifier can tell what comes of it."""
    ops = module.walk()
    users = [op for op in ops if dialect.kind_of(op.name) in ("op", "pure", "yield", *ORDERED)]
    if not users:
        return
    user = row.pick(users)
    # Closed regions are out of sight, but any name may be used before its definition.
    around = [op.region for op in user.ancestors()]
    later = set(ops[ops.index(user) + len(user.walk()) :])
    definers = [op for op in ops if op.block and (op in later or op.region in around)]
    values = [value for op in definers if op.block for value in (*op.results, *op.block.arguments)]
    if values:
        give(user, row.pick(values))
