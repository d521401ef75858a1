"""What MLIR does that no law asks for or forbids. The model shares it, to give the same outcome."""

from __future__ import annotations

from collections.abc import Sequence

from refmodel.conversion.cost import CostModel
from refmodel.conversion.mapping import ValueMapping, Values
from refmodel.conversion.target import ConversionTarget
from refmodel.ir.core import Value
from refmodel.observers.listener import Listener
from refmodel.patterns.language import Pattern
from refmodel.rewriting.events import PatternEnded, RolledBack
from refmodel.rewriting.parts import Context


class PatternsAreRankedApart(CostModel):
    """An op's own patterns and the any-op patterns are ranked apart, and then merged by benefit.

    The patterns that cannot lead to legal ops go first, unless the op has no others.
    """

    def __init__(self, patterns: Sequence[Pattern], target: ConversionTarget) -> None:
        super().__init__(patterns, target)
        self.orders: dict[str, list[Pattern]] = {}

    def patterns_for(self, name: str) -> list[Pattern]:
        if name not in self.orders:
            useful, general = (self.ranked(self.by_root.get(root, ())) for root in (name, None))
            ruled_out = [each for each in self.patterns if each.root == name and each not in useful]
            self.orders[name] = _interleaved(ruled_out + useful if useful else [], general)
        return self.orders[name]


def _interleaved(specific: list[Pattern], general: list[Pattern]) -> list[Pattern]:
    """An any-op pattern goes before the next op-specific one only if its benefit is higher."""
    order = []
    while specific and general:
        order.append((general if general[0].benefit > specific[0].benefit else specific).pop(0))
    return order + specific + general


class TargetsOutliveRollback(ValueMapping):
    """A value that an edge has once led to counts as needed, even if the edge was rolled back."""

    def __init__(self) -> None:
        super().__init__()
        self.ever: set[Value] = set()

    def replace(self, old: Value, new: Sequence[Value]) -> None:
        super().replace(old, new)
        self.ever.update(new)

    def remember_cast(self, inputs: Values, results: Sequence[Value]) -> None:
        super().remember_cast(inputs, results)
        self.ever.update(results)

    def targets(self) -> set[Value]:
        return self.ever


class FailureIsReportedTwice(Listener):
    """The listener hears twice of a pattern whose products cannot be legalized."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.causes: list[str] = []
        context.on(RolledBack, lambda event: self.causes.append(event.cause))

    def pattern_ended(self, event: PatternEnded) -> None:
        super().pattern_ended(event)
        if not event.success and self.causes[-1:] == ["a product stays illegal"]:
            super().pattern_ended(event)


ALL = PatternsAreRankedApart, TargetsOutliveRollback, FailureIsReportedTwice
