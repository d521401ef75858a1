"""Runs a conversion pattern: the adaptor, the steps only a conversion has, and the trace."""

from __future__ import annotations

from collections.abc import Sequence

from refmodel.case import Case, Converter
from refmodel.conversion.misuse import ConversionChecker
from refmodel.conversion.rewriter import ConversionRewriter, Signature, converted_signature, id_of
from refmodel.dialect import is_driver_cast
from refmodel.ir.core import Block, Operation, Value
from refmodel.outcome import TRACED_CASTS, Attempt, Replacement, TracedValue
from refmodel.patterns import language as lang
from refmodel.patterns.interpreter import Rewrite
from refmodel.patterns.matcher import Groups, Matcher, item


class ConversionInterpreter:
    def __init__(self, case: Case, rewriter: ConversionRewriter, trace: list[Attempt]) -> None:
        self.case = case
        self.rewriter = rewriter
        self.trace = trace
        self.check = ConversionChecker(rewriter)

    def apply(self, pattern: lang.Pattern, op: Operation) -> Attempt | None:
        """None if the driver could not even call the pattern."""
        self.rewriter.converter = self.case.converter if pattern.converter else None
        adaptor = self.rewriter.adaptor(op)
        attempt = None
        if adaptor is not None and not (pattern.one_to_one and any(len(g) != 1 for g in adaptor)):
            attempt = self.call(pattern, op, adaptor)
        self.rewriter.end_pattern()
        return attempt

    def call(self, pattern: lang.Pattern, op: Operation, adaptor: Groups) -> Attempt:
        attempt = Attempt(pattern.name, op.id, op.name, "no-match", traced(op.operands))
        attempt.adaptor = [traced(group) for group in adaptor]
        self.trace.append(attempt)
        matcher = Matcher(self.case, op, adaptor)
        if matcher.matches(pattern):
            ConversionRewrite(pattern, matcher, self.rewriter, self.check, attempt).run()
        return attempt


class ConversionRewrite(Rewrite):
    rewriter: ConversionRewriter
    check: ConversionChecker

    def note(self, old: Sequence[Value], new: Groups) -> None:
        pairs = zip(traced(old), map(traced, new), strict=False)
        self.attempt.replacements += (Replacement(*pair) for pair in pairs)

    def replace(self, step: lang.Replace) -> None:
        self.note(self.find.op(step.op).results, [[v] for v in self.find.values(step.values)])
        super().replace(step)

    def erase(self, step: lang.Erase) -> None:
        results = self.find.op(step.op).results
        self.note(results, [[] for _ in results])
        super().erase(step)

    def inline_block(self, step: lang.InlineBlock) -> None:
        values = self.find.values(step.arguments)
        self.note(self.find.block(step.block).arguments, [[value] for value in values])
        super().inline_block(step)

    def replace_with_multiple(self, step: lang.ReplaceWithMultiple) -> None:
        op = self.find.op(step.op)
        groups = [group for values in step.values for group in self.find.groups(values)]
        self.note(op.results, groups)
        self.check.replace_op(op, groups)
        self.rewriter.replace_op_with_multiple(op, groups)

    def replace_uses(self, step: lang.ReplaceUses) -> None:
        old, new = item(self.find.values([step.value]), 0), self.find.values(step.values)
        self.note([old], [new])
        self.check.replace_later_uses(old, new)
        self.rewriter.replace_value(old, new)

    def convert_signature(self, step: lang.ConvertSignature) -> None:
        arguments = [
            (self.find.types(each.types), [])
            if isinstance(each, lang.Retype)
            else ([], self.find.values(each.values))
            for each in step.arguments
        ]
        signature = Signature(arguments, self.find.types(step.append))
        block = self.convert(self.find.block(step.block), signature, self.rewriter.converter)
        self.find.created_blocks[self.index] = block

    def convert_region_types(self, step: lang.ConvertRegionTypes) -> bool:
        """The entry block goes last. A failure leaves the blocks before it converted."""
        blocks = item(self.find.op(step.op).regions, step.region).blocks
        for block in blocks[1:] + blocks[:1]:
            if (signature := converted_signature(block, self.find.case.converter)) is None:
                return False
            self.convert(block, signature, self.find.case.converter)
        return True

    def convert(self, block: Block, signature: Signature, converter: Converter | None) -> Block:
        self.check.convert_signature(block, signature)
        new, groups = self.rewriter.convert_signature(block, signature, converter)
        self.note(block.arguments, groups)
        return new


def traced(values: Sequence[Value], casts_left: int = TRACED_CASTS) -> list[TracedValue]:
    result = []
    for value in values:
        op = value.defining_op
        result.append(TracedValue(id_of(value), value.index, value.type, argument=op is None))
        if op is not None and is_driver_cast(op):
            result[-1].inputs = traced(op.operands, casts_left - 1) if casts_left else []
    return result
