"""The three kinds of conversion: visit each op, then commit or roll back, then settle the casts."""

from collections.abc import Sequence

from refmodel.conversion.immediate import ImmediateRewriter
from refmodel.conversion.legalizer import FatalError, Legalizer
from refmodel.conversion.rollback import RollbackRewriter
from refmodel.conversion.target import ConversionTarget
from refmodel.ir.core import Operation, clone
from refmodel.outcome import Outcome
from refmodel.patterns.language import Pattern
from refmodel.rewriting.events import Materialized
from refmodel.rewriting.parts import Context


class Conversion:
    def __init__(self, context: Context) -> None:
        parts = context.parts
        self.context = context
        self.config = context.case.conversion
        self.target = parts[ConversionTarget](context.case)
        rewriter = parts[RollbackRewriter] if self.config.rollback else parts[ImmediateRewriter]
        self.rewriter = rewriter(context)
        self.legalizer = parts[Legalizer](context, self.target, self.rewriter)
        self.rewriter.legalize = self.legalize_for_pattern

    def run(self, top: Operation) -> Outcome:
        try:
            # An analysis is a partial conversion of a copy, in which no op is a reason to stop.
            return self.convert(clone(top) if self.config.mode == "analysis" else top)
        except FatalError as error:
            return Outcome("fatal", message=str(error))

    def convert(self, top: Operation) -> Outcome:
        legalized: list[Operation] = []
        unlegalized: list[Operation] = []
        for op in self.target.ops_to_convert(top):
            if self.legalizer.legalize(op):
                legalized.append(op)
            elif self.must_be_legalized(op):
                self.legalizer.roll_back(0, "the conversion failed")
                return Outcome("failure", failure="illegal-op", message=f"op '{op.id}' is illegal")
            else:
                unlegalized.append(op)
        self.rewriter.commit()
        self.rewriter.casts.reconcile()
        if not self.materialize_casts():
            return Outcome("failure", failure="materialization", message="a cast stays in use")
        outcome = Outcome("success")
        if self.config.mode == "analysis":
            outcome.legalizable = [op.id for op in legalized]
        if self.config.mode == "partial":
            outcome.unlegalized = [op.id for op in unlegalized if not self.rewriter.is_gone(op)]
        return outcome

    def legalize_for_pattern(self, pattern: Pattern, roots: Sequence[Operation]) -> bool:
        """`rewriter.legalize` converts ops early. Those that stay are visited again in turn."""
        with self.rewriter.pattern_set_aside(), self.legalizer.under_way(pattern):
            casts = self.rewriter.casts.unresolved  # Placeholders, which no target has to allow.
            ops = [op for op in self.target.walk(roots) if op not in casts]
            return all(self.legalizer.legalize(op) or self.may_stay(op) for op in ops)

    def must_be_legalized(self, op: Operation) -> bool:
        return self.config.mode != "analysis" and not self.may_stay(op)

    def may_stay(self, op: Operation) -> bool:
        """An analysis answers as a partial conversion does, so that its patterns do the same."""
        return self.config.mode != "full" and not self.target.is_illegal(op)

    def materialize_casts(self) -> bool:
        """This comes after the commit, so a failure here is not rolled back."""
        casts = self.rewriter.casts
        for cast, why in casts.unresolved.items() if self.config.build_materializations else ():
            built = casts.materialize(cast, why, self.rewriter.plain)
            self.context.emit(Materialized(cast, why.kind, why.original, built))
            if not built:
                return False
        return True
