"""Legalizes one op: by folding or by a pattern, and then all that those produce."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from refmodel.conversion.cost import CostModel
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.conversion.steps import ConversionRewrite
from refmodel.conversion.target import ConversionTarget
from refmodel.dialect.folders import FoldResult, fold, materialize
from refmodel.ir.core import InsertPoint, Operation, Value
from refmodel.patterns.language import Pattern
from refmodel.rewriting import events
from refmodel.rewriting.parts import Context


class FatalError(Exception):
    """No-rollback mode would have had to roll back."""


class Legalizer:
    def __init__(
        self, context: Context, target: ConversionTarget, rewriter: ConversionRewriter
    ) -> None:
        self.context = context
        self.case = context.case
        self.emit = context.emit
        self.target = target
        self.rewriter = rewriter
        self.cost = context.parts[CostModel](context.case.patterns, target)
        self.stack: list[Pattern] = []  # The patterns that wait for other ops to be legalized.

    def legalize(self, op: Operation) -> bool:
        self.emit(events.OpVisited(op))
        verdict = self.judge(op)
        self.emit(events.OpJudged(op, verdict))
        return verdict != "not legalized"

    def judge(self, op: Operation) -> events.Verdict:
        if self.rewriter.is_gone(op) or op in self.rewriter.ignored:
            return "ignored"
        if self.target.is_recursively_legal(op):
            self.rewriter.ignore(op.walk()[1:])
            return "recursively legal"
        if self.target.is_legal(op):
            return "legal"
        folding = self.case.conversion.folding
        legalized = (
            (folding == "before-patterns" and self.with_fold(op))
            or any(self.with_pattern(op, pattern) for pattern in self.cost.patterns_for(op.name))
            or (folding == "after-patterns" and self.with_fold(op))
        )
        return "legalized" if legalized else "not legalized"

    def with_pattern(self, op: Operation, pattern: Pattern) -> bool:
        if self.would_recurse(pattern):
            self.emit(events.PatternSkipped(pattern, "recursion"))
            return False
        checkpoint = self.rewriter.checkpoint()
        self.emit(events.PatternBegan(op, pattern))
        if self.apply(op, pattern):
            products = [*self.rewriter.products.modified, *self.rewriter.products.created]
            with self.under_way(pattern):
                legalized = self.legalize_products(products, checkpoint)
        else:
            legalized = False
            self.roll_back(checkpoint, "the pattern failed")
        self.emit(events.PatternEnded(op, pattern, legalized))
        return legalized

    def would_recurse(self, pattern: Pattern) -> bool:
        return not pattern.bounded and any(pattern is active for active in self.stack)

    def apply(self, op: Operation, pattern: Pattern) -> bool:
        """Call the pattern with its converted operands, unless the pattern cannot take them."""
        self.rewriter.begin_pattern(self.case.driver_converter(pattern))
        adaptor = self.rewriter.adaptor(op)
        if adaptor is None or (pattern.one_to_one and any(len(group) != 1 for group in adaptor)):
            self.emit(events.PatternSkipped(pattern, "operands"))
            applied = False
        else:
            rewrite = self.context.parts[ConversionRewrite]
            applied = rewrite(self.context, self.rewriter, pattern, op, adaptor).run()
        self.rewriter.end_pattern()
        return applied

    @contextmanager
    def under_way(self, pattern: Pattern) -> Iterator[None]:
        self.stack.append(pattern)
        yield
        self.stack.pop()

    def legalize_products(self, ops: Iterable[Operation], checkpoint: int) -> bool:
        """All or nothing. An unknown op counts as a failure here, even in a partial conversion."""
        if all(map(self.legalize, ops)):
            return True
        if not self.rewriter.can_roll_back:
            raise FatalError("a rewrite produced IR that cannot be legalized")
        self.roll_back(checkpoint, "a product stays illegal")
        return False

    def roll_back(self, checkpoint: int, cause: events.Cause) -> None:
        self.emit(events.RolledBack(self.rewriter.roll_back(checkpoint), cause))

    def with_fold(self, op: Operation) -> bool:
        checkpoint = self.rewriter.checkpoint()
        self.rewriter.start_modification(op)
        folded = self.fold(op)
        values = None if folded is None else self.fold_values(op, folded)
        if values is None:
            self.rewriter.cancel_modification(op)
            return False
        constants = [new for value in values if (new := value.defining_op) and new.block is None]
        for constant in constants:
            self.rewriter.insert_op(constant, InsertPoint.before(op))
        self.rewriter.finalize_modification(op)
        self.emit(events.OpFolded(op, in_place=not values))
        if not values:
            return self.legalize(op)  # The fold stays, even if this fails.
        self.rewriter.replace_op(op, values)
        return self.legalize_products(constants, checkpoint)

    def fold(self, op: Operation) -> FoldResult:
        """Fold in place for as long as that works. None if the op does not fold even once."""
        folded: FoldResult = None
        while not folded and (again := fold(op)) is not None:
            folded = again
            self.emit(events.FolderApplied(op))
        return folded

    def fold_values(self, op: Operation, folded: list[Value | str]) -> list[Value] | None:
        """A value for each fold result, with new constants detached. None if the fold is no use."""
        if any(isinstance(each, Value) and self.leads_back(each, op) for each in folded):
            return None
        return materialize(op, folded) if folded else []

    def leads_back(self, value: Value, op: Operation) -> bool:
        """In a use-def cycle, an op can fold to its own result, or to a value that it replaced."""
        chain = self.rewriter.mapping.chain([value])
        return any(each.owner is op for link in chain for each in link)
