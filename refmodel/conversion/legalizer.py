"""Legalizes one op: by folding or by a pattern, and then all that those produce."""

from __future__ import annotations

from collections.abc import Iterable

from refmodel import dialect
from refmodel.case import Case
from refmodel.conversion import target
from refmodel.conversion.cost import CostModel
from refmodel.conversion.narrator import Cause, Narrator, Verdict
from refmodel.conversion.rewriter import ConversionRewriter, Products
from refmodel.conversion.steps import ConversionInterpreter
from refmodel.errors import CaseError
from refmodel.ir.core import InsertPoint, Operation, Value
from refmodel.outcome import Attempt
from refmodel.patterns.language import Pattern

MAX_DEPTH = 100
MAX_ATTEMPTS_PER_OP = 2_000
"""Past these, a case's patterns are taken not to terminate."""


class FatalError(Exception):
    """No-rollback mode would have had to roll back."""


class Legalizer:
    def __init__(self, case: Case, rewriter: ConversionRewriter, narrator: Narrator) -> None:
        self.case = case
        self.rewriter = rewriter
        self.narrator = narrator
        self.cost = CostModel(case)
        self.trace: list[Attempt] = []
        self.interpreter = ConversionInterpreter(case, rewriter, self.trace)
        self.stack: list[Pattern] = []  # The patterns whose products are being legalized.
        self.attempt_limit = 0

    def legalize(self, op: Operation) -> bool:
        self.narrator.visit(op)
        verdict = self.judge(op)
        self.narrator.verdict(op, verdict)
        return verdict != "not legalized"

    def judge(self, op: Operation) -> Verdict:
        if self.rewriter.is_gone(op) or op in self.rewriter.ignored:
            return "ignored"
        if target.is_recursively_legal(self.case, op):
            self.rewriter.ignore(op.walk()[1:])
            return "recursively legal"
        if target.is_legal(self.case, op):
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
            self.narrator.skipped(pattern)
            return False
        self.check_termination()
        checkpoint = self.rewriter.checkpoint()
        self.rewriter.listener.pattern_begin(pattern.name, op)
        self.rewriter.products = products = Products()
        attempt = self.interpreter.apply(pattern, op)
        self.narrator.attempted(pattern, attempt)
        if attempt is None or attempt.result != "applied":
            self.rewriter.listener.pattern_end(pattern.name, False)
            self.roll_back(checkpoint, "the pattern failed")
            return False
        self.stack.append(pattern)
        legalized = self.legalize_products([*products.modified, *products.created], checkpoint)
        self.stack.pop()
        for _ in range(1 if legalized else 2):  # A quirk: MLIR reports this failure twice.
            self.rewriter.listener.pattern_end(pattern.name, legalized)
        return legalized

    def would_recurse(self, pattern: Pattern) -> bool:
        return not pattern.bounded and any(pattern is active for active in self.stack)

    def legalize_products(self, ops: Iterable[Operation], checkpoint: int) -> bool:
        """All or nothing. An unknown op counts as a failure here, even in a partial conversion."""
        if all(self.legalize(op) for op in ops):
            return True
        if not self.rewriter.can_roll_back:
            raise FatalError("a rewrite produced IR that cannot be legalized")
        self.roll_back(checkpoint, "a product stays illegal")
        return False

    def roll_back(self, checkpoint: int, cause: Cause) -> None:
        self.narrator.rolled_back(self.rewriter.roll_back(checkpoint), cause)

    def with_fold(self, op: Operation) -> bool:
        checkpoint = self.rewriter.checkpoint()
        self.rewriter.start_modification(op)
        folded = self.fold(op)
        values = None if folded is None else self.fold_values(op, folded)
        if values is None:
            self.rewriter.cancel_modification(op)
            return False
        self.rewriter.finalize_modification(op)
        self.narrator.folded(op, in_place=not values)
        if not values:
            return self.legalize(op)  # The fold stays, even if this fails.
        constants = [new for value in values if (new := value.defining_op) and new.block is None]
        for constant in constants:
            self.rewriter.insert_op(constant, InsertPoint.before(op))
        self.rewriter.replace_op(op, values)
        return self.legalize_products(constants, checkpoint)

    def fold(self, op: Operation) -> dialect.FoldResult:
        """Fold in place for as long as that works; None if not even once."""
        folded: dialect.FoldResult = None
        while not folded and (again := dialect.fold(op)) is not None:
            folded = again
            if op.name != dialect.CAST:
                self.trace.append(Attempt(None, op.id, op.name, "applied"))
        return folded

    def fold_values(self, op: Operation, folded: list[Value | str]) -> list[Value] | None:
        values = []
        for result, each in zip(op.results, folded, strict=False):
            if isinstance(each, Value):
                # A folder sees stale operands, so in a cycle it can lead back to its own op.
                if any(self.rewriter.mapping.leads_to([each], own) for own in op.results):
                    return None
                values.append(each)
                continue
            home = dialect.dialect_of(op.name)
            if (constant := dialect.materialize_constant(home, each, result.type, op.id)) is None:
                return None
            values.append(constant.results[0])
        return values

    def check_termination(self) -> None:
        if not self.stack:
            self.attempt_limit = len(self.trace) + MAX_ATTEMPTS_PER_OP
        if len(self.stack) > MAX_DEPTH or len(self.trace) > self.attempt_limit:
            raise CaseError(f"pattern '{self.stack[-1].name}' recurses without a practical bound")
