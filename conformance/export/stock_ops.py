"""A case's IR in the ops that `mlir-opt` and `xdsl-opt` know, which lack the test dialects."""

from __future__ import annotations

from refmodel.dialect import kind_of
from refmodel.dialect.builtin import function_type
from refmodel.ir.core import Operation, clone, types_of
from refmodel.ir.traits import FUNC, segments, segments_attribute

TWINS = {
    "lo.const": "arith.constant",
    "lo.unguarded_add": "arith.addi",
    "lo.br": "cf.br",
    "lo.cond_br": "cf.cond_br",
}
"""The test ops that have the traits and the folder of a real op."""


def with_twins_only(module: Operation) -> Operation:
    """A copy that is still fit for a case. A test op without a twin becomes an unregistered op."""
    module = clone(module)
    for number, op in enumerate(module.walk()):
        kind = kind_of(op.name)
        is_on_i32 = set(types_of([*op.operands, *op.results])) == {"i32"}
        if kind == "func" and _may_be_function(op):
            _make_function(op, f"f{number}")
        elif kind in ("const", "add", "unguarded_add") and is_on_i32:
            op.name = "lo.const" if kind == "const" else "lo.unguarded_add"
        elif kind in ("br", "cond_br"):
            op.name = f"lo.{kind}"
            if kind == "cond_br" and _has_segments(op):
                _give_one_condition(op)
        elif kind:
            op.name = f"unreg.{op.name.replace('.', '_')}"
    return module


def _may_be_function(op: Operation) -> bool:
    is_in_function = op.parent is not None and op.parent.name == FUNC
    return len(op.regions) == 1 and not (op.operands or op.results or is_in_function)


def _make_function(op: Operation, name: str) -> None:
    inputs = [each.type for block in op.regions[0].blocks[:1] for each in block.arguments]
    op.name = FUNC
    op.properties = {
        "function_type": op.properties.get("function_type", function_type(inputs)),
        "sym_name": f'"{name}"',
        "sym_visibility": '"private"',
    }


def _has_segments(op: Operation) -> bool:
    """The IR of a `verify` case may lack them."""
    try:
        return len(op.successors) == 2 and len(segments(op)) == 3
    except (KeyError, ValueError):
        return False


def _give_one_condition(op: Operation) -> None:
    count, *passed = segments(op)
    if op.block and types_of(op.operands[:count]) != ["i1"]:
        condition = Operation("unreg.condition", op.operands[:count], ["i1"], id=f"{op.id}-if")
        op.block.insert(condition, op)
        op.set_operands([*condition.results, *op.operands[count:]])
        op.attributes = op.attributes | segments_attribute([1, *passed])


def as_real_ops(module: Operation) -> Operation:
    """A copy of IR from `with_twins_only`, in which each twin is the real op."""
    module = clone(module)
    for op in module.walk():
        op.name = TWINS.get(op.name, op.name)
        if op.name == "cf.cond_br" and "segments" in op.attributes:
            op.attributes = dict(op.attributes)
            op.properties = op.properties | {"operandSegmentSizes": op.attributes.pop("segments")}
    return module
