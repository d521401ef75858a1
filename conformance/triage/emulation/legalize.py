"""The bugs of `ConversionPatternRewriter::legalize`, with which a pattern converts other ops."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from conformance.triage.emulation.broken_ir import MISUSE_ASSERTIONS, NULL_ASSERTIONS
from conformance.triage.emulation.bug import Bug, choose, fire, undefined
from refmodel.conversion.immediate import ImmediateRewriter
from refmodel.conversion.legalizer import Legalizer
from refmodel.conversion.rewriter import ConversionRewriter, Products
from refmodel.conversion.run import Conversion
from refmodel.ir.core import Operation
from refmodel.patterns.converter import Converter
from refmodel.patterns.language import Pattern

PRODUCTS = "legalize-forgets-new-ops"
FREED = "legalize-frees-outer-casts"
OWN_CASTS = "legalize-converts-own-casts"
ANALYSIS = "legalize-succeeds-in-analysis"


class OneListOfProducts(ConversionRewriter):
    """The ops that a pattern has created or modified are on one list for all patterns.

    So the first pattern that runs within `legalize` takes them for its own. If it fails, or a fold
    is tried before it, the list is cleared, and nobody legalizes them.
    """

    waiting: Products | None = None  # The products of the pattern that called `legalize`.
    taken: Sequence[Operation] = ()

    @contextmanager
    def pattern_set_aside(self) -> Iterator[None]:
        self.waiting = self.products
        with super().pattern_set_aside():
            yield
        self.waiting = None

    def begin_pattern(self, converter: Converter | None) -> None:
        super().begin_pattern(converter)
        self.products = self.take_waiting()

    def take_waiting(self) -> Products:
        waiting = self.waiting or Products()
        taken = Products(waiting.created, waiting.modified)
        waiting.created, waiting.modified = [], {}
        if taken.created or taken.modified:
            fire(PRODUCTS)
        self.taken = [*self.taken, *taken.created]
        return taken


class ForgottenOpsStay(Legalizer):
    rewriter: OneListOfProducts

    def with_fold(self, op: Operation) -> bool:
        legalized = super().with_fold(op)
        self.rewriter.take_waiting()
        return legalized

    def legalize(self, op: Operation) -> bool:
        """Without rollback, an erased op's memory may by now hold a forgotten, illegal op."""
        if not self.rewriter.can_roll_back and self.rewriter.is_gone(op):
            left = (new for new in self.rewriter.taken if not self.rewriter.is_gone(new))
            if not all(map(self.target.is_legal, left)):
                undefined(PRODUCTS)
        return super().legalize(op)


class OneListOfCasts(ImmediateRewriter):
    """Without rollback, the casts of a pattern and of those within `legalize` share one list."""

    outer_casts: Sequence[Operation] = ()

    @contextmanager
    def pattern_set_aside(self) -> Iterator[None]:
        own = self.pattern_casts
        self.outer_casts = [*self.outer_casts, *own]
        with super().pattern_set_aside():
            yield
        self.pattern_casts = [cast for cast in self.outer_casts if cast in own]
        self.outer_casts = [cast for cast in self.outer_casts if cast not in own]


class OuterCastsAreFreed(Legalizer):
    """A pattern's end frees all casts on the list if it failed, and otherwise the unused casts.

    The outer pattern still holds those casts, for example in its adaptor.
    """

    def apply(self, op: Operation, pattern: Pattern) -> bool:
        applied, rewriter = super().apply(op, pattern), self.rewriter
        if isinstance(rewriter, OneListOfCasts):
            casts, rewriter.outer_casts = set(rewriter.outer_casts) - rewriter.erased, ()
            if any(not (applied and any(value.uses for value in cast.results)) for cast in casts):
                undefined(FREED)
        return applied


class CastsAreOps(Conversion):
    """The walk over the given ops takes the driver's placeholders for ops like any other."""

    def legalize_for_pattern(self, pattern: Pattern, roots: Sequence[Operation]) -> bool:
        with self.rewriter.pattern_set_aside(), self.legalizer.under_way(pattern):
            ops = self.target.walk(roots)
            if any(op in self.rewriter.casts.unresolved for op in ops):
                fire(OWN_CASTS)
            return all(self.legalizer.legalize(op) or self.may_stay(op) for op in ops)


class CastHasOldAddress(Legalizer):
    """Without rollback, a cast in an erased op's memory counts as erased, and is skipped."""

    def legalize(self, op: Operation) -> bool:
        is_own = op in self.rewriter.casts.unresolved and not self.rewriter.can_roll_back
        return bool(is_own and self.rewriter.erased and choose(2)) or super().legalize(op)


class AnalysisLetsAnyOpStay(Conversion):
    """No op stops an analysis, and `legalize` reports a failure only for an op that would."""

    def may_stay(self, op: Operation) -> bool:
        if self.config.mode == "analysis" and not super().may_stay(op):
            fire(ANALYSIS)
        return self.config.mode == "analysis" or super().may_stay(op)


BUGS = [
    Bug(PRODUCTS, (OneListOfProducts, ForgottenOpsStay), MISUSE_ASSERTIONS),
    Bug(FREED, (OneListOfCasts, OuterCastsAreFreed), NULL_ASSERTIONS, by_address=True),
    Bug(OWN_CASTS, (CastsAreOps, CastHasOldAddress)),
    Bug(ANALYSIS, (AnalysisLetsAnyOpStay,)),
]
