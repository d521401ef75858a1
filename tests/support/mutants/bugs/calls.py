"""Single calls of the rewriter that do not do what they say, or that nobody hears of."""

from mutants.mutant import mutants_of
from refmodel.conversion.steps import ConversionRewrite
from refmodel.observers.listener import Listener
from refmodel.patterns.references import After
from refmodel.rewriting.steps import Rewrite


@mutants_of("conversion")
class MoveAfterMovesNothing(Rewrite):
    def move_op(self, step):
        if not isinstance(step.to, After):
            super().move_op(step)


@mutants_of("greedy")
class BlockIsNotMoved(Rewrite):
    def move_block(self, step):
        pass


@mutants_of("walk")
class NewOpGoesToTheStart(Rewrite):
    def go_to(self, place):
        at = super().go_to(place)
        return (
            at if isinstance(place, After) or not at.op else at._replace(op=at.op.previous or at.op)
        )


@mutants_of("conversion")
class LegalizeSkipsTheSignature(ConversionRewrite):
    def legalize_region(self, step):
        ops = self.find.op(step.op).regions[step.region].ops()
        return self.have_legalized(ops) or step.optional


@mutants_of("conversion")
class ConversionReplacesSilently(Listener):
    def op_changed(self, kind, event):
        if kind != "replaced":
            super().op_changed(kind, event)


@mutants_of("walk")
class WalkReplacesSilently(Listener):
    def op_changed(self, kind, event):
        if kind != "replaced":
            super().op_changed(kind, event)


@mutants_of("greedy")
class FailedPatternNeverEnds(Listener):
    def pattern_ended(self, event):
        if event.success:
            super().pattern_ended(event)
