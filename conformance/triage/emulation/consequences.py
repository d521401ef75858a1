"""What MLIR's conversion driver does once a bug has broken one of its invariants.

These overrides are part of every emulation. They change nothing until a bug has fired, except for
what is open in any case: the order of materializations.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from conformance.triage.emulation.bug import RUN, Stop, undefined
from conformance.triage.emulation.mapping import TAKEN
from refmodel.checks.fuel import MAX_ATTEMPTS_PER_OP
from refmodel.conversion.casts import Casts
from refmodel.conversion.commit import Commit
from refmodel.conversion.immediate import ImmediateRewriter
from refmodel.conversion.legalizer import Legalizer
from refmodel.conversion.mapping import ValueMapping, Values
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.conversion.rollback import RollbackRewriter
from refmodel.conversion.steps import ConversionRewrite
from refmodel.dialect import is_driver_cast
from refmodel.errors import MisuseError
from refmodel.ir.core import Block, InsertPoint, Operation, Type, Value, types_of
from refmodel.patterns.language import Step
from refmodel.patterns.matcher import Groups, UnresolvedError
from refmodel.rewriter import UserFilter

LONGEST_LINK = 1_000
"""A cycle through a 1:N replacement never repeats a list of values, but makes it grow."""

NULL_ASSERTIONS = ("dyn_cast on a non-existent value", "isa<> used on a null pointer")
NO_BLOCK_ASSERTIONS = ("expected non-null blocks", "Operations without parent blocks have no order")


class NullValue(Value):
    """What an operand holds once its value is destroyed. To look at it is to read address 0."""

    def __init__(self, bug: str) -> None:
        super().__init__("<<NULL TYPE>>", Block(), 0)
        self.bug = bug

    def __getattribute__(self, name: str) -> object:
        if name in ("type", "owner") and RUN.get(None) is not None:
            undefined(self.bug, "crash", assertions=NULL_ASSERTIONS)
        return super().__getattribute__(name)


def drop_uses(values: Iterable[Value], bug: str) -> None:
    for value in values:
        if value.uses:
            value.replace_all_uses_with(NullValue(bug))


def _culprit() -> str | None:
    """The last bug to fire that can lose a value, which the one about plain adaptors cannot."""
    return next((bug for bug in reversed(RUN.get().fired) if bug != TAKEN), None)


class CyclicMapping(ValueMapping):
    """Lets the model's own look-ups end in a cycle, and has MLIR's loop for ever."""

    def chain(self, values: Sequence[Value]) -> list[Values]:
        links: list[Values] = []
        link: Values | None = tuple(values)
        while link and link not in links and len(link) < LONGEST_LINK:
            links.append(link)
            link = self._after(link)
        return links

    def walk_to_the_end(self, value: Value) -> None:
        if self._after(self.chain([value])[-1]) and RUN.get().fired:
            raise Stop("timeout")

    def lookup(self, value: Value, types: Sequence[Type]) -> Values | None:
        self.walk_to_the_end(value)
        return super().lookup(value, types)

    def resolve(self, values: Sequence[Value]) -> Values:
        current, seen = tuple(values), set()
        while current not in seen and len(current) < LONGEST_LINK:
            seen.add(current)
            current = tuple(new for old in current for new in self.replacements.get(old) or (old,))
        return current


class AdaptorInCycle(ConversionRewriter):
    mapping: CyclicMapping

    def without_casts(self, value: Value) -> Values:
        self.mapping.walk_to_the_end(value)
        return super().without_casts(value)


class StepCannotBeTaken(ConversionRewrite):
    """A pattern that a bug has handed the wrong number of values fails, as in the adapters."""

    def perform(self, step: Step) -> bool:
        try:
            return super().perform(step)
        except MisuseError:
            return False

    def run_steps(self) -> bool:
        """Without rollback, the casts of a failed pattern are erased even if they are in use."""
        applied = super().run_steps()
        if not applied and isinstance(self.rewriter, ImmediateRewriter) and (bug := _culprit()):
            results = (value for cast in self.rewriter.pattern_casts for value in cast.results)
            if any(value.uses for value in results):
                undefined(bug, "crash", "anything")
        return applied

    def note(self, old: Sequence[Value], new: Groups) -> None:
        if len(old) != len(new) and not self.pattern.steps[self.index].converts_signature:
            raise UnresolvedError
        super().note(old, new)


class ReplacedTwice(RollbackRewriter):
    """A bug has led the conversion to where a pattern replaces an op that is already gone."""

    def replace_op_with_multiple(self, op: Operation, groups: Groups) -> None:
        if self.is_gone(op) and (bug := _culprit()):
            undefined(bug, "crash", "anything")
        super().replace_op_with_multiple(op, groups)


class DestroyedWhileInUse(Commit):
    """A user that was given no replacement, or a stale one, is left with a null operand."""

    def destroy_garbage(self) -> None:
        super().destroy_garbage()
        if bug := _culprit():
            for part in self.garbage:
                drop_uses(_defined_in(part), bug)


def _defined_in(part: Operation | Block) -> list[Value]:
    blocks = [block for op in part.walk() for region in op.regions for block in region.blocks]
    blocks += [part] if isinstance(part, Block) else []
    results = [result for op in part.walk() for result in op.results]
    return results + [argument for block in blocks for argument in block.arguments]


class CastOfUnlinkedOp(Casts):
    """A cast of a value whose op the commit has unlinked gets no block, and then a null operand.

    A cast of several values fails sooner, when their places are compared.
    """

    def __init__(self) -> None:
        super().__init__()
        self.nowhere = Block()

    def point_after(self, values: Sequence[Value]) -> InsertPoint:
        """So does a cast of several values in a block that has left its region."""
        homeless = any(value.block and value.block.region is None for value in values)
        if len(values) > 1 and homeless and (bug := _culprit()):
            undefined(bug, "crash")
        return super().point_after(values)

    def point_after_one(self, value: Value) -> InsertPoint:
        if value.block is None and (bug := _culprit()):
            undefined(bug, "crash", "dangling", assertions=(*NULL_ASSERTIONS, *NO_BLOCK_ASSERTIONS))
            return InsertPoint.start(self.nowhere)
        return super().point_after_one(value)


class UnlinkedOpsAreCompared(ConversionRewriter):
    """A user and a replacement that the commit has both unlinked count as being in one block."""

    def replace_later_uses(self, old: Value, new: Value, chosen: UserFilter = bool) -> None:
        unlinked = new.block is None and any(user.block is None for user in old.users())
        if unlinked and (bug := _culprit()):
            undefined(bug, "crash", assertions=NO_BLOCK_ASSERTIONS)
        super().replace_later_uses(old, new, chosen)


class RingOfDriverCasts(Casts):
    """The search for a round trip never leaves a ring of casts, unless one has the wanted types."""

    def round_trip_inputs(self, cast: Operation) -> list[Value] | None:
        ring = ring_behind(self, cast)
        if ring and all(map(is_driver_cast, ring)) and RUN.get().fired:
            raise Stop("timeout")
        return super().round_trip_inputs(cast)


def ring_behind(casts: Casts, cast: Operation) -> list[Operation]:
    """The ring that the search for the cast's round trip ends up in, if it does."""
    seen: list[Operation] = []
    link: Operation | None = cast
    while link and types_of(link.operands) != types_of(cast.results):
        if link in seen:
            return seen[seen.index(link) :]
        seen.append(link)
        link = casts.feeding_cast(link)
    return []


class FailuresLast(Casts):
    """Builds every materialization that another order would build before the first failure."""

    def reconcile(self) -> None:
        super().reconcile()
        for cast, why in list(self.unresolved.items()):
            if not why.materializer(types_of(cast.results)):
                self.unresolved[cast] = self.unresolved.pop(cast)


class SearchLastsLonger(Legalizer):
    """A bug can make a short search exponential. It is followed as far as the real one went."""

    def max_attempts(self) -> int:
        return max(MAX_ATTEMPTS_PER_OP, RUN.get().tried)


ALL = (
    SearchLastsLonger,
    CyclicMapping,
    AdaptorInCycle,
    StepCannotBeTaken,
    ReplacedTwice,
    DestroyedWhileInUse,
    CastOfUnlinkedOp,
    UnlinkedOpsAreCompared,
    RingOfDriverCasts,
    FailuresLast,
)
