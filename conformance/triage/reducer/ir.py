"""The passes that make a case's IR smaller."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

from msgspec import UNSET
from msgspec.structs import replace

from conformance.triage.reducer import surgery
from conformance.triage.reducer.cuts import Cuts, Pass
from refmodel import dialect
from refmodel.case import Case, RegionRef
from refmodel.ir.core import Block, Operation, Value
from refmodel.ir.parser import parse
from refmodel.ir.printer import print_op
from refmodel.ir.traits import CAST, traits

Edit = Callable[[], object]
Edits = Callable[[Operation], Iterator[Edit]]

PLAINEST_TYPE = "i32"
STAND_INS = 4
"""How many other values are tried in place of an op's results."""


def _pass(edits: Edits, combine: bool) -> Pass:
    def cuts(case: Case) -> Cuts:
        def make(chosen: slice) -> Case:
            module = parse(case.ir)
            for edit in reversed(list(edits(module))[chosen]):
                edit()
            return with_ir(case, module)

        return Cuts(len(list(edits(parse(case.ir)))), make, combine)

    return cuts


together = partial(_pass, combine=True)
singly = partial(_pass, combine=False)


def with_ir(case: Case, module: Operation) -> Case:
    """The case with this IR, and a config that names no op or region that is gone."""
    ops = {op.id: op for op in module.walk()}

    def surviving(ref: RegionRef | None) -> RegionRef | None:
        return ref if ref and ref.op in ops and ref.region < len(ops[ref.op].regions) else None

    greedy = replace(
        case.greedy,
        ops=case.greedy.ops and tuple(id for id in case.greedy.ops if id in ops),
        region=surviving(case.greedy.region),
        scope=surviving(case.greedy.scope),
    )
    roots = tuple(id for id in case.conversion.ops or () if id in ops)
    conversion = replace(case.conversion, ops=roots or UNSET)
    return replace(case, ir=print_op(module, ids=True), greedy=greedy, conversion=conversion)


def _inner(module: Operation) -> list[Operation]:
    return module.walk()[1:]


def _blocks(module: Operation) -> list[Block]:
    return [block for op in _inner(module) for block in surgery.blocks_of(op)]


def _values(module: Operation) -> list[Value]:
    return [value for op in module.walk() for value in surgery.defined_by(op)]


def _ends_block(op: Operation) -> bool:
    return op.next is None and (traits(op).terminator or bool(op.successors))


@together
def erase_ops(module: Operation) -> Iterator[Edit]:
    return (partial(surgery.erase_op, op) for op in _inner(module) if not _ends_block(op))


@singly
def erase_terminators(module: Operation) -> Iterator[Edit]:
    return (partial(surgery.erase_op, op) for op in _inner(module) if _ends_block(op))


@singly
def erase_blocks(module: Operation) -> Iterator[Edit]:
    return (partial(surgery.erase_block, block) for block in _blocks(module))


@singly
def hoist_contents(module: Operation) -> Iterator[Edit]:
    for op in reversed(_inner(module)):
        if op.children():
            yield partial(surgery.hoist_contents, op, keep=True)
            yield partial(surgery.hoist_contents, op, keep=False)


@singly
def merge_blocks(module: Operation) -> Iterator[Edit]:
    """Merge a block into a predecessor, or into the entry block."""
    for block in _blocks(module):
        assert block.region is not None
        for into in [block.region.blocks[0], *(branch.block for branch in block.users())]:
            if into is not None and into is not block:
                yield partial(surgery.merge_into, block, into)


@singly
def drop_successors(module: Operation) -> Iterator[Edit]:
    for op in _inner(module):
        yield from (partial(surgery.drop_successor, op, i) for i in range(len(op.successors)))


@singly
def drop_regions(module: Operation) -> Iterator[Edit]:
    for op in _inner(module):
        yield from (partial(surgery.drop_region, op, region) for region in op.regions)


@singly
def bypass_ops(module: Operation) -> Iterator[Edit]:
    """Erase an op whose users need some value, and give them another: at best, an operand."""

    def bypass(op: Operation, stand_in: Value) -> None:
        for result in op.results:
            result.replace_all_uses_with(stand_in)
        surgery.erase_op(op)

    values = _values(module)
    for op in _inner(module):
        if types := {result.type for result in op.results if result.uses}:
            alike_first = sorted(values, key=lambda value: value.type not in types)
            others = [v for v in dict.fromkeys(op.operands + alike_first) if v.owner is not op]
            yield from (partial(bypass, op, value) for value in reversed(others[:STAND_INS]))


@together
def drop_operands(module: Operation) -> Iterator[Edit]:
    def drop(op: Operation, index: int) -> None:
        if index < len(op.operands):
            surgery.drop_operand(op, index)

    for op in _inner(module):
        yield from (partial(drop, op, index) for index in range(len(op.operands)))


@singly
def shrink_twins(module: Operation) -> Iterator[Edit]:
    """Remove an op or an operand from two similar blocks at once, so that they still merge."""

    def in_both(edit: Callable[..., object], ops: tuple[Operation, ...], *rest: int) -> None:
        for op in ops:
            edit(op, *rest)

    for region in (region for op in _inner(module) for region in op.regions):
        for first, second in combinations(region.blocks, 2):
            if [op.name for op in first.ops()] == [op.name for op in second.ops()]:
                for ops in list(zip(first.ops(), second.ops(), strict=True))[:-1]:
                    for index in range(min(len(op.operands) for op in ops)):
                        yield partial(in_both, surgery.drop_operand, ops, index)
                    yield partial(in_both, surgery.erase_op, ops)


@together
def drop_values(module: Operation) -> Iterator[Edit]:
    for value in _values(module):
        if value.defining_op is None:
            yield partial(surgery.drop_argument, value)
        elif traits(value.defining_op).results is None:
            yield partial(surgery.drop_result, value)


@together
def drop_attributes(module: Operation) -> Iterator[Edit]:
    for op in module.walk():
        for entries in (op.attributes, op.properties):
            # A cast without attributes would pass for one of the driver's.
            names = list(entries)[1:] if op.name == CAST else list(entries)
            yield from (partial(entries.pop, name) for name in names)


@singly
def plainer_ops(module: Operation) -> Iterator[Edit]:
    """Turn an op into an `op`, which has side effects and so needs no user to keep it alive."""

    def make_plain(op: Operation) -> None:
        op.name = f"{dialect.dialect_of(op.name) if dialect.kind_of(op.name) else 'hi'}.op"
        op.properties.clear()

    for op in _inner(module):
        if not op.regions and not _ends_block(op) and dialect.kind_of(op.name) != "op":
            yield partial(make_plain, op)


@together
def plainer_types(module: Operation) -> Iterator[Edit]:
    def retype(value: Value) -> None:
        value.type = PLAINEST_TYPE
        if isinstance(value.owner, Block):
            surgery.sync_function_type(value.owner)

    return (partial(retype, value) for value in _values(module) if value.type != PLAINEST_TYPE)
