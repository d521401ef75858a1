"""Greedy drivers that differ from the model and are correct."""

from random import Random

from conformance.evidence.queries import has_unreachable_block
from refmodel.greedy.block_merging import BlockMerger
from refmodel.greedy.driver import GreedyDriver, RegionDriver
from refmodel.greedy.folding import ConstantPool
from refmodel.greedy.simplifier import Simplifier
from refmodel.greedy.worklist import Scheduler, Worklist
from refmodel.ir.traits import traits
from refmodel.patterns.language import Fail
from refmodel.patterns.matcher import Matcher
from variants import Variant


class KeepsOnlyTheFirstOrder(Worklist):
    """The region driver's traversal fixes the order of the ops that it enqueues, and no more."""

    def __init__(self):
        super().__init__()
        self.seeding = False
        self.free = {}  # The ops that were enqueued at any other time.

    def clear(self):
        super().clear()
        self.seeding, self.free = True, {}

    def push(self, op):
        super().push(op)
        if not self.seeding:
            self.free[op] = None

    def pop(self):
        self.seeding = False
        seeded = [op for op in self.ops if op not in self.free]
        op = self.choose([*seeded[-1:], *(op for op in self.free if op in self.ops)])
        self.remove(op)
        self.free.pop(op, None)
        return op


class RandomOrder(KeepsOnlyTheFirstOrder):
    def __init__(self):
        super().__init__()
        self.choose = Random(0).choice  # A second run of a case must pick the same order.


class OldestFirst(KeepsOnlyTheFirstOrder):
    def choose(self, ops):
        return ops[0]


class OuterOpsComeFirst(RegionDriver):
    """Bottom-up is exactly a reversed postorder. MLIR enqueues an op with the first op in it."""

    def seed(self, region):
        changed = super().seed(region)
        if not self.config.top_down:
            waiting = [op for op in self.traversal(region) if op in self.worklist.ops]
            for op in waiting:
                self.worklist.remove(op)
                self.worklist.push(op)
        return changed


class VisitsUnreachableOps(GreedyDriver):
    """Only a use-def cycle makes that unsafe, and the region driver promises nothing about it."""

    def skips(self, op):
        return False


class ChecksTheFixedPoint(RegionDriver):
    """At its limit it looks whether anything is left to do, where MLIR needs an idle iteration."""

    def run(self):
        return super().run() or self.is_at_rest(self.extent.region)

    def is_at_rest(self, region):
        tidies = self.config.fold or self.config.merge_constants
        if tidies or self.config.simplify != "disabled" or has_unreachable_block(region.parent):
            return False
        dead = any(map(self.liveness.is_trivially_dead, region.walk()))
        return not dead and not any(
            Fail() not in pattern.steps and Matcher(self.context.case, op).matches(pattern)
            for op in region.walk()
            for pattern in self.patterns_for(op)
        )


class CountsEveryChange(GreedyDriver):
    """Folds and erasures are rewrites too."""

    def process_worklist(self):
        rewrites = 0
        while self.worklist.ops and self.may_rewrite(rewrites):
            op = self.worklist.pop()
            if self.liveness.is_trivially_dead(op):
                self.rewriter.erase_op(op)
                rewrites += 1
            elif self.fold(op) or self.apply_best_pattern(op):
                rewrites += 1
        return rewrites > 0


class RevisitsUsers(Scheduler):
    def op_modified(self, op):
        super().op_modified(op)
        for user in (user for result in op.results for user in result.users()):
            self.enqueue(user)


class LeavesMovedBystanders(Scheduler):
    """The header has the op-based driver follow uses and new ops, and no more."""

    def __init__(self, context, extent):
        super().__init__(context, extent)
        self.followed = set(extent.ops)

    def op_inserted(self, op):
        self.followed.add(op)
        super().op_inserted(op)

    def op_moved(self, op):
        if op in self.followed:
            super().op_moved(op)


class OnlyIsolationIsABarrier(ConstantPool):
    def home(self, constant):
        op = constant
        while not traits(op.parent).is_barrier:
            op = op.parent
        return op.region


class KeepsDeadCycles(Simplifier):
    """It erases only the arguments that nothing uses, and leaves dead ops to the worklist."""

    def erase_dead_ops(self, root, live):
        for op in root.walk():
            live.update([op, *op.results, *op.operands])
        return super().erase_dead_ops(root, live)


class KeepsRedundantArguments(Simplifier):
    def drop_redundant_arguments(self, root):
        return False


class MergesOnlyEqualBlocks(BlockMerger):
    def op_shape(self, op, local):
        return super().op_shape(op, local), *(each for each in op.operands if each not in local)


class DisabledMeansDisabled(Simplifier):
    def erase_unreachable_blocks(self, root):
        return self.context.case.greedy.simplify != "disabled" and super().erase_unreachable_blocks(
            root
        )


SHUFFLED = Variant("shuffled", RandomOrder)
ALL = [
    SHUFFLED,
    Variant("queue", OldestFirst),
    Variant("outer-ops-come-first", OuterOpsComeFirst),
    Variant("visits-unreachable-ops", VisitsUnreachableOps),
    Variant("checks-the-fixed-point", ChecksTheFixedPoint),
    Variant("counts-every-change", CountsEveryChange),
    Variant("revisits-users", RevisitsUsers),
    Variant("leaves-moved-bystanders", LeavesMovedBystanders),
    Variant("only-isolation-is-a-barrier", OnlyIsolationIsABarrier),
    Variant("keeps-dead-cycles", KeepsDeadCycles),
    Variant("keeps-redundant-arguments", KeepsRedundantArguments),
    Variant("merges-only-equal-blocks", MergesOnlyEqualBlocks),
    Variant("disabled-means-disabled", DisabledMeansDisabled),
]
