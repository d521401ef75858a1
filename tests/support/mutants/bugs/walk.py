"""The walk driver: which ops it visits, and what it does with each."""

from mutants.mutant import mutants_of
from refmodel.greedy.dead_code import is_trivially_dead
from refmodel.greedy.folding import Folder
from refmodel.walk import WalkDriver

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
    def visit(self, op):
        if self.apply_best_pattern(op) and not self.rewriter.is_gone(op):
            self.apply_best_pattern(op)


@mutant
class WalkErasesDeadOps(WalkDriver):
    def visit(self, op):
        if is_trivially_dead(op):
            self.rewriter.erase_op(op)
        else:
            super().visit(op)


@mutant
class WalkFolds(WalkDriver):
    def visit(self, op):
        if not Folder(self.rewriter).fold(op):
            super().visit(op)


@mutant
class WalkIgnoresBenefit(WalkDriver):
    def rank(self, pattern):
        return 0
