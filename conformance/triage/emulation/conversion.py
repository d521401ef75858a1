"""The bugs of MLIR's conversion driver in folding, in no-rollback mode and in reconciling casts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from math import prod
from random import Random

from conformance.triage.emulation.bug import (
    RUN,
    Bug,
    Stop,
    choose,
    fail_assertion,
    fire,
    hang,
    undefined,
)
from conformance.triage.emulation.consequences import drop_uses, ring_behind
from refmodel.conversion.casts import Casts
from refmodel.conversion.immediate import ImmediateRewriter
from refmodel.conversion.legalizer import FatalError, Legalizer
from refmodel.dialect import FoldResult, is_driver_cast, kind_of
from refmodel.events import Event
from refmodel.ir.core import Operation, Value
from refmodel.patterns.language import Pattern
from refmodel.rewriter import UserFilter

SELF_FOLD = "self-folding-cast-erased"
SELF_FOLD_LOOPS = "self-fold-counts-as-change"
FOLD_CYCLE = "fold-closes-mapping-cycle"
ABORT = "abort-reads-erased-op"
UNHEARD = "no-rollback-replacement-unheard"
RING = "ring-of-casts-hangs"
ORDER = "reconciliation-order-varies"
ONE_PASS = "exposed-round-trip-stays"
INHERITED = "pattern-inherits-folded-constants"

EVERY_ORDER_UP_TO = 5
SHUFFLES = 400
"""More casts than the first number are reconciled in that many random orders, not in all."""
MOST_RESULTS = 32  # With more, the shuffles may have missed some, and trying all takes too long.


class FoldsToItself(Legalizer):
    """A cast that folds to its own result is replaced with it. With rollback, look-ups loop."""

    def leads_back(self, value: Value, op: Operation) -> bool:
        if value.owner is op:
            fire(SELF_FOLD)
            return False
        return super().leads_back(value, op)


class ErasedWhileInUse(ImmediateRewriter):
    """Without rollback that cast is erased at once, and its users are left with null operands.

    The rewriter makes them null only if it has a listener. Otherwise they point to freed memory.
    """

    def replace_op(self, op: Operation, values: Sequence[Value]) -> None:
        used = {result for result in op.results if result.uses}
        for result, value in zip(op.results, values, strict=True):
            used = used - {result} | {value} if result in used else used
        if not used.isdisjoint(op.results):
            fail_assertion(SELF_FOLD, "expected 'op' to have no uses")
        super().replace_op(op, values)
        if not self.context.case.listener and any(result.uses for result in op.results):
            undefined(SELF_FOLD, "crash", "timeout", "dangling")
        drop_uses(op.results, SELF_FOLD)


class SelfFoldNeverEnds(Legalizer):
    """A single result that folds to itself means "folded in place", so the folder is run again."""

    def fold(self, op: Operation) -> FoldResult:
        folded = super().fold(op)
        if folded == op.results and kind_of(op.name) == "unguarded_add":
            hang(SELF_FOLD_LOOPS)
        return folded


class FoldClosesCycle(Legalizer):
    """An op is replaced with what it folds to, even if that value leads back to the op."""

    def leads_back(self, value: Value, op: Operation) -> bool:
        if value.owner is op:
            return super().leads_back(value, op)
        if super().leads_back(value, op):
            fire(FOLD_CYCLE)
        return False


class PatternInheritsConstants(Legalizer):
    """A fold's constants stay on the list of new ops, until the next fold or pattern clears it.

    If patterns come before folds, the first one that is tried has them among its own products.
    """

    inherited: Sequence[Operation] = ()
    folded: Operation  # It counts as modified, though it has been replaced.

    def fold_values(self, op: Operation, folded: list[Value | str]) -> list[Value] | None:
        values = super().fold_values(op, folded)
        if self.case.conversion.folding == "after-patterns":
            definers = (value.defining_op for value in values or ())
            self.inherited = [new for new in definers if new and new.block is None]
            self.folded = op
        return values

    def with_fold(self, op: Operation) -> bool:
        self.inherited = ()
        legalized = super().with_fold(op)
        self.inherited = ()
        return legalized

    def apply(self, op: Operation, pattern: Pattern) -> bool:
        inherited, self.inherited = self.inherited, ()
        folded = [self.folded] if inherited else []
        applied = super().apply(op, pattern)
        self.rewriter.products.modified.update(dict.fromkeys(folded))
        if applied and any(each is not op for each in inherited):
            fire(INHERITED)
            self.rewriter.products.created[:0] = inherited
        return applied


class AbortNamesErasedOps(Legalizer):
    """The abort's message reads the name of each of the pattern's products, erased or not."""

    aborting = False

    def legalize_products(self, ops: Iterable[Operation], checkpoint: int) -> bool:
        ops = list(ops)
        try:
            return super().legalize_products(ops, checkpoint)
        except FatalError:
            if not self.aborting and any(map(self.rewriter.is_gone, ops)):
                undefined(ABORT, "crash", "timeout")
            self.aborting = True  # Only the innermost pattern is named.
            raise


class ReplacedUsesAreUnheard(ImmediateRewriter):
    """Without rollback, the users of a replaced value are changed behind the listener's back."""

    def replace_later_uses(self, old: Value, new: Value, chosen: UserFilter = bool) -> None:
        lost: list[Event] = []
        emit, self.emit = self.emit, lost.append
        super().replace_later_uses(old, new, chosen)
        self.emit = emit
        if lost and self.context.case.listener:
            fire(UNHEARD)


