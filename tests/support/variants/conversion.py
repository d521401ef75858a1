"""Conversion drivers that differ from the model and are correct."""

from conformance.evidence.freedoms import InBlockOrder, NoReuse, may_fail_for_dead_code
from refmodel import checks
from refmodel.conversion.casts import Casts, Materialization
from refmodel.conversion.cost import CostModel
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.conversion.run import Conversion
from refmodel.dialect import is_driver_cast
from refmodel.ir.core import InsertPoint
from refmodel.ir.dominance import reachable_blocks
from refmodel.outcome import Outcome
from refmodel.rewriting.parts import Parts
from variants import Variant


class TiesByName(CostModel):
    def ranked(self, patterns):
        return super().ranked(sorted(patterns, key=lambda pattern: pattern.name))


class CastsInOrder(Casts):
    def point_after(self, values):
        block, op = super().point_after(values)
        while is_driver_cast(op) and op.operands == list(values):
            op = op.next
        return InsertPoint(block, op)


class CastsAtUsers(ConversionRewriter):
    def with_types(self, value, types, user):
        if user is None or self.mapping.lookup(value, types):
            return super().with_types(value, types, user)
        why = Materialization("target", value, self.converter)
        return self.adapt(self.cast_inputs(value), types, InsertPoint.before(user), why, user.id)


class TextualOrder(InBlockOrder):
    def blocks_of(self, region):
        reachable = reachable_blocks(region)
        return [block for block in region.blocks if block in reachable]


class FailsOnDeadCode(Conversion):
    """What the header says of a full conversion and of an analysis."""

    def convert(self, top, *rest):
        if may_fail_for_dead_code(self.context.case, top):
            return Outcome("failure", failure="illegal-op")
        return super().convert(top, *rest)


class ByBenefitAlone(CostModel):
    def patterns_for(self, name):
        rooted = (each for each in self.patterns if each.root in (name, None))
        return sorted(rooted, key=lambda each: (each.root is not None, -each.benefit))


class AnalysisNeverFails(Conversion):
    """The header gives unreachable blocks as the only reason for an analysis to fail."""

    def materialize_casts(self):
        return self.config.mode == "analysis" or super().materialize_casts()


class ListsWhatItConverts(Conversion):
    """An op that was legal from the start is not among the legalizable ones."""

    def convert(self, top, *rest):
        legal = {op.id for op in top.walk() if self.target.is_legal(op)}
        outcome = super().convert(top, *rest)
        if outcome.legalizable is not None:
            outcome.legalizable = [id for id in outcome.legalizable if id not in legal]
        return outcome


class ListsRecursivelyLegalOps(Conversion):
    def convert(self, top, *rest):
        owners = filter(self.target.is_recursively_legal, self.target.ops_to_convert(top))
        within = [op.id for owner in owners for op in owner.walk()[1:]]
        outcome = super().convert(top, *rest)
        if outcome.legalizable is not None:
            outcome.legalizable += within
        return outcome


class OldestCastFirst(Casts):
    def bypass_round_trips(self, order):
        super().bypass_round_trips(order[::-1])


class Discreet(Variant):
    """It rolls back a failed materialization too, and then its listener hears of no change."""

    def run(self, case):
        outcome = super().run(case)
        if case.conversion.rollback and outcome.failure == "materialization":
            outcome.ir, outcome.verifies = case.ir, True
            outcome.events = [each for each in outcome.events if each.kind.startswith("pattern")]
        return outcome


ALL = [
    Variant("converts-dead-blocks", InBlockOrder),
    Variant("fails-on-dead-code", FailsOnDeadCode),
    Variant("textual-order", TextualOrder),
    Variant("by-benefit-alone", ByBenefitAlone),
    Variant("analysis-never-fails", AnalysisNeverFails),
    Variant("lists-what-it-converts", ListsWhatItConverts),
    Variant("lists-recursively-legal-ops", ListsRecursivelyLegalOps),
    Variant("oldest-cast-first", OldestCastFirst),
    Variant("no-quirks", base=Parts(*checks.FUEL, *checks.MISUSE)),
    Discreet("discreet"),
    Variant("other-ties", TiesByName),
    Variant("casts-in-order", CastsInOrder),
    Variant("no-reuse", NoReuse),
    Variant("casts-at-users", NoReuse, CastsAtUsers),
]
