"""Conversion: legality, the search for a legalization, and what the listener hears."""

from itertools import count

from msgspec.structs import replace

from mutants.mutant import mutants_of
from refmodel.conversion import log
from refmodel.conversion.commit import Commit
from refmodel.conversion.cost import CostModel
from refmodel.conversion.immediate import ImmediateRewriter
from refmodel.conversion.legalizer import Legalizer
from refmodel.conversion.rollback import RollbackRewriter
from refmodel.conversion.run import Conversion
from refmodel.conversion.target import ConversionTarget
from refmodel.dialect import dialect_of
from refmodel.ir.core import InsertPoint
from refmodel.observers.listener import Listener
from refmodel.outcome import Event
from refmodel.rewriting.events import OpInserted

mutant = mutants_of("conversion")
lawful_mutant = mutants_of("conversion", lawful=True)

ADDRESSES = count()
"""Stands for memory addresses, which differ from one run to the next."""


@mutant
class DialectRuleBeatsOpRule(ConversionTarget):
    def rule_for(self, name):
        return self.rules.dialects.get(dialect_of(name)) or super().rule_for(name)


@mutant
class DynamicLegalitySkipsResults(ConversionTarget):
    def inspected(self, rule, op):
        return (value for value in super().inspected(rule, op) if value.owner is not op)


@mutant
class DynamicLegalitySkipsLaterBlocks(ConversionTarget):
    def inspected(self, rule, op):
        later = [block for region in op.regions for block in region.blocks[1:]]
        return (value for value in super().inspected(rule, op) if value.owner not in later)


@mutant
class RecursiveLegalityIsIgnored(ConversionTarget):
    def is_recursively_legal(self, op):
        return False


@mutant
class RecursiveLegalitySkipsItsCondition(ConversionTarget):
    def is_recursively_legal(self, op):
        rule = self.rules.ops.get(op.name)
        return rule is not None and rule.recursive


@mutant
class OnlyFirstRegionIsConverted(ConversionTarget):
    def ops_to_convert(self, top):
        later = {op for each in top.walk() for region in each.regions[1:] for op in region.walk()}
        return [op for op in super().ops_to_convert(top) if op not in later]


@mutant
class FullConversionAcceptsUnknownOps(Conversion):
    def must_be_legalized(self, op):
        return super().must_be_legalized(op) and self.target.is_illegal(op)


@mutant
class PartialConversionRejectsUnknownOps(Conversion):
    def must_be_legalized(self, op):
        return self.config.mode != "analysis"


@mutant
class AnalysisStopsAtIllegalOp(Conversion):
    def must_be_legalized(self, op):
        return super().must_be_legalized(op) or self.target.is_illegal(op)


@mutant
class UnlegalizedOpsAreNotReported(Conversion):
    def convert(self, top):
        outcome = super().convert(top)
        outcome.unlegalized = outcome.unlegalized and []
        return outcome


@mutant
class ModifiedOpsAreNotLegalized(Legalizer):
    def legalize_products(self, ops, checkpoint):
        modified = self.rewriter.products.modified
        return super().legalize_products([op for op in ops if op not in modified], checkpoint)


@mutant
class OnlyLastProductIsLegalized(Legalizer):
    def legalize_products(self, ops, checkpoint):
        return super().legalize_products(list(ops)[-1:], checkpoint)


@mutant
class FoldedConstantsAreNotLegalized(Legalizer):
    folding = False

    def with_fold(self, op):
        outer, self.folding = self.folding, True
        legalized = super().with_fold(op)
        self.folding = outer
        return legalized

    def legalize_products(self, ops, checkpoint):
        return self.folding or super().legalize_products(ops, checkpoint)


@mutant
class FoldingCannotBeSwitchedOff(Legalizer):
    def judge(self, op):
        if (config := self.case.conversion).folding == "never":
            self.case = replace(self.case, conversion=replace(config, folding="before-patterns"))
        return super().judge(op)


@mutant
class OnlyBestPatternIsTried(CostModel):
    def patterns_for(self, name):
        return super().patterns_for(name)[:1]


@mutant
class LegalizationGraphIsOneLevelDeep(CostModel):
    def has_hope(self, name):
        return self.action(name) in ("legal", "dynamic")


@lawful_mutant
class CostModelIgnoresDepth(CostModel):
    def pattern_depth(self, pattern):
        return 1


@mutant
class TiesAreBrokenByAddress(CostModel):
    def __init__(self, patterns, target):
        super().__init__(patterns[:: (-1) ** next(ADDRESSES)], target)


@mutant
class RecursionGuardIsMissing(Legalizer):
    def would_recurse(self, pattern):
        return False


@mutant
class RecursionGuardSeesInnermostOnly(Legalizer):
    def would_recurse(self, pattern):
        return super().would_recurse(pattern) and self.stack[-1] is pattern


@mutant
class BoundedRecursionIsRefused(Legalizer):
    def would_recurse(self, pattern):
        return any(pattern is active for active in self.stack)


@mutant
class RecursionGuardSticksAfterFailure(Legalizer):
    def legalize_products(self, ops, checkpoint):
        legalized = super().legalize_products(ops, checkpoint)
        if not legalized:
            self.stack[:0] = self.stack[-1:]
        return legalized


@mutant
class NestedErasuresAreNotAnnounced(Commit):
    """The shape of llvm/llvm-project#145030."""

    def discard(self, root):
        emit, self.emit = self.emit, (events := []).append
        super().discard(root)
        self.emit = emit
        emit(events[-1])


@mutant
class ModificationIsNotAnnounced(log.ModifyOp):
    def commit(self, commit):
        pass


@mutant
class MoveIsNotAnnounced(log.MoveOp):
    def commit(self, commit):
        pass


@mutant
class NewBlockIsNotAnnounced(log.CreateBlock):
    def commit(self, commit):
        pass


@mutant
class InsertionIsAnnouncedBeforeCommit(RollbackRewriter):
    def note_new_op(self, op):
        super().note_new_op(op)
        self.emit(OpInserted(op))


@mutant
class NoRollbackInsertionIsNotAnnounced(ImmediateRewriter):
    def note_new_op(self, op):
        self.products.created.append(op)


@mutant
class FastSplitWithoutListenerIsOffByOne(RollbackRewriter):
    def split_block(self, at):
        if not self.context.case.listener and at.op and at.op.previous:
            at = InsertPoint.before(at.op.previous)
        return super().split_block(at)


@mutant
class AnalysisReportsItsBlocks(Listener):
    def block_changed(self, kind, event):
        self.events.append(Event(kind))
