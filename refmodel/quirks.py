"""What MLIR does that no law asks for or forbids. The model shares it, to give the same outcome."""

from __future__ import annotations

from refmodel.conversion.cost import CostModel
from refmodel.observers.listener import Listener
from refmodel.patterns.language import Pattern
from refmodel.rewriting.events import PatternEnded, RolledBack
from refmodel.rewriting.parts import Context


class RuledOutPatternsGoFirst(CostModel):
    """Patterns that cannot lead to legal ops are tried first, unless all of an op's are such."""

    def rooted_at(self, name: str) -> list[Pattern]:
        useful = super().rooted_at(name)
        ruled_out = [each for each in self.patterns if each.root == name and each not in useful]
        return ruled_out + useful if useful else []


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


ALL = RuledOutPatternsGoFirst, FailureIsReportedTwice
