"""Greedy: re-enqueueing, scope, strictness, limits, flags and the choice of pattern."""

from itertools import count

from msgspec.structs import replace

from mutants.mutant import mutants_of
from refmodel.greedy.driver import GreedyDriver, OpDriver, RegionDriver
from refmodel.greedy.extent import Extent
from refmodel.greedy.worklist import Scheduler, Worklist
from refmodel.ir.traits import CAST
from refmodel.observers.listener import Listener
from refmodel.rewriting.events import FolderApplied, OpMoved, PatternEnded
from refmodel.rewriting.steps import Rewrite

mutant = mutants_of("greedy")
lawful_mutant = mutants_of("greedy", lawful=True)

ADDRESSES = count()
"""Stands for memory addresses, which differ from one run to the next."""


@mutant
class NewOpIsNotEnqueued(Scheduler):
    def op_inserted(self, op):
        self.admit_new(op)


@mutant
class ModifiedOpIsNotEnqueued(Scheduler):
    def op_modified(self, op):
        pass


@mutant
class MovedOpIsNotEnqueued(Scheduler):
    def op_moved(self, op):
        pass


@mutant
class DefinersAreNotEnqueued(Scheduler):
    def enqueue_definers(self, erased):
        pass


@lawful_mutant
class DefinerWithOneUserLeftIsNotEnqueued(Scheduler):
    def has_two_other_users(self, value, op):
        return any(user is not op for user in value.users())


@lawful_mutant
class AncestorsAreNotEnqueued(Scheduler):
    def within_scope(self, op):
        return super().within_scope(op)[:1]


@mutant
class ErasedOpStaysOnWorklist(Worklist):
    """The shape of edin-dal/scair#260."""

    def remove(self, op):
        pass


@mutant
class OpIsEnqueuedOnlyOnce(Worklist):
    """The shape of tensorflow/mlir#211: the worklist's index keeps ops that have left it."""

    def __init__(self):
        super().__init__()
        self.index = set()

    def push(self, op):
        if op not in self.index:
            self.index.add(op)
            super().push(op)


@mutant
class ListenerDisplacesTheDriver(Scheduler):
    def op_inserted(self, op):
        if not self.case.listener:
            super().op_inserted(op)


@mutant
class AncestorsBeyondScopeAreEnqueued(Scheduler):
    def within_scope(self, op):
        return super().within_scope(op) and list(op.ancestors())[:-1]


@mutant
class DefinersBeyondScopeAreEnqueued(Scheduler):
    def enqueue_definers(self, erased):
        scope, self.scope = self.scope, list(erased.ancestors())[-1].regions[0]
        super().enqueue_definers(erased)
        self.scope = scope


@mutant
class DefaultScopeIsTheModule(Extent):
    def closest_common_region(self):
        return None


@mutant
class ExistingOpsAdmitsNewOnes(Scheduler):
    def admit_new(self, op):
        self.admitted.add(op)


@mutant
class NewOpsAreNeverAdmitted(Scheduler):
    def admit_new(self, op):
        pass


@mutant
class ModifiedOpIsAdmittedAsNew(Scheduler):
    def op_modified(self, op):
        self.admit_new(op)
        super().op_modified(op)


@mutant
class RewriteLimitIsOffByOne(GreedyDriver):
    def may_rewrite(self, rewrites):
        return super().may_rewrite(rewrites - 1)


@mutant
class RewriteLimitIsIgnored(GreedyDriver):
    def may_rewrite(self, rewrites):
        return True


@mutant
class IterationLimitIsOffByOne(RegionDriver):
    def iterations(self):
        limit = self.config.max_iterations
        return super().iterations() if limit is None else range(limit + 1)


@mutant
class NoLimitMeansOneIteration(RegionDriver):
    def iterations(self):
        return range(1) if self.config.max_iterations is None else super().iterations()


@mutant
class IterationLimitCountsAsConvergence(RegionDriver):
    def run(self):
        super().run()
        return True


@mutant
class RewriteLimitCountsAsConvergence(OpDriver):
    def run(self):
        super().run()
        return True


@mutant
class OneIterationIsTakenForAFixedPoint(RegionDriver):
    def iterate(self, region):
        again = super().iterate(region)
        self.changed |= again
        return False


@mutant
class ChangedCoversLastIterationOnly(RegionDriver):
    def iterate(self, region):
        self.changed = False
        return super().iterate(region)


@mutant
class ChangedMissesDeadOps(OpDriver):
    def run(self):
        rewrites = []
        self.context.on(PatternEnded, lambda event: rewrites.append(event.success))
        self.context.on(FolderApplied, lambda event: rewrites.append(event.op.name != CAST))
        converged = super().run()
        self.changed = any(rewrites)
        return converged


@mutant
class AllErasedMeansAny(OpDriver):
    def all_erased(self):
        return any(map(self.rewriter.is_gone, self.extent.ops))


@mutant
class LowestBenefitGoesFirst(GreedyDriver):
    def rank(self, pattern):
        return super().rank(replace(pattern, benefit=-pattern.benefit))


@mutant
class AnyOpPatternsGoLast(GreedyDriver):
    def rank(self, pattern):
        return pattern.root is None, super().rank(pattern)


@mutant
class PatternsAreOrderedByAddress(GreedyDriver):
    def __init__(self, context, extent):
        super().__init__(context, extent)
        self.by_address = context.case.patterns[:: (-1) ** next(ADDRESSES)]

    def rank(self, pattern):
        return super().rank(pattern), self.by_address.index(pattern)


@mutant
class TopDownSkipsNestedOps(RegionDriver):
    def traversal(self, region):
        return region.ops() if self.config.top_down else super().traversal(region)


@mutant
class TopDownRunsBackwards(Worklist):
    def reverse(self):
        pass


@mutant
class MoveGoesUnheard(Listener):
    def op_changed(self, kind, event):
        if not isinstance(event, OpMoved):
            super().op_changed(kind, event)


@mutant
class MatchingGoesOnAfterARewrite(GreedyDriver):
    def apply_best_pattern(self, op):
        applied = super().apply_best_pattern(op)
        for pattern in self.patterns_for(op) if self.rewriter.is_gone(op) else ():
            if pattern.guards:
                Rewrite(self.context, self.rewriter, pattern, op).run()
        return applied
