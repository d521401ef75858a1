"""The driver's casts: placeholders that bridge a change of type until the conversion ends.

Then round trips are reconciled, unused casts are erased, and the type converter's
materializations are built in place of those that remain.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from refmodel.ir.core import InsertPoint, Operation, Type, Value, types_of
from refmodel.ir.dominance import Dominance
from refmodel.ir.traits import CAST
from refmodel.ir.traversal import reachable
from refmodel.patterns.converter import Converter, Materializer
from refmodel.rewriting.rewriter import Rewriter


@dataclass(frozen=True, slots=True)
class Materialization:
    """Why a cast exists: to give `original` a pattern's types (target) or its own (source)."""

    kind: Literal["source", "target"]
    original: Value
    converter: Converter | None

    def materializer(self, types: Sequence[Type]) -> Materializer | None:
        """The first of the converter's materializers that accepts these types."""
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
        latest, *others = map(InsertPoint.after_definition, values)
        for point in others:
            if _dominates(dominance, latest, point):
                latest = point
        return latest

    def reconcile(self) -> None:
        """Bypass round trips, such as i32 -> i64 -> i32, and erase the casts that are then dead."""
        self.bypass_round_trips(list(reversed(self.unresolved)))
        for cast in self.unresolved.keys() - self.live():
            del self.unresolved[cast]
            cast.erase()

    def bypass_round_trips(self, order: Sequence[Operation]) -> None:
        """Until none is in use. Where round trips overlap, the order decides which casts stay."""
        while [cast for cast in order if self.bypass(cast)]:
            pass

    def bypass(self, cast: Operation) -> bool:
        """If the cast ends a round trip, its users get the inputs. Says whether any user did."""
        inputs = self.round_trip_inputs(cast)
        if inputs is None or not any(result.uses for result in cast.results):
            return False
        for result, value in zip(cast.results, inputs, strict=True):
            result.replace_all_uses_with(value)
        return True

    def round_trip_inputs(self, cast: Operation) -> list[Value] | None:
        """The nearest values up the chain of casts that already have this cast's result types.

        The chain may pass through casts that are not the driver's.
        """
        for link in reachable([cast], self.feeding_cast):
            if types_of(link.operands) == types_of(cast.results):
                return None if cast in link.definers() else list(link.operands)
        return None

    def feeding_cast(self, cast: Operation) -> list[Operation]:
        """The cast, if any, whose results are exactly the operands of this one."""
        return [op for op in cast.definers()[:1] if op.name == CAST and op.results == cast.operands]

    def live(self) -> set[Operation]:
        """The casts that an op other than the driver's casts uses, directly or through them."""
        casts = self.unresolved
        used = [c for c in casts if any(u not in casts for v in c.results for u in v.users())]
        return set(reachable(used, lambda cast: [op for op in cast.definers() if op in casts]))

    def materialize(self, cast: Operation, why: Materialization, rewriter: Rewriter) -> bool:
        """Replace the cast with the converter's op, which is not checked for legality."""
        if not (materializer := why.materializer(types_of(cast.results))):
            return False
        op = materializer.build(why.kind, cast, why.original.type)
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
