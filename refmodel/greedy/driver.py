"""The two greedy drivers, and the worklist loop that they share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count

from refmodel.case import Case
from refmodel.dialect import traits
from refmodel.greedy import block_merging, dead_code, folding
from refmodel.greedy.fuel import Fuel, MeteredRewriter
from refmodel.greedy.worklist import Scheduler
from refmodel.ir.core import Operation, Region
from refmodel.listener import Listener
from refmodel.outcome import Attempt
from refmodel.patterns.interpreter import Interpreter
from refmodel.patterns.language import Fail, Pattern
from refmodel.patterns.matcher import Matcher


class GreedyDriver:
    """`existing` holds the ops that a strict mode admits from the start."""

    def __init__(
        self,
        case: Case,
        scope: Region,
        existing: Iterable[Operation],
        observer: Listener,
        fuel: Fuel,
    ) -> None:
        self.case = case
        self.config = case.greedy
        self.observer = observer
        self.fuel = fuel
        self.scheduler = Scheduler(scope, self.config.strictness, existing, observer)
        self.worklist = self.scheduler.worklist
        self.rewriter = MeteredRewriter(self.scheduler, fuel)
        self.trace: list[Attempt] = []
        self.interpreter = Interpreter(case, self.rewriter, self.trace)
        self.ranked: dict[str, list[Pattern]] = {}
        self.changed = False

    def process_worklist(self) -> bool:
        """Visit ops until none waits or the limit is reached. Says whether anything changed."""
        changed, rewrites = False, 0
        while self.worklist.ops and self.may_rewrite(rewrites):
            op = self.worklist.pop()
            if self.erase_if_dead(op) or self.fold(op):
                changed = True
            elif self.apply_best_pattern(op):
                changed = True
                rewrites += 1
        return changed

    def may_rewrite(self, rewrites: int) -> bool:
        """Only patterns count towards the limit; folds and erasures are free."""
        return self.config.max_rewrites is None or rewrites < self.config.max_rewrites

    def erase_if_dead(self, op: Operation) -> bool:
        dead = dead_code.is_trivially_dead(op)
        if dead:
            self.rewriter.erase_op(op)
        return dead

    def fold(self, op: Operation) -> bool:
        return self.config.fold and folding.try_fold(self.rewriter, op, self.trace)

    def apply_best_pattern(self, op: Operation) -> bool:
        for pattern in self.patterns_for(op):
            self.observer.pattern_begin(pattern.name, op)
            applied = self.interpreter.apply(pattern, op)
            self.observer.pattern_end(pattern.name, applied)
            if applied:
                self.fuel.spend(op)
                return True
        return False

    def patterns_for(self, op: Operation) -> list[Pattern]:
        if op.name not in self.ranked:
            rooted = [pattern for pattern in self.case.patterns if pattern.root in (op.name, None)]
            self.ranked[op.name] = sorted(rooted, key=self.rank)
        return self.ranked[op.name]

    def rank(self, pattern: Pattern) -> tuple[float, float]:
        """Highest benefit first; then those with a root; then in the order of registration."""
        return -pattern.benefit, pattern.root is None


class OpDriver(GreedyDriver):
    """`applyOpPatternsGreedily`: starts from a list of ops, and follows the changes from there."""

    def run(self, ops: Sequence[Operation]) -> bool:
        """Says whether it converged."""
        for op in ops:
            self.worklist.push(op)
        self.changed = self.process_worklist()
        return not self.worklist.ops

    def all_erased(self, ops: Sequence[Operation]) -> bool:
        return all(map(self.rewriter.is_gone, ops))


class RegionDriver(GreedyDriver):
    """`applyPatternsGreedily`: visits every op of a region, again and again until none changes."""

    def run(self, region: Region) -> bool:
        """Says whether it converged, which a run of no iterations does."""
        again = False
        for _ in self.iterations():
            again = self.iterate(region)
            self.changed |= again
            if not again:
                break
        return not again

    def iterations(self) -> Iterable[int]:
        limit = self.config.max_iterations
        return count() if limit is None else range(limit)

    def iterate(self, region: Region) -> bool:
        """Says whether another iteration is needed."""
        self.seed(region)
        # Patterns need not cope with the cycles that are valid in unreachable code.
        again = dead_code.erase_unreachable_blocks(self.rewriter, region)
        again |= self.process_worklist()
        if self.config.simplify != "disabled":
            again |= self.simplify(region)
        return again

    def seed(self, region: Region) -> None:
        """Enqueue every op, merging and hoisting constants on the way."""
        self.worklist.clear()
        constants = folding.ConstantPool(self.rewriter, self.observer)
        for op in self.traversal(region):
            if not (self.config.merge_constants and traits(op).constant) or constants.keeps(op):
                self.scheduler.enqueue(op)
        if self.config.top_down:
            self.worklist.reverse()
        # Every op is visited after this, so it calls for no further iteration. MLIR 22 leaves it
        # out of `changed` as well, which breaks `greedy.flags`.
        self.changed |= constants.changed

    def traversal(self, region: Region) -> list[Operation]:
        if self.config.top_down:
            return region.walk()
        return [nested for op in region.ops() for nested in op.walk_postorder()]

    def simplify(self, region: Region) -> bool:
        again = dead_code.erase_unreachable_blocks(self.rewriter, region)
        live = dead_code.find_live(region)
        again |= dead_code.erase_dead_ops(self.rewriter, region, live)
        lost_arguments = dead_code.erase_dead_arguments(region, live)
        if self.config.simplify == "aggressive":
            again |= block_merging.merge_identical_blocks(self.rewriter, region)
            again |= block_merging.drop_redundant_arguments(self.rewriter, region)
        # MLIR 22 does not count lost arguments as a change. The model stops where MLIR does,
        # unless that would break `greedy.fixed-point`.
        self.changed |= lost_arguments
        return again or (lost_arguments and self.can_still_rewrite(region))

    def can_still_rewrite(self, region: Region) -> bool:
        return self.may_rewrite(0) and any(
            Fail() not in pattern.steps and Matcher(self.case, op).matches(pattern)
            for op in region.walk()
            if self.scheduler.admits(op) and self.scheduler.within_scope(op)
            for pattern in self.patterns_for(op)
        )
