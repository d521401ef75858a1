"""The checks that only the greedy drivers and the walk driver need."""

from __future__ import annotations

from refmodel.errors import CaseError, MisuseError
from refmodel.greedy.driver import GreedyDriver
from refmodel.greedy.walk import WalkDriver
from refmodel.ir.core import Block, Operation
from refmodel.outcome import Outcome
from refmodel.patterns.language import Pattern
from refmodel.rewriting.events import BlockErased, BlockInserted, OpErased, OpInserted, PatternEnded
from refmodel.rewriting.parts import Context

SPARE_FUEL = 2_000
FUEL_PER_OP = 100
LONGEST_ID = 10_000
"""An id grows with each rewrite that led to its op, so a loop would exhaust memory first."""


class Fuel:
    """Spent on each pattern applied, and on each op created, as a clone can double the IR."""

    def __init__(self, context: Context, ops: int) -> None:
        self.left = SPARE_FUEL + FUEL_PER_OP * ops
        context.on(OpInserted, lambda event: self.spend(event.op))
        context.on(PatternEnded, lambda event: self.spend(event.op) if event.success else None)

    def spend(self, op: Operation) -> None:
        self.left -= 1
        if self.left < 0 or len(op.id) > LONGEST_ID:
            raise CaseError(
                f"the patterns do not stop rewriting op '{op.id[:40]}' ({op.name}):"
                " set max_rewrites and max_iterations low enough to end the run"
            )


class MeteredDriver(GreedyDriver):
    def run(self) -> bool:
        Fuel(self.context, len(self.extent.module.walk()))
        return super().run()


class MeteredWalk(WalkDriver):
    def run(self, top: Operation) -> Outcome:
        Fuel(self.context, len(top.walk()))
        return super().run(top)


class CheckedWalk(WalkDriver):
    """A pattern may erase only its root, what is within that, and what it has itself created."""

    def run(self, top: Operation) -> Outcome:
        self.context.on(OpInserted, lambda event: self.erasable.add(event.op))
        self.context.on(BlockInserted, lambda event: self.erasable.add(event.block))
        self.context.on(OpErased, lambda event: self.check_erasure(event.op))
        self.context.on(BlockErased, lambda event: self.check_erasure(event.block))
        return super().run(top)

    def apply(self, pattern: Pattern, op: Operation) -> bool:
        ops = op.walk()
        blocks = (block for each in ops for region in each.regions for block in region.blocks)
        self.erasable: set[Operation | Block] = {*ops, *blocks}
        self.culprit = f"pattern '{pattern.name}', on op '{op.id}'"
        return super().apply(pattern, op)

    def check_erasure(self, part: Operation | Block) -> None:
        if part not in self.erasable:
            raise MisuseError(f"{self.culprit}: in a walk, nothing outside the root may be erased")


class CheckedDriver(GreedyDriver):
    def run(self) -> bool:
        converged = super().run()
        for region in filter(None, (self.extent.region, self.extent.scope)):
            if (op := region.parent) and self.rewriter.is_gone(op):
                raise MisuseError(
                    f"op '{op.id}' holds the driver's region or scope, and was erased"
                )
        return converged


FUEL, MISUSE = (MeteredDriver, MeteredWalk), (CheckedDriver, CheckedWalk)
