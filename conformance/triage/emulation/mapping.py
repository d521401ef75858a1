"""The bugs of MLIR's 1:N value mapping, which keeps replacements and casts in one table."""

from collections.abc import Sequence

from conformance.triage.emulation.broken_ir import NO_BLOCK_ASSERTIONS, NULL_ASSERTIONS
from conformance.triage.emulation.bug import Bug, fire
from refmodel.conversion.commit import Commit
from refmodel.conversion.mapping import ValueMapping, Values
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.ir.core import Value
from refmodel.patterns.converter import Converter

OVERWRITTEN = "cast-overwrites-replacement"
DROPPED = "dropped-value-looks-unreplaced"
TAKEN = "casts-taken-for-replacement"
HIDDEN = "cast-of-one-hides-cast-of-all"


class ReplacementTakenForCast(ConversionRewriter):
    """If a value was replaced with a cast of the driver's, a new cast starts from the old value."""

    def cast_inputs(self, value: Value) -> Values:
        inputs = self.before_casts(value)
        if inputs != super().cast_inputs(value):
            fire(OVERWRITTEN)
        return inputs


class CastOverwritesReplacement(ValueMapping):
    """The entry of that new cast takes the replacement's place, even if it is then rolled back."""

    def remember_cast(self, inputs: Values, results: Sequence[Value]) -> None:
        if len(inputs) == 1 and self.replacements.get(inputs[0]):
            fire(OVERWRITTEN)
            self.forget_replacement(inputs[0])
        super().remember_cast(inputs, results)


class CastOfDroppedValue(ValueMapping):
    """An empty replacement reads as none, so a cast of a dropped value comes to stand for it."""

    def remember_cast(self, inputs: Values, results: Sequence[Value]) -> None:
        if len(inputs) == 1 and self.replacements.get(inputs[0]) == ():
            fire(DROPPED)
            self.forget_replacement(inputs[0])
        super().remember_cast(inputs, results)


class StandInIsNotMapped(Commit):
    """The stand-in for a dropped value serves its own users, but not a value that leads to it."""

    def __init__(self, rewriter: ConversionRewriter) -> None:
        super().__init__(rewriter)
        self.unmapped: set[Value] = set()

    def cast_back(self, old: Value, converter: Converter | None) -> Value:
        if self.mapping.chain([old])[-1] != (old,):
            return super().cast_back(old, converter)
        self.unmapped.add(old)
        return self.rewriter.cast_back(old, (), converter)

    def stand_in(self, old: Value) -> Value:
        if any(self.unmapped.intersection(link) for link in self.mapping.chain([old])):
            fire(DROPPED)
        [found] = self.mapping.lookup(old, [old.type]) or [old]
        return found if found in self.unmapped else super().stand_in(old)


class SeveralCastsAreNoCast(ConversionRewriter):
    """A pattern without a converter is spared the results of one cast, but not those of several."""

    def without_casts(self, value: Value) -> Values:
        right, values = super().without_casts(value), self.before_casts(value)
        if values != right:
            fire(TAKEN)
        return values


class CommittedValueIsUsed(Commit):
    """A look-up that misses a cast stops at an older value, even one that is already committed.

    The cast of N values is missed once one of the N has a cast of its own, which is followed first.
    """

    def stand_in(self, old: Value) -> Value:
        [found] = self.mapping.lookup(old, [old.type]) or [old]
        if found is not super().stand_in(old):
            fire(HIDDEN)
        return found


_LOST = (*NULL_ASSERTIONS, *NO_BLOCK_ASSERTIONS)
BUGS = [
    Bug(OVERWRITTEN, (ReplacementTakenForCast, CastOverwritesReplacement), _LOST),
    Bug(DROPPED, (CastOfDroppedValue, StandInIsNotMapped), _LOST),
    Bug(TAKEN, (SeveralCastsAreNoCast,)),
    Bug(HIDDEN, (CommittedValueIsUsed,), _LOST),
]
