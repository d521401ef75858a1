"""The bugs of `ConversionPatternRewriter::legalize`, with which a pattern converts other ops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from conformance.triage.emulation.bug import RUN, Bug, fail_assertion, fire, read_garbage
from refmodel.conversion.immediate import ImmediateRewriter
from refmodel.conversion.legalizer import Legalizer
from refmodel.conversion.rewriter import ConversionRewriter, Products
from refmodel.conversion.run import Conversion
from refmodel.conversion.steps import ConversionRewrite
from refmodel.converter import Converter
from refmodel.dialect import is_driver_cast
from refmodel.ir.core import Block, Operation, Value
from refmodel.patterns import language as lang

PRODUCTS = "legalize-forgets-new-ops"
FREED = "legalize-frees-outer-casts"
OWN_CASTS = "legalize-converts-own-casts"


class OneListOfProducts(ConversionRewriter):
    """The ops that a pattern has created or modified are on one list for all patterns.

    So the first pattern that runs within `legalize` takes them for its own. If it fails, or a fold
    is tried before it, the list is cleared, and nobody legalizes them.
    """

    waiting: Products | None = None  # Those of the pattern that called `legalize`.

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
        return taken


class FoldClearsProducts(Legalizer):
    rewriter: OneListOfProducts

    def with_fold(self, op: Operation) -> bool:
        legalized = super().with_fold(op)
        self.rewriter.take_waiting()
        return legalized


class NewOpIsAlreadyGone(ConversionRewrite):
    """The outer pattern goes on with an op of its own that has meanwhile been replaced."""

    def perform(self, step: lang.Step) -> bool:
        had_lost = self.has_lost_an_op() and not self.rewriter.can_roll_back
        performed = super().perform(step)
        if had_lost and not performed and not (step.legalizes or isinstance(step, lang.Fail)):
            read_garbage(PRODUCTS)
        return performed

    def modify(self, step: lang.Modify) -> None:
        if self.has_lost_an_op() and self.rewriter.is_gone(self.find.op(step.op)):
            fail_assertion(PRODUCTS, "attempting to modify a replaced/erased op")
        super().modify(step)

    def has_lost_an_op(self) -> bool:
        own = self.find.root, *self.find.created_ops.values()
        return PRODUCTS in RUN.get().fired and any(map(self.rewriter.is_gone, own))


class OneListOfCasts(ImmediateRewriter):
    """Without rollback, the end of a pattern also erases the casts of the pattern around it.

    All go if it failed, and otherwise those that are not in use yet, such as adaptor values.
    """

    waiting_casts: Sequence[Operation] = ()

    @contextmanager
    def pattern_set_aside(self) -> Iterator[None]:
        self.waiting_casts = [*self.waiting_casts, *self.pattern_casts]
        self.pattern_casts = []
        with super().pattern_set_aside():
            yield
        self.pattern_casts, self.waiting_casts = list(self.waiting_casts), ()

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
        if op.block is None and is_driver_cast(op) and FREED in RUN.get().fired:
            read_garbage(FREED)
        return super().legalize(op)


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


class MarkerIsCopied(ConversionRewrite):
    """MLIR tells its casts by an attribute, which a pattern on one of them may pass on."""

    def create(self, step: lang.Create) -> None:
        super().create(step)
        if step.like and self.rewriter.mapping.adapted.intersection(
            self.find.op(step.like).results
        ):
            self.find.created_ops[self.index].attributes["__pure_type_conversion__"] = "unit"


BUGS = [
    Bug(PRODUCTS, (OneListOfProducts, FoldClearsProducts, NewOpIsAlreadyGone)),
    Bug(FREED, (OneListOfCasts, InnerPatternEnds, ListedCastIsFreed, AdaptorIsFreed)),
    Bug(OWN_CASTS, (CastsAreOps, MarkerIsCopied)),
]
