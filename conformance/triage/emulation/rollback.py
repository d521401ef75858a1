"""The bug of MLIR's rollback, when an op got its blocks before it was inserted."""

from __future__ import annotations

from conformance.triage.emulation.bug import Bug, Stop, undefined
from refmodel.conversion import log
from refmodel.conversion.rewriter import ConversionRewriter

DETACHED = "rollback-loses-moved-block"


class UndoneOpDropsItsBlocks(log.CreateOp):
    """MLIR takes every block that a new op still has for a new one, and unlinks it."""

    def rollback(self, rewriter: ConversionRewriter) -> None:
        for block in [block for region in self.op.regions for block in region.blocks]:
            block.detach()
        super().rollback(rewriter)


class MovedBlockHasNoRegion(log.MoveBlock):
    """To move such a block back, MLIR reads the list of blocks of a null region."""

    def rollback(self, rewriter: ConversionRewriter) -> None:
        if self.block.region is None:
            undefined(DETACHED, "crash")
            raise Stop(None)
        super().rollback(rewriter)


BUGS = [Bug(DETACHED, (UndoneOpDropsItsBlocks, MovedBlockHasNoRegion))]
