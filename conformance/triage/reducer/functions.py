"""Shrinks IR that has real ops, such as a `func.func`, and keeps those ops valid."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from conformance.triage.reducer import surgery
from conformance.triage.reducer.ir import Edit, singly
from refmodel.case import Case
from refmodel.dialect.builtin import function_type, signature
from refmodel.ir.core import Block, Operation, Value, types_of
from refmodel.ir.parser import parse
from refmodel.ir.traits import FUNC, traits

RETURN = "func.return"


def shapes(case: Case) -> Iterator[str]:
    """What the rules of an unregistered op may depend on, and how the blocks of ops end."""
    ops = parse(case.ir).walk()
    callees = {op.properties.get("sym_name", "").strip('"'): op for op in ops if op.name == FUNC}
    for op in ops[1:]:
        blocks = [block for region in op.regions for block in region.blocks]
        ends = (each[-1].name if (each := block.ops()) else None for block in blocks)
        yield from (f"{op.name} {end}" for end in ends if (op.name, end) != (FUNC, RETURN))
        if op.name == RETURN and op.parent and op.parent.name == FUNC:
            yield from [op.id] * (types_of(op.operands) != list(signature(op.parent)[1]))
        elif not traits(op).registered:
            callee = callees.get(op.properties.get("callee", "")[1:])
            entered = [*op.successors, *(block for each in op.regions for block in each.blocks[:1])]
            groups = op.operands, op.results, *(block.arguments for block in entered)
            yield f"{op.name} {[*map(types_of, groups)]} {callee and signature(callee)}"


def _in_functions(module: Operation) -> Iterator[tuple[Operation, Operation]]:
    for function in (op for op in module.children() if op.name == FUNC):
        yield from ((function, op) for op in function.walk()[1:])


@singly
def isolate_ops(module: Operation) -> Iterator[Edit]:
    """Make one op all of its function's body. What it uses from elsewhere becomes an argument."""
    for function, op in _in_functions(module):
        can_stand_alone = op.next or (op.parent is function and op.successors) or op.name == RETURN
        if can_stand_alone and len(function.children()) > 2 + len(op.successors):
            yield partial(_isolate, function, op)


def _isolate(function: Operation, op: Operation) -> None:
    region, entry, inside = function.regions[0], Block(), op.walk()
    own = {value for each in inside for value in surgery.defined_by(each)}
    arguments: dict[Value, Value] = {}
    for user in inside:
        for index, value in enumerate(user.operands):
            if value not in own:
                if value not in arguments:
                    arguments[value] = entry.add_argument(value.type, f"{op.id}a{len(arguments)}")
                user.set_operand(index, arguments[value])
    op.detach()
    entry.insert(op)
    successors = list(dict.fromkeys(op.successors))
    for block in list(region.blocks):
        for each in block.ops():
            each.erase()
        block.detach()
    for number, block in enumerate([entry, *successors]):
        region.insert(block)
        if op.name != RETURN and (number or not successors):
            block.insert(Operation(RETURN, id=f"{op.id}r{number}"))
    _retype(function, types_of(op.operands) if op.name == RETURN else [])


@singly
def results_to_arguments(module: Operation) -> Iterator[Edit]:
    """Erase an op whose results are used, and have the function take those as arguments."""

    def erase(function: Operation, op: Operation) -> None:
        entry = function.regions[0].blocks[0]
        for result in op.results:
            result.replace_all_uses_with(entry.add_argument(result.type, f"{op.id}v{result.index}"))
        surgery.erase_op(op)
        _retype(function, list(signature(function)[1]))

    for function, op in _in_functions(module):
        if any(result.uses for result in op.results):
            yield partial(erase, function, op)


@singly
def return_nothing(module: Operation) -> Iterator[Edit]:
    def empty_returns(function: Operation) -> None:
        for op in function.children():
            if op.name == RETURN:
                op.set_operands([])
        _retype(function, [])

    for op in module.children():
        if op.name == FUNC and op.regions[0].blocks and signature(op)[1]:
            yield partial(empty_returns, op)


def _retype(function: Operation, results: list[str]) -> None:
    inputs = types_of(function.regions[0].blocks[0].arguments)
    function.properties["function_type"] = function_type(inputs, results)
    for name in ("arg_attrs", "res_attrs"):
        function.properties.pop(name, None)
