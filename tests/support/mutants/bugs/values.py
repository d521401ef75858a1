"""Conversion: the value mapping, casts, materializations and signatures."""

from dataclasses import replace

from mutants.mutant import mutants_of
from refmodel.conversion import log
from refmodel.conversion.casts import Casts
from refmodel.conversion.commit import Commit
from refmodel.conversion.immediate import ImmediateRewriter
from refmodel.conversion.mapping import ValueMapping
from refmodel.conversion.rewriter import ConversionRewriter, Signature
from refmodel.conversion.steps import ConversionRewrite
from refmodel.ir.core import InsertPoint, types_of
from refmodel.rewriting.events import OpModified

mutant = mutants_of("conversion")


@mutant
class ResultsStayMappedAfterRollback(log.ReplaceOp):
    def rollback(self, rewriter):
        rewriter.erased.difference_update(self.doomed)


@mutant
class ValueStaysMappedAfterRollback(log.ReplaceValue):
    def rollback(self, rewriter):
        pass


@mutant
class CastStaysMappedAfterRollback(ValueMapping):
    def forget_cast(self, inputs):
        pass


@mutant
class NValuesAreReversed(ValueMapping):
    def replace(self, old, new):
        super().replace(old, new[::-1])


@mutant
class ChainIsFollowedOneStep(ValueMapping):
    def chain(self, values):
        return super().chain(values)[:2]


@mutant
class ChainStopsAtNValues(ValueMapping):
    def chain(self, values):
        links = super().chain(values)
        return next((links[:n] for n, link in enumerate(links, 1) if len(link) > 1), links)


@mutant
class LookupTakesOldestMatch(ValueMapping):
    def lookup(self, value, types):
        matching = (link for link in self.chain([value])[1:] if types_of(link) == list(types))
        return next(matching, None) or super().lookup(value, types)


@mutant
class LookupComparesFirstTypeOnly(ValueMapping):
    def lookup(self, value, types):
        matching = [link for link in self.chain([value]) if link[0].type == types[0]]
        return matching[-1] if matching else None


@mutant
class ConverterlessPatternSeesCasts(ConversionRewriter):
    """The shape of llvm/llvm-project#151747."""

    def without_casts(self, value):
        if self.can_roll_back:
            return self.mapping.chain([value])[-1]
        return super().without_casts(value)


@mutant
class DroppedOperandIsPassedOn(ConversionRewriter):
    def adaptor(self, op):
        groups = super().adaptor(op)
        return groups and [group or (old,) for old, group in zip(op.operands, groups, strict=True)]


@mutant
class CastFollowsFirstOfNDefinitions(Casts):
    def point_after(self, values):
        return super().point_after(values[:1])


@mutant
class CastFollowsLastListedDefinition(Casts):
    """What llvm/llvm-project#120746 uses dominance to avoid."""

    def point_after(self, values):
        return super().point_after(values[-1:])


@mutant
class ReusedCastSitsAtFirstUser(ConversionRewriter):
    def with_types(self, value, types, user):
        fresh = self.mapping.lookup(value, types) is None
        values = super().with_types(value, types, user)
        if fresh:
            values[0].owner.detach()
            user.block.insert(values[0].owner, user)
        return values


@mutant
class SurvivingUserGetsNewType(Commit):
    def final_value(self, old, converter):
        newest = self.mapping.resolve([old])
        if len(newest) == 1 and newest != (old,):
            return newest[0]
        return super().final_value(old, converter)


@mutant
class NoRollbackKeepsFirstOfNValues(ImmediateRewriter):
    def well_typed(self, old, new):
        return super().well_typed(old, new[:1])


@mutant
class RoundTripsStay(Casts):
    def round_trip_inputs(self, cast):
        return None


@mutant
class ReconciliationIgnoresOperandOrder(Casts):
    def feeding_cast(self, cast):
        return [op for op in cast.definers()[:1] if op.name == cast.name]


@mutant
class CastsKeepEachOtherAlive(Casts):
    def live(self):
        return {cast for cast in self.unresolved if any(result.uses for result in cast.results)}


@mutant
class DeclinedMaterializationSucceeds(Casts):
    def materialize(self, cast, why, rewriter):
        super().materialize(cast, why, rewriter)
        return True


@mutant
class SourceMaterializerBuildsTargets(Casts):
    def materialize(self, cast, why, rewriter):
        return super().materialize(cast, replace(why, kind="source"), rewriter)


@mutant
class OriginalTypeIsTheInputType(Casts):
    def materialize(self, cast, why, rewriter):
        first = cast.operands[0] if cast.operands else why.original
        return super().materialize(cast, replace(why, original=first), rewriter)


@mutant
class AppendedArgumentsAreLost(ConversionRewriter):
    def convert_signature(self, block, signature, converter):
        return super().convert_signature(block, Signature(signature.arguments), converter)


@mutant
class RemappedArgumentIsOnlyDropped(ConversionRewriter):
    def convert_signature(self, block, signature, converter):
        dropped = Signature([(types, ()) for types, _ in signature.arguments], signature.appended)
        new, groups = super().convert_signature(block, dropped, converter)
        asked = (values for _, values in signature.arguments)
        return new, [values or group for values, group in zip(asked, groups, strict=False)]


@mutant
class SignatureOfSameLengthIsSkipped(ConversionRewriter):
    def convert_signature(self, block, signature, converter):
        if len(signature.types) == len(block.arguments):
            return block, []
        return super().convert_signature(block, signature, converter)


@mutant
class ConvertedBlockGoesLast(ConversionRewriter):
    def convert_signature(self, block, signature, converter):
        new, groups = super().convert_signature(block, signature, converter)
        if new is not block:
            self.move_block(new, new.region, None)
        return new, groups


@mutant
class RegionTypesConvertEntryOnly(ConversionRewrite):
    def convert(self, block, signature, converter):
        return super().convert(block, signature, converter) if block.is_entry else ()


@mutant
class NoRollbackRedirectsOneEdge(ImmediateRewriter):
    def redirect_branches(self, old, new):
        for branch in set(old.users()):
            branch.set_successor(branch.successors.index(old), new)
            self.emit(OpModified(branch))


@mutant
class NoRollbackInlinesAtBlockStart(ImmediateRewriter):
    def inline_block(self, block, at, values):
        super().inline_block(block, at if values else InsertPoint.start(at.block), values)
