"""Plants one fault in valid IR.

Each function builds a few ops that have the fault, and returns the op to blame. None of them asks
the model's verifier, so they can serve to test it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from refmodel import dialect
from refmodel.capabilities import ALL, Capabilities, optional
from refmodel.dialect.builtin import function_type
from refmodel.ir.core import Operation
from refmodel.ir.traits import CAST, FUNC, MODULE, segments_attribute
from strategies.choices import Stream
from strategies.op_builder import OPEN, ORDERED, UNORDERED, UNREGISTERED, OpBuilder, give, plant

# Isolation.


def _isolated(here: OpBuilder) -> OpBuilder:
    """Within a new isolated op, perhaps in a second one or in an unreachable block."""
    if here.draw.chance(25):
        here = here.inside(here.draw.pick(("func", "scope")))
    inner = here.inside("func")
    return inner.next_block() if here.draw.chance(30) else inner


def capture(here: OpBuilder) -> Operation:
    if here.draw.chance(40):
        here = here.inside(here.draw.pick((*ORDERED, *UNORDERED)))
    value = here.define()
    return _isolated(here).use(value)


def capture_from_sibling_region(here: OpBuilder) -> Operation:
    """If the user is in an unreachable block, only the check of isolation can catch this."""
    func = here.op("func")
    first, second = here.region_of(func), here.region_of(func)
    return (first.next_block() if here.draw.chance(60) else first).use(second.define())


def capture_own_result(here: OpBuilder) -> Operation:
    func = here.inside("graph").op("func", types=["i32"])
    return here.region_of(func).use(func.results[0])


def capture_by_terminator(here: OpBuilder) -> Operation:
    value = here.define()
    return _isolated(here).end_with("yield", operands=[value])


# Dominance.


def early_use(here: OpBuilder) -> Operation:
    return give(here.use(), here.result())


def own_use(here: OpBuilder) -> Operation:
    op = here.op(here.draw.pick(OPEN), types=["i32"])
    return give(here.region_of(op).use() if here.draw.chance(50) else op, op.results[0])


def use_before_definition(here: OpBuilder) -> Operation:
    entry, *others = here.control_flow(here.draw.pick((1, 1, 2)))
    if others:
        entry.go_to(*others)
    return early_use(here.draw.pick([entry, *others]))


def use_of_own_result(here: OpBuilder) -> Operation:
    return own_use(here.control_flow(1)[0])


def use_after_one_arm(here: OpBuilder) -> Operation:
    entry, arm, join = here.control_flow(3)
    value = arm.result()
    entry.go_to(*here.draw.pick(((arm, join), (join, arm))))
    arm.go_to(join)
    return join.use(value)


def use_across_back_edge(here: OpBuilder) -> Operation:
    entry, header, latch = here.control_flow(3)
    entry.go_to(header)
    header.go_to(latch)
    latch.go_to(header)
    return header.use(latch.result())


def use_in_loop_with_two_entries(here: OpBuilder) -> Operation:
    entry, before, header, latch = here.control_flow(4)
    entry.go_to(*here.draw.pick(((before, latch), (latch, before))))
    for source, target in ((before, header), (header, latch), (latch, header)):
        source.go_to(target)
    return header.use(before.result())


def use_from_unreachable_block(here: OpBuilder) -> Operation:
    entry, dead, live = here.control_flow(3)
    entry.go_to(live)
    dead.go_to(live)
    return live.use(dead.define())


def use_from_inner_region(here: OpBuilder) -> Operation:
    outer = here.inside(here.draw.pick((*ORDERED, *UNORDERED)))
    return give(outer.use(), outer.inside(here.draw.pick(OPEN)).define())


def use_from_sibling_region(here: OpBuilder) -> Operation:
    op = here.op(here.draw.pick(OPEN))
    first, second = here.region_of(op), here.region_of(op)
    return first.use(second.define())


def fault_below_unreachable_block(here: OpBuilder) -> Operation:
    return use_before_definition(here.control_flow(2)[1])


# Structure.


def missing_terminator(here: OpBuilder) -> Operation:
    return here.control_flow(here.draw.pick((1, 2)))[-1].end_with(here.draw.pick(("op", "pure")))


def empty_block(here: OpBuilder) -> Operation:
    block = here.control_flow(here.draw.pick((1, 2)))[-1].at.block
    assert block.last is not None and block.parent is not None
    block.last.erase()
    return block.parent


def early_terminator(here: OpBuilder) -> Operation:
    return here.inside(here.draw.pick((*ORDERED, UNREGISTERED))).op("yield")


def early_branch(here: OpBuilder) -> Operation:
    entry, other = here.control_flow(2)
    return entry.op(here.draw.pick(("br", "unreg.jump")), successors=[other.at.block])


def branch_to_entry(here: OpBuilder) -> Operation:
    blocks = here.control_flow(here.draw.pick((1, 2)))
    owner = blocks[-1].go_to(blocks[0]).parent
    assert owner is not None
    return owner


def wrong_branch_operands(here: OpBuilder) -> Operation:
    entry, target, other = here.control_flow(3)
    passed, taken = here.draw.pick(((0, ["i32"]), (1, []), (1, ["i64"]), (2, ["i32", "f32"])))
    for type in taken:
        target.at.block.add_argument(type)
    operands = [entry.result()] * passed
    if here.draw.chance(50):
        return entry.end_with("cond_br", other, target, operands=operands)
    return entry.end_with("br", target, operands=operands)


def wrong_segments(here: OpBuilder) -> Operation:
    entry, other = here.control_flow(2)
    branch = entry.end_with("cond_br", other, other)
    branch.attributes = here.draw.pick(({}, segments_attribute([1, 0, 0])))
    return branch


def wrong_successor_count(here: OpBuilder) -> Operation:
    entry, other = here.control_flow(2)
    kind, successors = here.draw.pick((("br", 0), ("br", 2), ("cond_br", 1), ("yield", 1)))
    return entry.end_with(kind, *[other] * successors)


def graph_of_two_blocks(here: OpBuilder) -> Operation:
    graph = here.op("graph")
    first = here.region_of(graph)
    first.op("jump", successors=[first.next_block().at.block] * here.draw.below(2))
    return graph


def wrong_shape(here: OpBuilder) -> Operation:
    """An op with too many or too few operands, results or regions, or without its value."""
    kind, operands, results = here.draw.pick(_WRONG_COUNTS)
    op = here.op(kind, [here.result()] * operands, ["i32"] * results)
    if kind == "op":
        here.region_of(op)
    elif kind == CAST:
        op.attributes["own"] = "unit"
    return op


_WRONG_COUNTS = (("add", 1, 1), ("add", 2, 2), ("const", 0, 1), ("op", 0, 0), (CAST, 1, 0))


def wrong_function_type(here: OpBuilder) -> Operation:
    func = here.op("func")
    declared, taken = here.draw.pick(((["i32"], []), ([], ["i32"]), (["i32"], ["i64"])))
    func.properties["function_type"] = function_type(declared)
    entry = here.region_of(func).at.block
    for type in taken:
        entry.add_argument(type)
    return func


def two_symbols(here: OpBuilder, names: str) -> Operation:
    table = here.inside(MODULE)
    for name in names:
        func = table.op(FUNC)
        func.properties |= {"sym_name": f'"{name}"', "function_type": function_type([])}
        table.region_of(func)
    return func


Fault = Callable[[OpBuilder], Operation]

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
        partial(two_symbols, names="ff"),
    ),
}


def plant_fault(draw: Stream, module: Operation, kind: str, able: Capabilities = ALL) -> Operation:
    """Add one fault of a kind in `FAULTS` to a valid module, and return the op to blame."""
    return plant(draw, module, FAULTS[kind], able)


def rewire(draw: Stream, module: Operation, able: Capabilities) -> None:
    """Give an op any operand that the text form can name, whether or not that is valid."""
    ops = module.walk()
    users = [op for op in ops if dialect.kind_of(op.name) in ("op", "pure", "yield", *ORDERED)]
    if not users:
        return
    user = draw.pick(users)
    # Closed regions are out of sight, but any name may be used before its definition.
    around = [op.region for op in user.ancestors()]
    later = set(ops[ops.index(user) + len(user.walk()) :])
    definers = [op for op in ops if op.block and (op in later or op.region in around)]
    if optional.GRAPH_REGIONS not in able:  # A module's body would allow an early use.
        definers = [op for op in definers if op.parent and op.parent.name != MODULE]
    values = [value for op in definers if op.block for value in (*op.results, *op.block.arguments)]
    if values:
        give(user, draw.pick(values))
