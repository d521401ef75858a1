"""The bug of the rewriter that all of MLIR's drivers share."""

from __future__ import annotations

from conformance.triage.emulation.bug import Bug, undefined
from refmodel.ir.core import InsertPoint
from refmodel.patterns.language import InlineBlock, Step
from refmodel.patterns.references import Here, nodes_in
from refmodel.rewriting.steps import Rewrite

LOST_POINT = "inlining-loses-insertion-point"


class PointStaysAtOldEnd(Rewrite):
    """An insertion point at the end of an inlined block gets the new block, but the old end."""

    lost: InsertPoint | None = None

    def inline_block(self, step: InlineBlock) -> None:
        was_at_end = self.find.here == InsertPoint(self.find.block(step.block))
        super().inline_block(step)
        self.lost = self.find.here if was_at_end else self.lost

    def perform(self, step: Step) -> bool:
        if self.lost and self.find.here is self.lost and Here() in nodes_in(step):
            undefined(LOST_POINT)
        return super().perform(step)


BUGS = [Bug(LOST_POINT, (PointStaysAtOldEnd,))]
