"""Makes a real `func.func` of a generated function, with calls and returns, and lowers them."""

from __future__ import annotations

from refmodel import dialect
from refmodel.case import Legality
from refmodel.dialect.builtin import function_type
from refmodel.ir.core import Operation, types_of
from refmodel.ir.dominance import reachable_blocks
from refmodel.ir.traits import FUNC
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies.choices import Stream
from strategies.conversion.pattern_builder import ADAPTOR, RESULTS

CALL, RETURN, KERNEL = "func.call", "func.return", "lo.kernel"

RULES = {
    FUNC: Legality("dynamic", types=("signature",)),
    KERNEL: Legality("dynamic", types=("signature",)),
    CALL: Legality("dynamic", types=("operands", "results")),
    RETURN: Legality("dynamic", types=("operands",)),
}


def patterns(one_to_n: bool) -> list[lang.Pattern]:
    types, results = ref.Converted(RESULTS), ref.Results(ref.Created(0))
    call = lang.Create(CALL, (ADAPTOR,), (types,), like=ref.ROOT)
    several = lang.ReplaceWithMultiple((ref.Regroup(results, types),))
    convertible = lang.SameTypes((types,), (types,))
    steps = call, several if one_to_n else lang.Replace((results,))
    return [
        lang.Pattern("function", FUNC, (lang.ConvertFunction(),), converter=True),
        lang.Pattern("kernel", KERNEL, (lang.ConvertFunction(),), converter=True),
        lang.Pattern("call", CALL, steps, (convertible,), converter=True),
        lang.Pattern("return", RETURN, (lang.Modify(operands=(ADAPTOR,)),), converter=True),
    ]


def make_real(draw: Stream, module: Operation, kernels: bool) -> None:
    """A call or a return in an unreachable block would keep its types, and the IR be invalid."""
    for function in module.children():
        if dialect.kind_of(function.name) == "func" and len(function.regions) == 1:
            body = function.regions[0]
            if kernels:
                inputs = types_of(body.blocks[0].arguments)
                kept = inputs[: len(inputs) - draw["inputs"].pick((0, 0, 1))]
                function.name, function.properties = KERNEL, {"function_type": function_type(kept)}
            elif len(reachable_blocks(body)) == len(body.blocks):
                _make_function(draw[function.id], function)


def _make_function(draw: Stream, function: Operation) -> None:
    body, results = function.regions[0], []
    for op in body.ops():
        if dialect.kind_of(op.name) == "yield":
            op.name, results = RETURN, types_of(op.operands)
        elif dialect.kind_of(op.name) == "op" and draw.chance(50):
            _make_call(op, function)
    function.name = FUNC
    function.properties = _properties(function.id, types_of(body.blocks[0].arguments), results)


def _make_call(op: Operation, caller: Operation) -> None:
    callee = Operation(FUNC, regions=1, id=f"callee{op.id}")
    callee.properties = _properties(op.id, types_of(op.operands), types_of(op.results))
    callee.properties["sym_visibility"] = '"private"'
    op.name, op.properties = CALL, {"callee": f"@f{op.id}"}
    assert caller.block is not None
    caller.block.insert(callee)


def _properties(id: str, inputs: list[str], results: list[str]) -> dict[str, str]:
    return {"sym_name": f'"f{id}"', "function_type": function_type(inputs, results)}
