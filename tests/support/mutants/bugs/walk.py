"""The walk driver: which ops it visits, and what it does with each."""

from itertools import count

from mutants.mutant import mutants_of
from refmodel.greedy.dead_code import is_trivially_dead
from refmodel.greedy.folding import Folder
from refmodel.greedy.walk import WalkDriver
from refmodel.outcome import Outcome
from refmodel.rewriting.events import OpModified
from refmodel.rewriting.rewriter import Rewriter

mutant = mutants_of("walk")


@mutant
class WalkGoesInPreOrder(WalkDriver):
    def schedule(self, top):
        due = set(super().schedule(top))
        return (op for op in top.walk() if op in due and not self.rewriter.is_gone(op))


@mutant
class WalkEntersOnlyTheFirstRegion(WalkDriver):
    def blocks_of(self, region):
        return super().blocks_of(region) if region is region.parent.regions[0] else []


@mutant
class WalkEntersUnreachableBlocks(WalkDriver):
    def blocks_of(self, region):
        return region.blocks


@mutant
class WalkVisitsTheTopOp(WalkDriver):
    def schedule(self, top):
        yield from super().schedule(top)
        yield top


@mutant
class WalkRevisitsModifiedOp(WalkDriver):
    def apply_best_pattern(self, op):
        if super().apply_best_pattern(op) and not self.rewriter.is_gone(op):
            super().apply_best_pattern(op)


@mutant
class WalkErasesDeadOps(WalkDriver):
    def apply_best_pattern(self, op):
        if is_trivially_dead(op):
            self.rewriter.erase_op(op)
        else:
            super().apply_best_pattern(op)


@mutant
class WalkFolds(WalkDriver):
    def apply_best_pattern(self, op):
        if not Folder(self.rewriter).fold(op):
            super().apply_best_pattern(op)


@mutant
class WalkIgnoresBenefit(WalkDriver):
    def rank(self, pattern):
        return 0


@mutant
class WalkStartsOverAfterARewrite(WalkDriver):
    def run(self, top):
        while any(map(self.apply_best_pattern, self.schedule(top))):
            pass
        return Outcome("success")


@mutant
class WalkRetriesAFailedMatch(WalkDriver):
    def apply_best_pattern(self, op):
        while self.patterns_for(op) and not super().apply_best_pattern(op):
            pass


@mutant
class WalkReadsItsRootAfterARewrite(WalkDriver):
    def apply_best_pattern(self, op):
        super().apply_best_pattern(op)
        assert op.block is not None


@mutant
class WalkReplacesOnlyTheFirstUse(Rewriter):
    def replace_all_uses(self, old, new):
        for user, index in list(old.uses)[:1]:
            user.set_operand(index, new)
            self.emit(OpModified(user))


@mutant
class WalkLosesModifications(Rewriter):
    def finalize_modification(self, op):
        pass


@mutant
class WalkErasesUnusedOpsWithEffects(WalkDriver):
    def apply_best_pattern(self, op):
        super().apply_best_pattern(op)
        if op.block and op.name.endswith(".op") and not any(each.uses for each in op.results):
            self.rewriter.erase_op(op)


@mutant
class WalkNeedsAListener(WalkDriver):
    def apply_best_pattern(self, op):
        if self.context.case.listener:
            super().apply_best_pattern(op)


@mutant
class WalkSkipsEveryOtherRun(WalkDriver):
    runs = count()

    def run(self, top):
        return super().run(top) if next(self.runs) % 2 else Outcome("success")
