"""The driver's casts: placeholders that bridge a change of type until the conversion ends.

Then round trips are reconciled, unused casts are erased, and the type converter's
materializations are built in place of those that remain.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from refmodel import dialect
from refmodel.case import Converter
from refmodel.ir.core import InsertPoint, Operation, Value, types_of
from refmodel.rewriter import Rewriter


@dataclass(frozen=True, slots=True)
class Materialization:
    """Why a cast exists: to give `original` a pattern's types (target) or its own (source)."""

    kind: Literal["source", "target"]
    original: Value
    converter: Converter | None


Casts = dict[Operation, Materialization]


def reconcile(casts: Casts) -> None:
    """Bypass round trips, and erase the casts that only other such casts use."""
    for cast in casts:
        if (inputs := _round_trip_inputs(cast)) is not None:
            for result, value in zip(cast.results, inputs, strict=True):
                result.replace_all_uses_with(value)
    live = _live(casts)
    for cast in [cast for cast in casts if cast not in live]:
        del casts[cast]
        cast.erase()


def _round_trip_inputs(cast: Operation) -> list[Value] | None:
    """The nearest values up the chain of casts that already have this cast's result types.

    The chain may pass through casts that are not the driver's.
    """
    seen = set()
    link: Operation | None = cast
    while link is not None and link not in seen:
        if types_of(link.operands) == types_of(cast.results):
            return None if any(v.owner is cast for v in link.operands) else list(link.operands)
        seen.add(link)
        link = _feeding_cast(link)
    return None


def _feeding_cast(cast: Operation) -> Operation | None:
    op = cast.operands[0].defining_op if cast.operands else None
    return op if op and op.name == dialect.CAST and op.results == cast.operands else None


def _live(casts: Casts) -> set[Operation]:
    def has_real_user(cast: Operation) -> bool:
        return any(user not in casts for result in cast.results for user in result.users())

    live: set[Operation] = set()
    pending = list(filter(has_real_user, casts))
    while pending:
        cast = pending.pop()
        if cast not in live:
            live.add(cast)
            pending += (op for v in cast.operands if (op := v.defining_op) and op in casts)
    return live


def materialize(cast: Operation, why: Materialization, rewriter: Rewriter) -> bool:
    """Have the converter build the real thing. What it builds is not checked for legality."""
    types = types_of(cast.results)
    if why.converter is None:
        return False
    materializer = why.converter.source if why.kind == "source" else why.converter.target
    if materializer is None or any(type in materializer.declines for type in types):
        return False
    op = Operation(dialect.SOURCE_MATERIALIZATION, cast.operands, types, id=cast.id)
    if why.kind == "target":
        op.name = dialect.TARGET_MATERIALIZATION
        op.attributes["original"] = why.original.type
    rewriter.insert_op(op, InsertPoint.before(cast))
    rewriter.replace_op(cast, op.results)
    return True
