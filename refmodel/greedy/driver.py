"""The two greedy drivers, and the worklist loop that they share."""

from collections.abc import Iterable
from itertools import count

from refmodel.greedy.applicator import PatternApplicator
from refmodel.greedy.cse import Eliminator
from refmodel.greedy.dead_code import Liveness
from refmodel.greedy.extent import Extent
from refmodel.greedy.folding import ConstantPool, Folder
from refmodel.greedy.simplifier import Simplifier
from refmodel.greedy.worklist import Scheduler
from refmodel.ir.core import Block, Operation, Region
from refmodel.ir.dominance import reachable_blocks
from refmodel.ir.traits import traits
from refmodel.outcome import Outcome
from refmodel.patterns.language import Pattern
from refmodel.rewriting.events import PatternBegan, PatternEnded
from refmodel.rewriting.parts import Context


class GreedyDriver(PatternApplicator):
    def __init__(self, context: Context, extent: Extent) -> None:
        super().__init__(context)
        self.config = context.case.greedy
        self.extent = extent
        self.scheduler = context.parts[Scheduler](context, extent)
        self.worklist = self.scheduler.worklist
        self.liveness = context.parts[Liveness]()
        self.folder = context.parts[Folder](self.rewriter)
        self.changed = False

    def run(self) -> bool:
        """Says whether the driver converged."""
        raise NotImplementedError

    def process_worklist(self) -> bool:
        """Visit ops until none waits or the limit is reached. Says whether anything changed."""
        changed, rewrites = False, 0
        while self.worklist.ops and self.may_rewrite(rewrites):
            op = self.worklist.pop()
            if self.skips(op):
                continue
            if self.liveness.is_trivially_dead(op):
                self.rewriter.erase_op(op)
                changed = True
            elif self.fold(op):
                changed = True
            elif self.apply_best_pattern(op):
                changed = True
                rewrites += 1
        return changed

    def skips(self, op: Operation) -> bool:
        """Patterns and folders need not cope with the use-def cycles of unreachable code."""
        blocks = (each.block for each in op.ancestors() if each.block and not each.block.is_entry)
        return any(b.region and b not in self.reachable_blocks(b.region) for b in blocks)

    def reachable_blocks(self, region: Region) -> set[Block]:
        return set(reachable_blocks(region))

    def may_rewrite(self, rewrites: int) -> bool:
        """Only patterns count towards the limit; folds and erasures are free."""
        return self.config.max_rewrites is None or rewrites < self.config.max_rewrites

    def fold(self, op: Operation) -> bool:
        return self.config.fold and self.folder.fold(op)

    def apply(self, pattern: Pattern, op: Operation) -> bool:
        self.context.emit(PatternBegan(op, pattern))
        applied = super().apply(pattern, op)
        self.context.emit(PatternEnded(op, pattern, applied))
        return applied


class OpDriver(GreedyDriver):
    """`applyOpPatternsGreedily`: starts from a list of ops, and follows the changes from there."""

    def run(self) -> bool:
        for op in self.extent.ops:
            self.worklist.push(op)
        self.changed = self.process_worklist()
        return not self.worklist.ops

    def all_erased(self) -> bool:
        return all(map(self.rewriter.is_gone, self.extent.ops))


class RegionDriver(GreedyDriver):
    """`applyPatternsGreedily`: visits every op of a region, again and again until none changes."""

    def __init__(self, context: Context, extent: Extent) -> None:
        super().__init__(context, extent)
        self.constants = context.parts[ConstantPool](self.rewriter)
        self.simplifier = context.parts[Simplifier](context, self.rewriter, self.liveness)

    def run(self) -> bool:
        assert self.extent.region is not None
        again = False  # So a run with a limit of 0 iterations converges.
        for _ in self.iterations():
            again = self.iterate(self.extent.region)
            self.changed |= again
            if not again:
                break
        return not again

    def iterations(self) -> Iterable[int]:
        limit = self.config.max_iterations
        return count() if limit is None else range(limit)

    def iterate(self, region: Region) -> bool:
        """Says whether another iteration is needed."""
        # Every op is visited after the constants have moved, so that needs no further iteration.
        self.changed |= self.seed(region)
        again = self.simplifier.erase_unreachable_blocks(region)
        again |= self.process_worklist()
        if self.config.simplify != "disabled":
            again |= self.simplifier.simplify(region)
        if self.config.cse is True:
            again |= self.context.parts[Eliminator](self.rewriter, self.liveness).run(region)
        return again

    def seed(self, region: Region) -> bool:
        """Enqueue every op. Says whether any constant was merged or hoisted on the way."""
        self.worklist.clear()
        self.constants.clear()
        for op in self.traversal(region):
            pooled = self.config.merge_constants and traits(op).constant
            if not pooled or self.constants.keeps(op):
                self.scheduler.enqueue(op)
        if self.config.top_down:
            self.worklist.reverse()
        return self.constants.changed

    def traversal(self, region: Region) -> list[Operation]:
        if self.config.top_down:
            return region.walk()
        return [nested for op in region.ops() for nested in op.walk_postorder()]


def run_greedy(context: Context, module: Operation) -> Outcome:
    extent = context.parts[Extent](context.case.greedy, module)
    kind = context.parts[OpDriver] if extent.region is None else context.parts[RegionDriver]
    driver = kind(context, extent)
    outcome = Outcome("success") if driver.run() else Outcome("failure", failure="not-converged")
    outcome.changed = driver.changed
    outcome.all_erased = driver.all_erased() if isinstance(driver, OpDriver) else None
    return outcome
