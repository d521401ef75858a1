"""What an op's traits demand of it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from refmodel.ir.core import Operation, types_of
from refmodel.ir.scanner import same_types
from refmodel.ir.traits import forwarded, segments, traits

_SEGMENTS = re.compile(r"array<i32:\s*\d{1,9}(?:\s*,\s*\d{1,9}){2}\s*>")


def complaint(op: Operation) -> tuple[str, str] | None:
    """The first rule that the op breaks, and a message. Each check relies on those before it."""
    kind = traits(op)
    if None in op.operands:
        return "null-operand", "has a null operand"
    for parts in ("operands", "results", "regions", "successors"):
        required, count = getattr(kind, parts), len(getattr(op, parts))
        if required not in (None, count):
            return "count", f"requires {required} {parts}, but has {count}"
    if op.next is not None and op.successors:
        return "early-branch", "with block successors must terminate its parent block"
    if op.next is not None and kind.terminator:
        return "early-terminator", "must be the last operation in the parent block"
    if op.successors and any(block.region is not op.region for block in op.successors):
        return "foreign-successor", "is branching to a block of a different region"
    if kind.graph and any(len(region.blocks) > 1 for region in op.regions):
        return "graph-blocks", "expects a graph region to have 0 or 1 blocks"
    if kind.branch and (message := next(_branch(op), None)):
        return "branch-operands", message
    if kind.check and (message := next(kind.check(op), None)):
        return "invariant", message
    return None


def _branch(op: Operation) -> Iterator[str]:
    written = len(op.successors) == 1 or _SEGMENTS.fullmatch(op.attributes.get("segments", ""))
    if not written or sum(segments(op)) != len(op.operands):
        yield "requires three 'segments' over its operands"
    for index, successor in enumerate(op.successors):
        passed = [op.operands[position].type for position in forwarded(op, index)]
        produced, taken = traits(op).produces, types_of(successor.arguments)
        if len(taken) < produced or not same_types(", ".join(passed), ", ".join(taken[produced:])):
            yield f"passes operands that do not match the arguments of successor #{index}"
        if any(type in traits(op).refuses for type in passed):
            yield f"cannot pass a value of that type to successor #{index}"
