"""What MLIR did before release 22, each as an override. They give an upgrade's changes a cause.

No violation of a release that still does one of these is excused by it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from conformance.triage.emulation.bug import Bug, misreport
from refmodel.conversion import log
from refmodel.conversion.casts import Materialization
from refmodel.conversion.legalizer import FatalError, Legalizer
from refmodel.conversion.mapping import Values
from refmodel.conversion.rollback import RollbackRewriter
from refmodel.dialect.folders import FoldResult, fold
from refmodel.greedy.folding import ConstantPool
from refmodel.ir.core import InsertPoint, Operation, Region, Value
from refmodel.patterns.language import Pattern
from refmodel.rewriting.events import FolderApplied
from refmodel.rewriting.rewriter import Rewriter

LOCATION = "hoisted-constant-keeps-location"
REFOLDS = "fold-in-place-is-repeated"
MODIFIES = "fold-is-a-modification"
ROLLS_BACK = "failed-fold-is-rolled-back"
NO_PRODUCTS = "folded-constants-are-no-products"
NO_STAND_IN = "dropped-result-has-no-stand-in"
NO_CASTS = "adaptor-skips-casts"
NO_MATCH = "one-to-one-pattern-does-not-match"


@dataclass(frozen=True, kw_only=True)
class Former(Bug):
    """An old behaviour, named after the change that ended it."""

    sentence: str  # What that change means for the author of a pattern.
    fixes: str = ""  # The recorded bug, for the cases in which it breaks a law.


class HoistingLosesLocation(ConstantPool):
    def hoist(self, op: Operation, home: Region) -> None:
        super().hoist(op, home)
        misreport(LOCATION)
        op.id = ""


class CreateOrFoldFoldsOnce(Rewriter):
    def insert_or_fold(self, op: Operation, at: InsertPoint) -> list[Value]:
        if fold(op) != []:
            return super().insert_or_fold(op, at)
        misreport(REFOLDS)
        self.insert_op(op, at)
        return op.results


class ConversionFoldsOnce(Legalizer):
    def fold(self, op: Operation) -> FoldResult:
        if (folded := fold(op)) != []:
            return super().fold(op)
        misreport(REFOLDS)
        self.emit(FolderApplied(op))
        return folded


class FoldBypassesRewriter(Legalizer):
    def fold(self, op: Operation) -> FoldResult:
        if isinstance(self.rewriter, RollbackRewriter):
            misreport(MODIFIES)
            self.rewriter.log[-1] = log.Entry()  # In place of the start of the modification.
        return super().fold(op)


class FailedFoldErasesItsConstants(Legalizer):
    """The constants are legalized before the op is replaced."""

    def fold_values(self, op: Operation, folded: list[Value | str]) -> list[Value] | None:
        values, rewriter = super().fold_values(op, folded), self.rewriter
        constants = [new for each in values or () if (new := each.defining_op) and not new.block]
        if not (constants and isinstance(rewriter, RollbackRewriter)):
            return values
        misreport(ROLLS_BACK)
        start = rewriter.log[-1]
        for constant in constants:
            rewriter.insert_op(constant, InsertPoint.before(op))
        if all(map(self.legalize, constants)):
            return values
        for constant in (each for each in constants if not rewriter.is_gone(each)):
            rewriter.erase_op(constant)
        rewriter.log[:] = [*(each for each in rewriter.log if each is not start), start]
        return None


class NextPatternInheritsConstants(Legalizer):
    left_over: Sequence[Operation] = ()

    def fold_values(self, op: Operation, folded: list[Value | str]) -> list[Value] | None:
        values = super().fold_values(op, folded)
        definers = (value.defining_op for value in values or ())
        self.left_over = [*self.left_over, *(new for new in definers if new and not new.block)]
        return values

    def apply(self, op: Operation, pattern: Pattern) -> bool:
        inherited, self.left_over = self.left_over, ()
        applied = super().apply(op, pattern)
        if applied and inherited:
            misreport(NO_PRODUCTS)
            self.rewriter.products.created[:0] = inherited
        return applied


class DroppedResultGetsStandIn(RollbackRewriter):
    def replace_op_with_multiple(self, op: Operation, groups: Sequence[Sequence[Value]]) -> None:
        pairs = zip(op.results, groups, strict=True)
        super().replace_op_with_multiple(op, [new or self.stand_in(old, op) for old, new in pairs])

    def stand_in(self, old: Value, op: Operation) -> Values:
        misreport(NO_STAND_IN)
        why = Materialization("source", old, self.converter)
        return self.adapt((), [old.type], InsertPoint.after(op), why, op.id)


class AdaptorStartsFromCasts(RollbackRewriter):
    def without_casts(self, value: Value) -> Values:
        newest = self.mapping.chain([value])[-1]
        if newest != super().without_casts(value):
            misreport(NO_CASTS)
        return newest

    def cast_inputs(self, value: Value) -> Values:
        newest = self.mapping.chain([value])[-1]
        if newest != super().cast_inputs(value):
            misreport(NO_CASTS)
        return newest


class OneToOnePatternAborts(Legalizer):
    def apply(self, op: Operation, pattern: Pattern) -> bool:
        if pattern.one_to_one:
            self.rewriter.begin_pattern(self.case.driver_converter(pattern))
            if any(len(group) != 1 for group in self.rewriter.adaptor(op) or ()):
                misreport(NO_MATCH)
                raise FatalError("the pattern does not support 1:N conversion")
        return super().apply(op, pattern)


# Later overrides wrap earlier ones.
_ALL = (
    Former(
        LOCATION,
        (HoistingLosesLocation,),
        sentence="A constant that the greedy driver hoists within its block now keeps its "
        "location, where patterns and listeners saw an unknown one.",
    ),
    Former(
        REFOLDS,
        (CreateOrFoldFoldsOnce, ConversionFoldsOnce),
        sentence="`createOrFold` and a conversion now fold again after a fold in place, so a "
        "pattern may get an existing value or a constant where it got a new op.",
    ),
    Former(
        MODIFIES,
        (FoldBypassesRewriter,),
        sentence="A conversion now treats each try at folding as a modification of the op. A "
        "listener hears of one that folds, and one that does not fold reorders the uses of its "
        "operands, and so the notifications about their users.",
        fixes="in-place-fold-untracked",
    ),
    Former(
        NO_PRODUCTS,
        (NextPatternInheritsConstants,),
        sentence="The constants of a fold before patterns no longer count as products of the next "
        "pattern, so they are legalized in turn, and that pattern cannot fail on their account.",
    ),
    Former(
        ROLLS_BACK,
        (FailedFoldErasesItsConstants,),
        sentence="A conversion now replaces a folded op before it legalizes the new constants, and "
        "rolls back if that fails. A listener no longer hears of constants that come and go.",
    ),
    Former(
        NO_STAND_IN,
        (DroppedResultGetsStandIn,),
        sentence="A result that is erased, or replaced with no values, no longer gets a cast out "
        "of nothing at once. Until the commit, a later pattern's adaptor has the old value.",
    ),
    Former(
        NO_CASTS,
        (AdaptorStartsFromCasts,),
        sentence="An adaptor now has an operand's replacement, or one cast of it. It no longer "
        "starts from the latest cast that was made for another pattern.",
        fixes="plain-pattern-gets-cast",
    ),
    Former(
        NO_MATCH,
        (OneToOnePatternAborts,),
        sentence="A pattern without the 1:N overload now fails to match where it aborted.",
        fixes="one-to-one-pattern-aborts",
    ),
)
FORMER = {each.name: each for each in _ALL}
