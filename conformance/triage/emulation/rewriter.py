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
LOST_POINT = "inlining-loses-insertion-point"


class PointStaysAtOldEnd(Rewrite):
    """An insertion point at the end of an inlined block gets the new block, but the old end."""

    is_lost = False

    def inline_block(self, step: InlineBlock) -> None:
        self.is_lost |= self.find.here == InsertPoint(self.find.block(step.block))
        super().inline_block(step)

    def perform(self, step: Step) -> bool:
        if self.is_lost and Here() in nodes_in(step):
            undefined(LOST_POINT)
        sets_point = step.effects.places_at and not (
            step.effects.moves or step.effects.removes_block
        )
        self.is_lost &= not (sets_point or isinstance(step, CreateBlock))
        return super().perform(step)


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
        named = (
            self.find.created_ops.get(n.step) for n in nodes_in(step) if isinstance(n, Created)
        )
        is_about_it = not self.find.detached.isdisjoint(named) or step.effects.changes_blocks
        if (
            RUN.get().build.assertions
            and has_freed
            and self.find.detached
            and is_about_it
            and choose(2)
        ):
            fail_assertion(LOOKS_ERASED, "replaced/erased op")
        return super().perform(step)


BUGS = [
    Bug(LOST_POINT, (PointStaysAtOldEnd,)),
    Bug(
        SPARED,
        (EarlierUsesAreSpared, SparedArgumentIsFreed),
        ("no uses", "still has uses", *NULL_ASSERTIONS),
    ),
    Bug(LOOKS_ERASED, (DetachedOpHasOldAddress,), by_address=True),
]
