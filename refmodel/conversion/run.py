"""The three kinds of conversion: visit each op, then commit or roll back, then settle the casts."""

from __future__ import annotations

from refmodel.case import Case
from refmodel.conversion import casts, target
from refmodel.conversion.immediate import ImmediateRewriter
from refmodel.conversion.legalizer import FatalError, Legalizer
from refmodel.conversion.narrator import Narrator
from refmodel.conversion.rollback import RollbackRewriter
from refmodel.ir.core import Operation, clone
from refmodel.listener import Listener, Recorder
from refmodel.outcome import Outcome
from refmodel.rewriter import Rewriter


def run_conversion(case: Case, top: Operation, narrator: Narrator | None = None) -> Outcome:
    listener = Recorder() if case.listener else Listener()
    conversion = Conversion(case, listener, narrator or Narrator())
    try:
        # An analysis is a partial conversion of a copy, in which no op is a reason to stop.
        outcome = conversion.run(clone(top) if case.conversion.mode == "analysis" else top)
    except FatalError as error:
        return Outcome("fatal", message=str(error))
    outcome.trace = conversion.legalizer.trace
    if isinstance(listener, Recorder):
        outcome.events = listener.events
    return outcome


class Conversion:
    def __init__(self, case: Case, listener: Listener, narrator: Narrator) -> None:
        self.case = case
        self.config = case.conversion
        self.narrator = narrator
        self.rewriter = (RollbackRewriter if self.config.rollback else ImmediateRewriter)(listener)
        self.legalizer = Legalizer(case, self.rewriter, narrator)

    def run(self, top: Operation) -> Outcome:
        legalized: list[Operation] = []
        unlegalized: list[Operation] = []
        for op in target.ops_to_convert(self.case, top):
            if self.legalizer.legalize(op):
                legalized.append(op)
            elif self.must_be_legalized(op):
                self.legalizer.roll_back(0, "the conversion failed")
                return Outcome("failure", failure="illegal-op", message=f"op '{op.id}' is illegal")
            else:
                unlegalized.append(op)
        self.rewriter.commit()
        if not self.settle_casts():
            return Outcome("failure", failure="materialization", message="a cast stays in use")
        outcome = Outcome("success")
        if self.config.mode == "analysis":
            outcome.legalizable = [op.id for op in legalized]
        if self.config.mode == "partial":
            outcome.unlegalized = [op.id for op in unlegalized if not self.rewriter.is_gone(op)]
        return outcome

    def must_be_legalized(self, op: Operation) -> bool:
        mode = self.config.mode
        return mode == "full" or (mode == "partial" and target.is_illegal(self.case, op))

    def settle_casts(self) -> bool:
        """This comes after the commit, so a failure here is not rolled back."""
        casts.reconcile(self.rewriter.casts)
        self.legalizer.interpreter.check.conversion_ended()
        if not self.config.build_materializations:
            return True
        plain = Rewriter(self.rewriter.listener)
        for cast, why in self.rewriter.casts.items():
            built = casts.materialize(cast, why, plain)
            self.narrator.materialized(cast, why, built)
            if not built:
                return False
        return True
