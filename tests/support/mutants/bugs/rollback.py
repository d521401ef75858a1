"""Conversion: rewrites that are undone wrongly, or not at all."""

from mutants.mutant import mutants_of
from refmodel.conversion import log
from refmodel.conversion.legalizer import Legalizer
from refmodel.conversion.rollback import RollbackRewriter
from refmodel.conversion.run import Conversion
from refmodel.ir.core import InsertPoint
from refmodel.rewriting.parts import Context
from refmodel.run import RELEASE

mutant = mutants_of("conversion")


@mutant
class CreatedOpSurvivesRollback(log.CreateOp):
    def rollback(self, rewriter):
        if self.op.results or self.op.regions or self.op.successors:
            super().rollback(rewriter)


@mutant
class MovedOpReturnsToBlockEnd(log.MoveOp):
    def rollback(self, rewriter):
        self.origin = InsertPoint(self.origin.block)
        super().rollback(rewriter)


@mutant
class RollbackKeepsAddedAttributes(log.ModifyOp):
    def rollback(self, rewriter):
        self.attributes = self.op.attributes | self.attributes
        super().rollback(rewriter)


@mutant
class RollbackForgetsProperties(log.ModifyOp):
    def rollback(self, rewriter):
        self.properties = self.op.properties
        super().rollback(rewriter)


@mutant
class RollbackForgetsOperands(log.ModifyOp):
    def rollback(self, rewriter):
        self.operands = self.op.operands
        super().rollback(rewriter)


@mutant
class RollbackForgetsSuccessors(log.ModifyOp):
    def rollback(self, rewriter):
        self.successors = self.op.successors
        super().rollback(rewriter)


@mutant
class CancelledModificationStays(RollbackRewriter):
    def cancel_modification(self, op):
        self.log.pop()


@mutant
class ReplacedOpStaysMarked(log.ReplaceOp):
    def rollback(self, rewriter):
        super().rollback(rewriter)
        rewriter.erased.add(self.op)


@mutant
class ContentsOfReplacedOpStayMarked(log.ReplaceOp):
    def rollback(self, rewriter):
        self.doomed = [self.op]
        super().rollback(rewriter)


@mutant
class CreatedBlockSurvivesRollback(log.CreateBlock):
    def rollback(self, rewriter):
        pass


@mutant
class MovedBlockReturnsToRegionEnd(log.MoveBlock):
    def rollback(self, rewriter):
        self.before = None
        super().rollback(rewriter)


@mutant
class ErasedBlockReturnsToRegionEnd(log.EraseBlock):
    def rollback(self, rewriter):
        self.before = None
        super().rollback(rewriter)


@mutant
class OpsOfErasedBlockStayMarked(log.EraseBlock):
    def rollback(self, rewriter):
        self.doomed = []
        super().rollback(rewriter)


@mutant
class RedirectedBranchesStayRedirected(log.RedirectBranches):
    def rollback(self, rewriter):
        pass


@mutant
class IgnoredOpsStayIgnored(log.IgnoreOps):
    def rollback(self, rewriter):
        pass


@mutant
class RollbackGoesOldestFirst(RollbackRewriter):
    def roll_back(self, checkpoint):
        self.log[checkpoint:] = self.log[checkpoint:][::-1]
        return super().roll_back(checkpoint)


@mutant
class FailedPatternIsNotRolledBack(Legalizer):
    def roll_back(self, checkpoint, cause):
        if cause != "the pattern failed":
            super().roll_back(checkpoint, cause)


@mutant
class FailedConversionIsNotRolledBack(Legalizer):
    def roll_back(self, checkpoint, cause):
        if cause != "the conversion failed":
            super().roll_back(checkpoint, cause)


@mutant
class AnalysisCommits(Conversion):
    def run(self, top):
        outcome = super().run(top)
        if self.config.mode == "analysis" and outcome.status == "success":
            Conversion(Context(self.context.case, RELEASE)).convert(top)
        return outcome
