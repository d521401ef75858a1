"""The checks that only the greedy drivers need."""

from __future__ import annotations

from refmodel.errors import CaseError, MisuseError
from refmodel.events import OpInserted, PatternEnded
from refmodel.greedy.driver import GreedyDriver
from refmodel.ir.core import Operation

SPARE_FUEL = 2_000
FUEL_PER_OP = 100
LONGEST_ID = 10_000
"""An id grows with each rewrite that led to its op, so a loop would exhaust memory first."""


class MeteredDriver(GreedyDriver):
    """Spends fuel on each pattern applied, and on each op created, as a clone can double the IR."""

    def run(self) -> bool:
        self.fuel = SPARE_FUEL + FUEL_PER_OP * len(self.extent.all_ops)
        self.context.on(OpInserted, lambda event: self.spend(event.op))
        self.context.on(PatternEnded, lambda event: self.spend(event.op) if event.success else None)
        return super().run()

    def spend(self, op: Operation) -> None:
        self.fuel -= 1
        if self.fuel < 0 or len(op.id) > LONGEST_ID:
            raise CaseError(
                f"the patterns do not stop rewriting op '{op.id[:40]}' ({op.name}):"
                " set max_rewrites and max_iterations low enough to end the run"
            )


class CheckedDriver(GreedyDriver):
    def run(self) -> bool:
        converged = super().run()
        for region in filter(None, (self.extent.region, self.extent.scope)):
            if (op := region.parent) and self.rewriter.is_gone(op):
                raise MisuseError(
                    f"op '{op.id}' holds the driver's region or scope, and was erased"
                )
        return converged


FUEL, MISUSE = (MeteredDriver,), (CheckedDriver,)
