"""What each op demands of itself."""

from __future__ import annotations

import re
from collections.abc import Iterator

from refmodel import dialect
from refmodel.ir.core import Operation, types_of
from refmodel.ir.scanner import ParseError, Scanner, same_types, split

_I32 = re.compile(r"-?(?:0x[0-9a-fA-F]{1,32}|\d{1,32})\s*:\s*i32")
_SEGMENTS = re.compile(r"array<i32:\s*\d{1,9}(?:\s*,\s*\d{1,9}){2}\s*>")


def complaint(op: Operation) -> tuple[str, str] | None:
    """The first rule that the op breaks, and a message. Each check relies on those before it."""
    traits = dialect.traits(op)
    if None in op.operands:
        return "null-operand", "has a null operand"
    for parts in ("operands", "results", "regions", "successors"):
        required, count = getattr(traits, parts), len(getattr(op, parts))
        if required not in (None, count):
            return "count", f"requires {required} {parts}, but has {count}"
    if op.next is not None and op.successors:
        return "early-branch", "with block successors must terminate its parent block"
    if op.next is not None and traits.terminator:
        return "early-terminator", "must be the last operation in the parent block"
    if op.successors and any(block.region is not op.region for block in op.successors):
        return "foreign-successor", "is branching to a block of a different region"
    if traits.graph and any(len(region.blocks) > 1 for region in op.regions):
        return "graph-blocks", "expects a graph region to have 0 or 1 blocks"
    if traits.branch and (message := next(_branch(op), None)):
        return "branch-operands", message
    if op.name in _OWN_CHECKS and (message := next(_OWN_CHECKS[op.name](op), None)):
        return "invariant", message
    return None


def inherent(op: Operation, name: str) -> str | None:
    return op.properties.get(name, op.attributes.get(name))


def _branch(op: Operation) -> Iterator[str]:
    written = len(op.successors) == 1 or _SEGMENTS.fullmatch(op.attributes.get("segments", ""))
    if not written or sum(dialect.segments(op)) != len(op.operands):
        yield "requires three 'segments' over its operands"
    for index, successor in enumerate(op.successors):
        passed = [op.operands[position].type for position in dialect.forwarded(op, index)]
        produced, taken = dialect.traits(op).produces, types_of(successor.arguments)
        if len(taken) < produced or not same_types(", ".join(passed), ", ".join(taken[produced:])):
            yield f"passes operands that do not match the arguments of successor #{index}"


def _constant(op: Operation) -> Iterator[str]:
    if not _I32.fullmatch(op.properties.get("value", "")):
        yield "requires the i32 property 'value'"


def _cast(op: Operation) -> Iterator[str]:
    if not op.results:
        yield "expected at least one result for cast operation"


def _module(op: Operation) -> Iterator[str]:
    blocks = op.regions[0].blocks
    if not blocks or blocks[0].arguments:
        yield "requires one block, without arguments"
    for name in op.attributes:
        if "." not in name and name not in ("sym_name", "sym_visibility"):
            yield f"can only contain attributes with dialect-prefixed names, found: '{name}'"
    if inherent(op, "sym_name") is not None:
        yield from _symbol(op)


def _func(op: Operation) -> Iterator[str]:
    declared = inherent(op, "function_type")
    if declared is None or _inputs(declared) is None:
        yield "requires attribute 'function_type'"
    yield from _symbol(op)
    if not op.regions[0].blocks and inherent(op, "sym_visibility") in (None, '"public"'):
        yield "symbol declaration cannot have public visibility"
    yield from _signature(op, declared)


def _symbol(op: Operation) -> Iterator[str]:
    if not (inherent(op, "sym_name") or "").startswith('"'):
        yield "requires the string attribute 'sym_name'"
    if inherent(op, "sym_visibility") not in (None, '"public"', '"private"', '"nested"'):
        yield "visibility expected to be public, private or nested"
    if op.parent and dialect.traits(op.parent).registered and op.parent.name != dialect.MODULE:
        yield "symbol's parent must have the SymbolTable trait"


def _test_func(op: Operation) -> Iterator[str]:
    return _signature(op, op.properties.get("function_type"))


def _signature(op: Operation, declared: str | None) -> Iterator[str]:
    if declared is not None and op.regions and op.regions[0].blocks:
        inputs = _inputs(declared)
        arguments = types_of(op.regions[0].blocks[0].arguments)
        if inputs is None or not same_types(", ".join(inputs), ", ".join(arguments)):
            yield "entry block arguments must match 'function_type'"


def _inputs(function_type: str) -> tuple[str, ...] | None:
    try:
        return split(Scanner(function_type).group()) if function_type.startswith("(") else None
    except ParseError:
        return None


_OWN_CHECKS = {
    dialect.MODULE: _module,
    dialect.FUNC: _func,
    dialect.CAST: _cast,
    **{f"{prefix}.func": _test_func for prefix in dialect.DIALECTS},
    **{f"{prefix}.const": _constant for prefix in dialect.DIALECTS},
}
