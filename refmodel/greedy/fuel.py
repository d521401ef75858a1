"""A bound on the model's work, so that a case whose patterns never stop gets an error."""

from __future__ import annotations

from refmodel.errors import CaseError
from refmodel.ir.core import Operation
from refmodel.listener import Listener
from refmodel.rewriter import Rewriter

SPARE_FUEL = 2_000
FUEL_PER_OP = 100
LONGEST_ID = 10_000
"""An id grows with each rewrite that led to its op, so a loop would exhaust memory first."""


class Fuel:
    """Spent on each pattern applied and each op created. Folds and erasures end by themselves."""

    def __init__(self, ops: int) -> None:
        self.left = SPARE_FUEL + FUEL_PER_OP * ops

    def spend(self, op: Operation) -> None:
        self.left -= 1
        if self.left < 0 or len(op.id) > LONGEST_ID:
            raise CaseError(
                f"the patterns do not stop rewriting op '{op.id[:40]}' ({op.name}):"
                " set max_rewrites and max_iterations low enough to end the run"
            )


class MeteredRewriter(Rewriter):
    """A pattern that clones can double the IR each time, so counting rewrites is not enough."""

    def __init__(self, listener: Listener, fuel: Fuel) -> None:
        super().__init__(listener)
        self.fuel = fuel

    def note_new_op(self, op: Operation) -> None:
        self.fuel.spend(op)
        super().note_new_op(op)
