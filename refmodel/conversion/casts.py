"""The driver's casts: placeholders that bridge a change of type until the conversion ends.

Then round trips are reconciled, unused casts are erased, and the type converter's
materializations are built in place of those that remain.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from refmodel import dialect
from refmodel.case import Converter, Materializer
from refmodel.ir.core import InsertPoint, Operation, Type, Value, types_of
from refmodel.ir.dominance import Dominance
from refmodel.ir.traits import CAST
from refmodel.rewriting.rewriter import Rewriter


@dataclass(frozen=True, slots=True)
class Materialization:
    """Why a cast exists: to give `original` a pattern's types (target) or its own (source)."""

    kind: Literal["source", "target"]
    original: Value
    converter: Converter | None

    def materializer(self, types: Sequence[Type]) -> Materializer | None:
        """The one that builds a cast to these types, if any will."""
        if self.converter is None:
            return None
        first = self.converter.source if self.kind == "source" else self.converter.target
        return first and first.first_willing(types)


class Casts:
    def __init__(self) -> None:
        self.unresolved: dict[Operation, Materialization] = {}

    def point_after(self, values: Sequence[Value]) -> InsertPoint:
        """The earliest place where all of `values` are defined: a cast there serves any user."""
        dominance = Dominance()
        latest = self.point_after_one(values[0])
        for point in map(self.point_after_one, values[1:]):
            if _dominates(dominance, latest, point):
                latest = point
        return latest

    def point_after_one(self, value: Value) -> InsertPoint:
        home = value.owner
        return InsertPoint.after(home) if isinstance(home, Operation) else InsertPoint.start(home)

    def reconcile(self) -> None:
        """Bypass round trips, and erase the casts that only other such casts use."""
        for cast in self.reconciliation_order():
            self.bypass(cast)
        while exposed := self.exposed_round_trip():
            self.bypass(exposed)
        live = self.live()
        for cast in [cast for cast in self.unresolved if cast not in live]:
            del self.unresolved[cast]
            cast.erase()

    def reconciliation_order(self) -> list[Operation]:
        """Newest first. Where round trips overlap, the order decides which casts remain."""
        return list(reversed(self.unresolved))

    def exposed_round_trip(self) -> Operation | None:
        """Bypassing one round trip can make another of a cast that has had its turn."""
        used = (cast for cast in self.unresolved if any(value.uses for value in cast.results))
        return next((cast for cast in used if self.round_trip_inputs(cast) is not None), None)

    def bypass(self, cast: Operation) -> None:
        if (inputs := self.round_trip_inputs(cast)) is not None:
            for result, value in zip(cast.results, inputs, strict=True):
                result.replace_all_uses_with(value)

    def round_trip_inputs(self, cast: Operation) -> list[Value] | None:
        """The nearest values up the chain of casts that already have this cast's result types.

        The chain may pass through casts that are not the driver's.
        """
        seen = set()
        link: Operation | None = cast
        while link is not None and link not in seen:
            if types_of(link.operands) == types_of(cast.results):
                return None if any(v.owner is cast for v in link.operands) else list(link.operands)
            seen.add(link)
            link = self.feeding_cast(link)
        return None

    def feeding_cast(self, cast: Operation) -> Operation | None:
        op = cast.operands[0].defining_op if cast.operands else None
        return op if op and op.name == CAST and op.results == cast.operands else None

    def live(self) -> set[Operation]:
        """The casts that an op other than the driver's casts uses, directly or through them."""
        casts = self.unresolved
        live: set[Operation] = set()
        pending = [c for c in casts if any(u not in casts for v in c.results for u in v.users())]
        while pending:
            cast = pending.pop()
            if cast not in live:
                live.add(cast)
                pending += (op for v in cast.operands if (op := v.defining_op) and op in casts)
        return live

    def materialize(self, cast: Operation, why: Materialization, rewriter: Rewriter) -> bool:
        """Have the converter build the real thing. What it builds is not checked for legality."""
        types = types_of(cast.results)
        if not (materializer := why.materializer(types)):
            return False
        op = Operation(dialect.SOURCE_MATERIALIZATION, cast.operands, types, id=cast.id)
        if materializer.mark:
            op.attributes[materializer.mark] = "unit"
        if why.kind == "target":
            op.name = dialect.TARGET_MATERIALIZATION
            op.attributes["original"] = why.original.type
        rewriter.insert_op(op, InsertPoint.before(cast))
        rewriter.replace_op(cast, op.results)
        return True


def _dominates(dominance: Dominance, first: InsertPoint, second: InsertPoint) -> bool:
    while second.block.region is not first.block.region:
        parent = second.block.parent
        if parent is None or parent.block is None:
            return False
        second = InsertPoint.before(parent)
    if first.block is not second.block:
        return dominance.block_dominates(first.block, second.block)
    in_graph = first.block.region and dominance.is_graph_region(first.block.region)
    if in_graph or second.op is None or first.op is second.op:
        return True
    return first.op is not None and first.op.is_before(second.op)
