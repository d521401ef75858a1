"""The bugs of `ConversionPatternRewriter::legalize`, with which a pattern converts other ops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from conformance.triage.emulation.bug import (
    RUN,
    Bug,
    choose,
    fail_assertion,
    fire,
    read_garbage,
    undefined,
)
from refmodel.conversion.immediate import CastsInIR, ImmediateRewriter
from refmodel.conversion.legalizer import Legalizer
from refmodel.conversion.mapping import Values
from refmodel.conversion.rewriter import ConversionRewriter, Products
from refmodel.conversion.rollback import RollbackRewriter
from refmodel.conversion.run import Conversion
from refmodel.conversion.steps import ConversionRewrite
from refmodel.converter import Converter
from refmodel.dialect import CAST
from refmodel.ir.core import Block, Operation, Value
from refmodel.patterns import language as lang

PRODUCTS = "legalize-forgets-new-ops"
FREED = "legalize-frees-outer-casts"
OWN_CASTS = "legalize-converts-own-casts"
ANALYSIS = "legalize-succeeds-in-analysis"


class OneListOfProducts(ConversionRewriter):
    """The ops that a pattern has created or modified are on one list for all patterns.

    So the first pattern that runs within `legalize` takes them for its own. If it fails, or a fold
    is tried before it, the list is cleared, and nobody legalizes them.
    """

    waiting: Products | None = None  # Those of the pattern that called `legalize`.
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


class FoldClearsProducts(Legalizer):
    rewriter: OneListOfProducts

    def with_fold(self, op: Operation) -> bool:
        legalized = super().with_fold(op)
        self.rewriter.take_waiting()
        return legalized


class ForgottenOpHasOldAddress(Legalizer):
    """Without rollback, a list of ops to convert may lead to a new op in an erased one's memory.

    That does no harm as long as all new ops are legal.
    """

    rewriter: OneListOfProducts

    def legalize(self, op: Operation) -> bool:
        if not self.rewriter.can_roll_back and self.rewriter.is_gone(op):
            left = (new for new in self.rewriter.taken if not self.rewriter.is_gone(new))
            if not all(map(self.target.is_legal, left)):
                undefined(PRODUCTS, "anything")
        return super().legalize(op)


class NewOpIsAlreadyGone(ConversionRewrite):
    """The outer pattern goes on with an op of its own that has meanwhile been replaced."""

    def perform(self, step: lang.Step) -> bool:
        had_lost = self.has_lost_an_op() and not self.rewriter.can_roll_back
        if had_lost and step.legalizes:
            undefined(PRODUCTS, "crash", "anything")
        performed = super().perform(step)
        if had_lost and not performed and not (step.legalizes or isinstance(step, lang.Fail)):
            read_garbage(PRODUCTS)
        return performed

    def clone_region(self, step: lang.CloneRegion) -> None:
        """It comes to the op later than it should, when that holds half-converted IR."""
        casts = self.rewriter.casts.unresolved
        if PRODUCTS in RUN.get().fired and any(op in casts for op in self.find.op(step.op).walk()):
            undefined(PRODUCTS, "anything")
        super().clone_region(step)

    def has_lost_an_op(self) -> bool:
        own = self.find.root, *self.find.created_ops.values()
        return PRODUCTS in RUN.get().fired and any(map(self.rewriter.is_gone, own))


class LegalizedOpIsTouched(RollbackRewriter):
    """With rollback such an op is still there, and only assertions object to a change to it."""

    def finalize_modification(self, op: Operation) -> None:
        if self.is_gone(op) and PRODUCTS in RUN.get().fired:
            fail_assertion(PRODUCTS, "attempting to modify a replaced/erased op")
        super().finalize_modification(op)

    def replace_op_with_multiple(self, op: Operation, groups: Sequence[Sequence[Value]]) -> None:
        if op in self.ignored and PRODUCTS in RUN.get().fired:
            fail_assertion(PRODUCTS, "operation was already replaced")
        super().replace_op_with_multiple(op, groups)


class OneListOfCasts(ImmediateRewriter):
    """Without rollback, the end of a pattern also erases the casts of the pattern around it.

    All go if it failed, and otherwise those that are not in use yet, such as adaptor values.
    """

    waiting_casts: Sequence[Operation] = ()

    @contextmanager
    def pattern_set_aside(self) -> Iterator[None]:
        own, self.pattern_casts = self.pattern_casts, []
        self.waiting_casts = [*self.waiting_casts, *own]
        with super().pattern_set_aside():
            yield
        self.pattern_casts = [cast for cast in self.waiting_casts if cast in own]
        self.waiting_casts = [cast for cast in self.waiting_casts if cast not in own]

    def erase_waiting_casts(self, applied: bool) -> None:
        casts, self.waiting_casts = self.waiting_casts, ()
        for cast in (cast for cast in casts if cast not in self.erased):
            if not any(result.uses for result in cast.results):
                fire(FREED)
                del self.casts.unresolved[cast]
                cast.erase()
            elif not applied:
                read_garbage(FREED)


class InnerPatternEnds(Legalizer):
    def apply(self, op: Operation, pattern: lang.Pattern) -> bool:
        applied = super().apply(op, pattern)
        if isinstance(self.rewriter, OneListOfCasts):
            self.rewriter.erase_waiting_casts(applied)
        return applied


class ListedCastIsFreed(Legalizer):
    """`legalize` lists a region's ops first, so it may come to a cast that was erased meanwhile."""

    def legalize(self, op: Operation) -> bool:
        self.read(op)
        legalized = super().legalize(op)
        if not legalized:
            self.read(op)
        return legalized

    def read(self, op: Operation) -> None:
        if op.block is None and not self.rewriter.is_gone(op) and FREED in RUN.get().fired:
            read_garbage(FREED)


