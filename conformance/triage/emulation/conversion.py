"""The bugs of MLIR's conversion driver in no-rollback mode, in an analysis and in reconciling."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, permutations
from math import prod
from random import Random

from conformance.triage.emulation.bug import (
    RUN,
    Bug,
    Stop,
    choose,
    fire,
    hang,
    misreport,
    undefined,
)
from refmodel.conversion.casts import Casts
from refmodel.conversion.immediate import ImmediateRewriter
from refmodel.conversion.legalizer import FatalError, Legalizer
from refmodel.conversion.run import Conversion
from refmodel.ir.core import Block, Operation, Value, types_of
from refmodel.ir.traits import traits
from refmodel.observers.listener import Listener
from refmodel.outcome import Outcome
from refmodel.rewriting.events import Event
from refmodel.rewriting.rewriter import UserFilter
from refmodel.rewriting.steps import Rewrite

ABORT = "abort-reads-erased-op"
UNHEARD = "no-rollback-replacement-unheard"
REDIRECTED = "redirected-branch-unheard"
NOTIFIES = "analysis-notifies"
ONE_OP = "analysis-hides-outer-ops"
RING = "ring-of-casts-hangs"
ORDER = "reconciliation-order-varies"
ONE_PASS = "exposed-round-trip-stays"

EVERY_ORDER_UP_TO = 5
SHUFFLES = 400
"""More casts than the first number are reconciled in that many random orders, not in all."""
MOST_RESULTS = 32  # With more, the shuffles may have missed some, and trying all takes too long.


class AbortNamesErasedOps(Legalizer):
    """The abort's message reads the name of each of the pattern's products, erased or not."""

    def legalize_products(self, ops: Iterable[Operation], checkpoint: int) -> bool:
        ops = list(ops)
        try:
            return super().legalize_products(ops, checkpoint)
        except FatalError:
            if any(map(self.rewriter.is_gone, ops)):
                undefined(ABORT)
            raise Stop(Outcome("fatal")) from None  # Only the innermost pattern is named.


class ReplacedUsesAreUnheard(ImmediateRewriter):
    """Without rollback, the users of a replaced value are changed behind the listener's back."""

    def replace_later_uses(self, old: Value, new: Value, chosen: UserFilter = bool) -> None:
        lost: list[Event] = []
        emit, self.emit = self.emit, lost.append
        super().replace_later_uses(old, new, chosen)
        self.emit = emit
        if lost and self.context.case.listener:
            misreport(UNHEARD)


class RedirectedBranchesAreUnheard(ImmediateRewriter):
    """Without rollback, the listener does not hear of the branches to a converted block."""

    def redirect_branches(self, old: Block, new: Block) -> None:
        if old.uses and self.context.case.listener:
            misreport(REDIRECTED)
        old.replace_all_uses_with(new)


class AnalysisNotifies(Listener):
    def hears_of_changes(self) -> bool:
        if not super().hears_of_changes():
            misreport(NOTIFIES)
        return True


class AnalysisCopiesOneOp(Conversion):
    """An analysis copies only the closest isolated op around its roots, without any parent."""

    def convert(self, top: Operation) -> Outcome:
        chains = [list(root.ancestors())[1:] for root in self.target.roots(top)]
        common = (op for op in chains[0] if all(op in chain for chain in chains))
        copied = next((op for op in common if traits(op).isolated), top)
        if self.config.mode != "analysis" or copied is top:
            return super().convert(top)
        fire(ONE_OP)
        copied.detach()
        return super().convert(copied)


class CopyHasNoBlock(Rewrite):
    """A pattern on the copied op itself has nowhere to put a new op, and no parent to look at."""

    def run(self) -> bool:
        if ONE_OP in RUN.get().fired and self.find.root.block is None:
            undefined(ONE_OP)
        return super().run()


class RingOfCastsIsEndless(Casts):
    """The search for a round trip never leaves a ring of casts, unless one has the wanted types."""

    def round_trip_inputs(self, cast: Operation) -> list[Value] | None:
        seen: set[Operation] = set()
        link: Operation | None = cast
        while link and types_of(link.operands) != types_of(cast.results):
            if link in seen:
                hang(RING)
            seen.add(link)
            link = next(iter(self.feeding_cast(link)), None)
        return super().round_trip_inputs(cast)


class ReconciledInOnePass(Casts):
    """Each cast is checked once, though bypassing a later cast may turn it into a round trip."""

    def bypass_round_trips(self, order: Sequence[Operation]) -> None:
        for cast in order:
            self.bypass(cast)
        plain = Casts.round_trip_inputs  # MLIR does not search again, so no ring can hang it here.
        used = (cast for cast in order if any(value.uses for value in cast.results))
        if any(plain(self, cast) is not None for cast in used):
            fire(ONE_PASS)


class ReconciledByAddress(Casts):
    """Casts are reconciled in the order of a hash table of their addresses, which may be any."""

    def bypass_round_trips(self, order: Sequence[Operation]) -> None:
        chosen: list[Operation] = []
        for group in _connected(order):
            results: dict[object, Sequence[Operation]] = {}
            for each in _orders(group):
                results.setdefault(result := self.result_of(each), each)
                if result is None:
                    break
            if len(results) > 1 and prod(RUN.get().options) * len(results) > MOST_RESULTS:
                undefined(ORDER, may_crash=False)
            if choice := choose(len(results)) if len(results) > 1 else 0:
                fire(ORDER)
            chosen += list(results.values())[choice]
        super().bypass_round_trips(chosen)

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


def _connected(casts: Sequence[Operation]) -> Iterator[list[Operation]]:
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
        return permutations(casts)
    random = Random(0)
    return chain([casts], (random.sample(casts, len(casts)) for _ in range(SHUFFLES)))


BUGS = [
    Bug(ABORT, (AbortNamesErasedOps,), by_address=True),
    Bug(UNHEARD, (ReplacedUsesAreUnheard,)),
    Bug(REDIRECTED, (RedirectedBranchesAreUnheard,)),
    Bug(NOTIFIES, (AnalysisNotifies,)),
    Bug(ONE_OP, (AnalysisCopiesOneOp, CopyHasNoBlock)),
    Bug(RING, (RingOfCastsIsEndless,)),
    Bug(ONE_PASS, (ReconciledInOnePass,), by_address=True),
    Bug(ORDER, (ReconciledByAddress,), by_address=True),
]
