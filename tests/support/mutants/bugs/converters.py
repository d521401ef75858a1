"""Type rules, materializers, functions, roots, and the calls that ask the driver for something."""

from contextlib import contextmanager
from dataclasses import replace

from msgspec import structs

from mutants.mutant import mutants_of
from refmodel.conversion.casts import Casts
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.conversion.run import Conversion
from refmodel.conversion.steps import ConversionRewrite
from refmodel.conversion.target import ConversionTarget
from refmodel.dialect.builtin import signature
from refmodel.greedy.dead_code import Liveness
from refmodel.ir.traits import traits
from refmodel.rewriting.rewriter import Rewriter

greedy, conversion = mutants_of("greedy"), mutants_of("conversion")


@conversion
class RulesAreAskedLastToFirst(ConversionRewriter):
    def begin_pattern(self, converter):
        super().begin_pattern(converter and structs.replace(converter, first=converter.first[::-1]))


@conversion
class RuleThatSeesValuesIsSkipped(ConversionRewriter):
    def begin_pattern(self, converter):
        first = tuple(rule for rule in converter.first if not rule.only) if converter else ()
        super().begin_pattern(converter and structs.replace(converter, first=first))


@conversion
class OwnConverterIsIgnored(ConversionRewriter):
    def begin_pattern(self, converter):
        super().begin_pattern(converter and self.context.case.converter)


@conversion
class OnlyOneMaterializerIsAsked(Casts):
    def materialize(self, cast, why, rewriter):
        if first := why.converter and getattr(why.converter, why.kind):
            alone = {why.kind: structs.replace(first, otherwise=None)}
            why = replace(why, converter=structs.replace(why.converter, **alone))
        return super().materialize(cast, why, rewriter)


@conversion
class LastMaterializerIsAskedFirst(Casts):
    def materialize(self, cast, why, rewriter):
        if (first := why.converter and getattr(why.converter, why.kind)) and first.otherwise:
            last = {why.kind: first.otherwise}
            why = replace(why, converter=structs.replace(why.converter, **last))
        return super().materialize(cast, why, rewriter)


@conversion
class RootsAreIgnored(ConversionTarget):
    def roots(self, top):
        return [top]


@conversion
class OnlyTheFirstRootIsConverted(ConversionTarget):
    def roots(self, top):
        return super().roots(top)[:1]


@conversion
class ResultsOfAFunctionAreAlwaysLegal(ConversionTarget):
    def has_legal_signature(self, function):
        return all(map(self.converter.is_legal, signature(function)[0]))


@conversion
class FunctionKeepsItsType(ConversionRewrite):
    def convert_function(self, step):
        function = self.find.op(step.op)
        old = function.properties["function_type"]
        converted = super().convert_function(step)
        function.properties["function_type"] = old
        return converted


@conversion
class LegalizeForgetsProducts(ConversionRewriter):
    @contextmanager
    def pattern_set_aside(self):
        with super().pattern_set_aside():
            yield
        self.products.created.clear()


@conversion
class LegalizeAlwaysFails(Conversion):
    def legalize_for_pattern(self, pattern, roots):
        super().legalize_for_pattern(pattern, roots)
        return False


@conversion
class RemappedValuesAreTheOriginals(ConversionRewriter):
    def remapped(self, values, user):
        return super().remapped(values, user) if user else [(value,) for value in values]


@greedy
class ConstantOfAnEagerFoldGoesUnheard(Rewriter):
    def insert_or_fold(self, op, at):
        emit, self.emit = self.emit, lambda event: None
        values = super().insert_or_fold(op, at)
        self.emit = emit
        return values


@greedy
class ProducedArgumentMayBeDead(Liveness):
    def pinned_arguments(self, op):
        return () if traits(op).branch else super().pinned_arguments(op)
