"""The bugs of single calls of MLIR's rewriters."""

from __future__ import annotations

from conformance.triage.emulation.broken_ir import NULL_ASSERTIONS
from conformance.triage.emulation.bug import RUN, Bug, choose, fail_assertion, fire, undefined
from refmodel.conversion.immediate import ImmediateRewriter
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.conversion.steps import ConversionRewrite
from refmodel.ir.core import Block, InsertPoint, Operation, Value
from refmodel.patterns.language import CreateBlock, InlineBlock, Step
from refmodel.patterns.references import Created, Here, nodes_in
from refmodel.rewriting.steps import Rewrite

SPARED = "earlier-use-in-graph-stays"
LOOKS_ERASED = "detached-op-looks-erased"
STALE_POINT = "erasure-loses-insertion-point"
LOST_POINT = "inlining-loses-insertion-point"


class PointMayDangle(Rewrite):
    """Once a bug has lost the insertion point, any use of it is undefined until it is set anew."""

    lost_by = ""

    def perform(self, step: Step) -> bool:
        if self.lost_by and Here() in nodes_in(step):
            undefined(self.lost_by)
        does = step.effects
        inserts = does.places_at and not (does.moves or does.removes_block)
        if inserts or isinstance(step, CreateBlock):
            self.lost_by = ""
        return super().perform(step)


class PointStaysAtOldEnd(Rewrite):
    """An insertion point at the end of an inlined block gets the new block, but the old end."""

    def inline_block(self, step: InlineBlock) -> None:
        if self.find.here == InsertPoint(self.find.block(step.block)):
            self.lost_by = LOST_POINT
        super().inline_block(step)


class PointIsNeverAdjusted(Rewrite):
    """An insertion point stays before an op that is freed, or whose block is inlined."""

    def perform(self, step: Step) -> bool:
        here, performed = self.find.here, super().perform(step)
        if here and here.op and (here.op.block is None or here.block.region is None):
            self.lost_by = STALE_POINT
        return performed


class EarlierUsesAreSpared(ConversionRewriter):
    """In a graph region too, each use before the replacement stays, even that of a dying value."""

    def may_feed(self, user: Operation, new: Value) -> bool:
        definer = new.defining_op
        is_earlier = (
            definer is not None and user.block is definer.block and not definer.is_before(user)
        )
        if is_earlier and not super().may_feed(user, new):
            fire(SPARED)
        return is_earlier


class SparedArgumentIsFreed(ImmediateRewriter):
    def erase_block(self, block: Block) -> None:
        if RUN.get().culprit == SPARED and any(value.uses for value in block.arguments):
            undefined(SPARED)
        super().erase_block(block)


class DetachedOpHasOldAddress(ConversionRewrite):
    """Without rollback, an op in an erased op's memory counts as erased until it is inserted."""

    def perform(self, step: Step) -> bool:
        has_freed = not self.rewriter.can_roll_back and self.rewriter.erased
        is_about_it = step.effects.changes_blocks or any(
            isinstance(node, Created) for node in nodes_in(step)
        )
        may_trip = RUN.get().build.assertions and has_freed and self.find.detached and is_about_it
        if may_trip and choose(2):
            fail_assertion(LOOKS_ERASED, "replaced/erased op")
        return super().perform(step)


BUGS = [
    Bug(LOST_POINT, (PointMayDangle, PointStaysAtOldEnd)),
    Bug(STALE_POINT, (PointMayDangle, PointIsNeverAdjusted)),
    Bug(
        SPARED,
        (EarlierUsesAreSpared, SparedArgumentIsFreed),
        ("no uses", "still has uses", *NULL_ASSERTIONS),
    ),
    Bug(LOOKS_ERASED, (DetachedOpHasOldAddress,), by_address=True),
]
