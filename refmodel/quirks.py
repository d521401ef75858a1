"""What MLIR does that no law asks for or forbids. The model shares it, to give the same outcome."""

from __future__ import annotations

from refmodel.conversion.cost import CostModel
from refmodel.conversion.legalizer import Legalizer
from refmodel.events import PatternEnded
from refmodel.ir.core import Operation
from refmodel.patterns.language import Pattern


class RuledOutPatternsGoFirst(CostModel):
    """Patterns that cannot lead to legal ops are tried first, unless all of an op's are such."""

    def rooted_at(self, name: str) -> list[Pattern]:
        useful = super().rooted_at(name)
        ruled_out = [each for each in self.patterns if each.root == name and each not in useful]
        return ruled_out + useful if useful else []


class FailureIsReportedTwice(Legalizer):
    """The listener hears twice of a pattern whose products cannot be legalized."""

    def legalize_result(self, op: Operation, pattern: Pattern, checkpoint: int) -> bool:
        legalized = super().legalize_result(op, pattern, checkpoint)
        if not legalized:
            self.emit(PatternEnded(op, pattern, False))
        return legalized


ALL = RuledOutPatternsGoFirst, FailureIsReportedTwice
