"""The bugs of MLIR's type converter, and of its pattern for functions."""

from itertools import takewhile

from msgspec.structs import astuple, replace

from conformance.triage.emulation.bug import Bug, fire, undefined
from refmodel.conversion.run import Conversion
from refmodel.conversion.steps import ConversionRewrite
from refmodel.dialect.builtin import function_type, signature
from refmodel.ir.core import Type, types_of
from refmodel.patterns.converter import Converted, Converter
from refmodel.patterns.language import ConvertFunction, Modify
from refmodel.rewriting.parts import Context

EXTRA_ARGUMENT = "extra-entry-argument-unmapped"
FAILURE_LOST = "failed-type-rule-drops-value"


class LosesFailures(Converter, frozen=True):
    """A result that must not be cached is returned as a success, even if the rule failed.

    That holds for a rule that sees values, and for all that are asked after it. The type then
    converts to no types at all.
    """

    def convert(self, type: Type, is_argument: bool | None = None) -> Converted:
        types = super().convert(type, is_argument)
        cached = takewhile(lambda rule: not rule.only, self.first)
        if types is not None or any(rule.decides(type, is_argument) for rule in cached):
            return types
        fire(FAILURE_LOST)
        return ()


def _faulty(sound: Converter | None) -> Converter | None:
    return LosesFailures(*astuple(sound)) if sound and sound.sees_values() else sound


class HasFaultyConverters(Conversion):
    def __init__(self, context: Context) -> None:
        case = context.case
        patterns = tuple(replace(p, own_converter=_faulty(p.own_converter)) for p in case.patterns)
        context.case = replace(case, converter=_faulty(case.converter), patterns=patterns)
        super().__init__(context)


class SignatureHasOnlyTheInputs(ConversionRewrite):
    """The signature has an entry for each input, and one is read for each argument of the block."""

    def convert_function(self, step: ConvertFunction) -> bool:
        function, converter = self.find.op(step.op), self.find.case.converter
        inputs, results = signature(function)
        arguments = [each for entry in function.regions[0].blocks[:1] for each in entry.arguments]
        new = {type: converter.convert(type) for type in (*inputs, *results)}
        if len(arguments) <= len(inputs) or None in new.values():
            return super().convert_function(step)
        inputs, results = (
            [t for old in part for t in new[old] or ()] for part in (inputs, results)
        )
        if inputs != types_of(arguments):
            undefined(EXTRA_ARGUMENT)
        fire(EXTRA_ARGUMENT)
        self.modify(Modify(step.op, properties={"function_type": function_type(inputs, results)}))
        return True


BUGS = [
    Bug(FAILURE_LOST, (HasFaultyConverters,)),
    Bug(EXTRA_ARGUMENT, (SignatureHasOnlyTheInputs,), ("idx < size()",)),
]
