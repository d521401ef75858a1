"""The order of visits, and of patterns that have the same benefit."""

from mutants.mutant import mutants_of
from refmodel.conversion.target import ConversionTarget
from refmodel.greedy.driver import GreedyDriver, RegionDriver
from refmodel.greedy.walk import WalkDriver
from refmodel.greedy.worklist import Worklist

greedy, walk, conversion = map(mutants_of, ("greedy", "walk", "conversion"))


@greedy
class LastOfATieGoesFirst(GreedyDriver):
    def rank(self, pattern):
        return super().rank(pattern), -self.context.case.patterns.index(pattern)


@walk
class WalkTriesLastOfATieFirst(WalkDriver):
    def rank(self, pattern):
        return super().rank(pattern), -self.context.case.patterns.index(pattern)


@greedy
class AnyOpPatternWinsATie(GreedyDriver):
    def rank(self, pattern):
        return super().rank(pattern), pattern.root is not None


@walk
class WalkLetsAnyOpPatternWinATie(WalkDriver):
    def rank(self, pattern):
        return super().rank(pattern), pattern.root is not None


@greedy
class FirstWorklistIsAQueue(Worklist):
    def pop(self):
        op = next(iter(self.ops))
        self.remove(op)
        return op


@greedy
class TopDownGoesLevelByLevel(RegionDriver):
    def traversal(self, region):
        ops = super().traversal(region)
        return (
            sorted(ops, key=lambda op: len(list(op.ancestors()))) if self.config.top_down else ops
        )


@conversion
class InnerOpsAreConvertedFirst(ConversionTarget):
    def ops_to_convert(self, top):
        due = set(super().ops_to_convert(top))
        return [op for op in top.walk_postorder() if op in due]


@conversion
class ConversionGoesLevelByLevel(ConversionTarget):
    def ops_to_convert(self, top):
        return sorted(super().ops_to_convert(top), key=lambda op: len(list(op.ancestors())))
