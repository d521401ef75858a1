"""The bugs of MLIR's drivers in folding. Most need an op in a use-def cycle."""

from collections.abc import Sequence

from conformance.triage.emulation.broken_ir import NULL_ASSERTIONS, NullValue, drop_uses
from conformance.triage.emulation.bug import Bug, fail_assertion, fire, hang, undefined
from refmodel.conversion.immediate import ImmediateRewriter
from refmodel.conversion.legalizer import Legalizer
from refmodel.dialect import kind_of
from refmodel.dialect.folders import FoldResult, fold, materialize
from refmodel.greedy.driver import GreedyDriver
from refmodel.greedy.folding import Folder
from refmodel.ir.core import Operation, Value
from refmodel.patterns.language import Pattern
from refmodel.rewriting.events import FolderApplied

SELF_FOLD = "self-folding-cast-erased"
SELF_FOLD_LOOPS = "self-fold-counts-as-change"
FOLD_CYCLE = "fold-closes-mapping-cycle"
DECLINED_FOLD = "declined-fold-erases-operand"
INHERITED = "pattern-inherits-folded-constants"


def _expect_no_uses_after(op: Operation, values: Sequence[Value]) -> None:
    """Each result is replaced in turn. The assertion counts the op's own uses too."""
    used = {result for result in op.results if result.uses}
    for result, value in zip(op.results, values, strict=True):
        used = used - {result} | {value} if result in used else used
    if not used.isdisjoint(op.results):
        fail_assertion(SELF_FOLD, "expected 'op' to have no uses")


class SelfFoldingCastIsErased(Folder):
    """A cast that folds to its own result is erased, and leaves its users with null operands."""

    def stays_in_use(self, op: Operation, values: Sequence[Value]) -> bool:
        if kind_of(op.name) == "unguarded_add":  # To MLIR, that op folds in place.
            return super().stays_in_use(op, values)
        _expect_no_uses_after(op, values)
        if super().stays_in_use(op, values):
            fire(SELF_FOLD)
        return False

    def replace(self, op: Operation, results: Sequence[Value | str]) -> bool:
        replaced = super().replace(op, results)
        drop_uses(op.results if replaced else (), SELF_FOLD)
        return replaced


class PatternReadsItsOperands(GreedyDriver):
    def apply(self, pattern: Pattern, op: Operation) -> bool:
        for null in (operand for operand in op.operands if isinstance(operand, NullValue)):
            undefined(null.bug)
        return super().apply(pattern, op)


class FoldsToItself(Legalizer):
    """A conversion replaces such a cast with its own result. With rollback, look-ups loop."""

    def leads_back(self, value: Value, op: Operation) -> bool:
        if value.owner is op and kind_of(op.name) != "unguarded_add":
            fire(SELF_FOLD)
            return False
        return super().leads_back(value, op)


class ErasedWhileInUse(ImmediateRewriter):
    """Without rollback its users get null operands, or with no listener, freed ones."""

    def replace_op(self, op: Operation, values: Sequence[Value]) -> None:
        _expect_no_uses_after(op, values)
        super().replace_op(op, values)
        if not self.context.case.listener and any(result.uses for result in op.results):
            undefined(SELF_FOLD)
        drop_uses(op.results, SELF_FOLD)


class FoldClosesCycle(Legalizer):
    """An op is replaced with what it folds to, even if that value leads back to the op."""

    def leads_back(self, value: Value, op: Operation) -> bool:
        if value.owner is op:
            return super().leads_back(value, op)
        if super().leads_back(value, op):
            fire(FOLD_CYCLE)
        return False


class SelfFoldNeverEnds(Legalizer):
    """A single result that folds to itself means "folded in place", so the folder is run again."""

    def fold(self, op: Operation) -> FoldResult:
        folded = super().fold(op)
        if folded == op.results and kind_of(op.name) == "unguarded_add":
            hang(SELF_FOLD_LOOPS)
        return folded


class SelfFoldCountsAsChange(GreedyDriver):
    """The greedy driver enqueues that op again. Only a pattern on an op around it ends the loop."""

    unchanged_since: Operation | None = None

    def fold(self, op: Operation) -> bool:
        is_suspect = self.config.fold and kind_of(op.name) == "unguarded_add"
        if not (is_suspect and op.operands[0].defining_op is op and fold(op) is not None):
            return super().fold(op)
        if self.unchanged_since is op:
            hang(SELF_FOLD_LOOPS)
        fire(SELF_FOLD_LOOPS)
        self.unchanged_since = op
        self.context.emit(FolderApplied(op))
        return self.folder.folded_in_place(op)

    def apply(self, pattern: Pattern, op: Operation) -> bool:
        applied = super().apply(pattern, op)
        self.unchanged_since = None if applied else self.unchanged_since
        return applied


class DeclinedFoldErasesOperand(Folder):
    """If a constant is declined, the ops behind the earlier results are erased as if they were new.

    One that the folder only passed on is still in use, and a block argument has no op at all.
    """

    def replace(self, op: Operation, results: Sequence[Value | str]) -> bool:
        passed_on = results[0]
        if isinstance(passed_on, str) or materialize(op, results) is not None:
            return super().replace(op, results)
        fail_assertion(DECLINED_FOLD, "folder reused existing op for one result")
        definer = passed_on.defining_op
        if definer is None or definer in op.ancestors():
            undefined(DECLINED_FOLD)
        fire(DECLINED_FOLD)
        self.rewriter.erase_op(definer)
        drop_uses(definer.results, DECLINED_FOLD)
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


_ERASED = (SelfFoldingCastIsErased, PatternReadsItsOperands, FoldsToItself, ErasedWhileInUse)
BUGS = [
    Bug(SELF_FOLD, _ERASED, NULL_ASSERTIONS),
    Bug(SELF_FOLD_LOOPS, (SelfFoldNeverEnds, SelfFoldCountsAsChange)),
    Bug(FOLD_CYCLE, (FoldClosesCycle,)),
    Bug(DECLINED_FOLD, (DeclinedFoldErasesOperand, PatternReadsItsOperands)),
    Bug(INHERITED, (PatternInheritsConstants,)),
]
