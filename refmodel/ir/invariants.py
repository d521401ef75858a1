"""What each registered op demands of itself. Every function yields the complaints it has."""

from __future__ import annotations

import re
from collections.abc import Iterator

from refmodel import dialect
from refmodel.ir.core import Operation, types_of
from refmodel.ir.scanner import ParseError, Scanner, same_types, split

_I32 = re.compile(r"-?\w+\s*:\s*i32")
_SEGMENTS = re.compile(r"array<i32:\s*\d{1,9}(?:\s*,\s*\d{1,9}){2}\s*>")


def complaints(op: Operation, traits: dialect.Traits) -> Iterator[str]:
    """Only the first counts: each check may rely on those before it."""
    for noun, wanted, parts in (
        ("operands", traits.operands, op.operands),
        ("results", traits.results, op.results),
        ("regions", traits.regions, op.regions),
        ("successors", traits.successors, op.successors),
    ):
        if wanted is not None and wanted != len(parts):
            yield f"requires {wanted} {noun}, but has {len(parts)}"
    if traits.terminator and op.next is not None:
        yield "must be the last operation in the parent block"
    if traits.graph and any(len(region.blocks) > 1 for region in op.regions):
        yield "expects a graph region to have 0 or 1 blocks"
    if traits.constant and not _I32.fullmatch(op.properties.get("value", "")):
        yield "requires the i32 property 'value'"
    if traits.branch:
        yield from _branch(op)
    if traits.isolated:
        yield from {dialect.MODULE: _module, dialect.FUNC: _func}.get(op.name, _test_func)(op)
    if op.name == dialect.CAST and not op.results:
        yield "expected at least one result for cast operation"


def inherent(op: Operation, name: str) -> str | None:
    return op.properties.get(name, op.attributes.get(name))


def _branch(op: Operation) -> Iterator[str]:
    written = len(op.successors) == 1 or _SEGMENTS.fullmatch(op.attributes.get("segments", ""))
    if not written or sum(dialect.segments(op)) != len(op.operands):
        yield "requires three 'segments' over its operands"
    for index, successor in enumerate(op.successors):
        passed = [op.operands[position].type for position in dialect.forwarded(op, index)]
        if not same_types(", ".join(passed), ", ".join(types_of(successor.arguments))):
            yield f"passes operands that do not match the arguments of successor #{index}"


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
    if (declared := inherent(op, "function_type")) is None:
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