class RingInTheInput(Casts):
    """The search for a round trip also loops in a ring that the case's own casts form."""

    def round_trip_inputs(self, cast: Operation) -> list[Value] | None:
        if (ring := ring_behind(self, cast)) and not all(map(is_driver_cast, ring)):
            hang(RING)
        return super().round_trip_inputs(cast)


class ReconciledInOnePass(Casts):
    """Each cast is looked at once, though bypassing a later one may make a round trip of it."""

    def exposed_round_trip(self) -> Operation | None:
        plain = Casts.round_trip_inputs  # MLIR does not search again, so no ring can hang it here.
        used = (cast for cast in self.unresolved if any(value.uses for value in cast.results))
        if any(plain(self, cast) is not None for cast in used):
            fire(ONE_PASS)
        return None


class ReconciledByAddress(Casts):
    """Casts are reconciled in the order of a hash table of their addresses, which may be any."""

    def reconciliation_order(self) -> list[Operation]:
        order: list[Operation] = []
        earlier_choices = len(RUN.get().options)
        for group in _connected(super().reconciliation_order()):
            results: dict[object, Sequence[Operation]] = {}
            for each in _orders(group):
                results.setdefault(result := self.result_of(each), each)
                if result is None:
                    break
            if choice := choose(len(results)) if len(results) > 1 else 0:
                fire(ORDER)
            order += list(results.values())[choice]
        options = RUN.get().options
        if len(options) > earlier_choices and prod(options) > MOST_RESULTS:
            undefined(ORDER, "other casts")
        return order

    def result_of(self, order: Sequence[Operation]) -> object:
        """The operands that would remain after this order. None if there is no round trip."""
        users = dict.fromkeys(user for cast in order for v in cast.results for user in v.users())
        fired = dict(RUN.get().fired)
        before = {op: list(op.operands) for op in (*order, *users)}
        try:
            if all(self.round_trip_inputs(cast) is None for cast in order):
                return None
            for cast in order:
                self.bypass(cast)
            kept = [op for op in users if op not in order]
            for op in kept:
                definers = {value.owner for value in op.operands}
                kept += [cast for cast in order if cast in definers and cast not in kept]
            return frozenset((op, *op.operands) for op in kept)
        except Stop:
            return "no end"
        finally:
            RUN.get().fired = fired
            for op, operands in before.items():
                if op.operands != operands:
                    op.set_operands(operands)


def _connected(casts: list[Operation]) -> Iterator[list[Operation]]:
    """The groups of casts whose order may matter: those that use each other, through any casts."""
    left = dict.fromkeys(casts)
    while left:
        group = [next(iter(left))]
        for op in group:
            near = [v.defining_op for v in op.operands] + [u for v in op.results for u in v.users()]
            group += (n for n in dict.fromkeys(near) if n and n.name == op.name and n not in group)
        yield [cast for cast in left if cast in group]
        for op in group:
            left.pop(op, None)


def _orders(casts: list[Operation]) -> Iterator[Sequence[Operation]]:
    """The given order comes first."""
    if len(casts) <= EVERY_ORDER_UP_TO:
        yield from permutations(casts)
    else:
        random = Random(0)
        yield casts
        yield from (random.sample(casts, len(casts)) for _ in range(SHUFFLES))


BUGS = [
    Bug(SELF_FOLD, (FoldsToItself, ErasedWhileInUse)),
    Bug(SELF_FOLD_LOOPS, (SelfFoldNeverEnds,)),
    Bug(FOLD_CYCLE, (FoldClosesCycle,)),
    Bug(INHERITED, (PatternInheritsConstants,)),
    Bug(ABORT, (AbortNamesErasedOps,)),
    Bug(UNHEARD, (ReplacedUsesAreUnheard,)),
    Bug(RING, (RingInTheInput,)),
    Bug(ONE_PASS, (ReconciledInOnePass,)),
    Bug(ORDER, (ReconciledByAddress,)),
]