class FreedValue(Value):
    def __init__(self) -> None:
        super().__init__("", Block(), 0)
        self.freed = True

    def __getattribute__(self, name: str) -> object:
        if name in ("type", "owner", "uses") and hasattr(self, "freed"):
            read_garbage(FREED)
        return super().__getattribute__(name)


class AdaptorIsFreed(ConversionRewrite):
    def perform(self, step: lang.Step) -> bool:
        performed = super().perform(step)
        if step.legalizes and FREED in RUN.get().fired:
            find = self.find
            find.adaptor = [_unless_freed(group) for group in find.adaptor]
            find.produced = {step: _unless_freed(each) for step, each in find.produced.items()}
        return performed


def _unless_freed(values: Sequence[Value]) -> list[Value]:
    return [value if value.block else FreedValue() for value in values]


class CastsAreOps(Conversion):
    """The walk over the given ops takes the driver's placeholders for ops like any other."""

    def without_own_casts(self, ops: list[Operation]) -> list[Operation]:
        if super().without_own_casts(ops) != ops:
            fire(OWN_CASTS)
        return ops


class CastIsReplaced(RollbackRewriter):
    def replace_op_with_multiple(self, op: Operation, groups: Sequence[Sequence[Value]]) -> None:
        if op in self.casts.unresolved:
            fail_assertion(OWN_CASTS, "attempting to replace/erase an unresolved materialization")
        super().replace_op_with_multiple(op, groups)


class CastHasOldAddress(Legalizer):
    """Without rollback, a cast in an erased op's memory counts as erased, and is skipped."""

    def legalize(self, op: Operation) -> bool:
        is_own = op in self.rewriter.casts.unresolved and not self.rewriter.can_roll_back
        return bool(is_own and self.rewriter.erased and choose(2)) or super().legalize(op)


class OnlyCastsLeadBack(CastsInIR):
    def _edge(self, values: Values) -> Values | None:
        op = values[0].defining_op
        return super()._edge(values) if op and op.name == CAST else None


class MarkerIsCopied(ConversionRewrite):
    """MLIR tells its casts by an attribute, which a pattern on one of them may pass on."""

    def create(self, step: lang.Create) -> None:
        super().create(step)
        adapted, new = self.rewriter.mapping.adapted, self.find.created_ops[self.index]
        if step.like and adapted.intersection(self.find.op(step.like).results):
            new.attributes["__pure_type_conversion__"] = "unit"
            adapted.update(new.results)


class AnalysisLetsAnyOpStay(Conversion):
    """No op stops an analysis, and `legalize` reports a failure only for an op that would."""

    def may_stay(self, op: Operation) -> bool:
        if super().may_stay(op):
            return True
        if self.config.mode == "analysis":
            fire(ANALYSIS)
        return self.config.mode == "analysis"


BUGS = [
    Bug(
        PRODUCTS,
        (
            OneListOfProducts,
            FoldClearsProducts,
            ForgottenOpHasOldAddress,
            NewOpIsAlreadyGone,
            LegalizedOpIsTouched,
        ),
    ),
    Bug(FREED, (OneListOfCasts, InnerPatternEnds, ListedCastIsFreed, AdaptorIsFreed)),
    Bug(
        OWN_CASTS,
        (CastsAreOps, CastIsReplaced, CastHasOldAddress, OnlyCastsLeadBack, MarkerIsCopied),
    ),
    Bug(ANALYSIS, (AnalysisLetsAnyOpStay,)),
]
