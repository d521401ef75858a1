"""The steps of a conversion pattern, where they differ from those of any other."""

from collections.abc import Sequence

from refmodel.conversion.rewriter import ConversionRewriter, Signature, converted_signature
from refmodel.dialect.builtin import function_type, signature
from refmodel.ir.core import Block, Operation
from refmodel.patterns import language as lang
from refmodel.patterns.converter import Converter
from refmodel.patterns.matcher import Groups, item, only
from refmodel.rewriting.steps import Rewrite


class ConversionRewrite(Rewrite):
    rewriter: ConversionRewriter

    def replace_with_multiple(self, step: lang.ReplaceWithMultiple) -> None:
        op = self.leaving(step.op)
        groups = [group for values in step.values for group in self.find.groups(values)]
        self.note(op.results, groups)
        self.rewriter.replace_op_with_multiple(op, groups)

    def replace_uses(self, step: lang.ReplaceUses) -> None:
        old, new = item(self.find.values([step.value]), 0), self.find.values(step.values)
        self.note([old], [new])
        self.rewriter.replace_value(old, new)

    def convert_signature(self, step: lang.ConvertSignature) -> None:
        arguments = [
            (self.find.types(each.types), [])
            if isinstance(each, lang.Retype)
            else ([], self.find.values(each.values))
            for each in step.arguments
        ]
        signature = Signature(arguments, self.find.types(step.append))
        block = self.find.block(step.block)
        new, groups = self.rewriter.convert_signature(block, signature, self.rewriter.converter)
        self.note(block.arguments, groups)
        self.find.created_blocks[self.index] = new

    def convert_region_types(self, step: lang.ConvertRegionTypes) -> bool:
        """The entry block goes last. A failure leaves the blocks before it converted."""
        blocks = list(item(self.find.op(step.op).regions, step.region).blocks)
        converter = self.find.case.converter
        converted: dict[Block, Groups] = {}
        for block in blocks[1:] + blocks[:1]:
            if (signature := converted_signature(block, converter)) is None:
                break
            converted[block] = self.convert(block, signature, converter)
        for block in blocks:
            self.note(block.arguments, converted.get(block, ()))
        return len(converted) == len(blocks)

    def convert_function(self, step: lang.ConvertFunction) -> bool:
        """The type is converted without values. Entry arguments beyond the inputs are kept."""
        function, converter = self.find.op(step.op), self.find.case.converter
        inputs, results = signature(function)
        new = {type: converter.convert(type) for type in (*inputs, *results)}
        if None in new.values():
            return False
        converted = Signature([(new[type] or (), ()) for type in inputs])
        for entry in function.regions[0].blocks[:1]:
            kept = [([extra.type], ()) for extra in entry.arguments[len(inputs) :]]
            whole = Signature([*converted.arguments, *kept])
            self.note(entry.arguments, self.convert(entry, whole, converter))
        outputs = [each for type in results for each in new[type] or ()]
        type = function_type(converted.types, outputs)
        self.modify(lang.Modify(step.op, properties={"function_type": type}))
        return True

    def get_remapped(self, step: lang.GetRemapped) -> bool:
        groups = self.rewriter.remapped(self.find.values(step.values), None)
        self.find.produced[self.index] = [only(group) for group in groups or ()]
        return groups is not None

    def legalize(self, step: lang.Legalize) -> bool:
        return self.have_legalized([self.find.op(step.op)]) or step.optional

    def have_legalized(self, ops: Sequence[Operation]) -> bool:
        self.find.here = None  # The other patterns may leave the insertion point anywhere.
        return self.rewriter.legalize(self.pattern, ops)

    def legalize_region(self, step: lang.LegalizeRegion) -> bool:
        region = item(self.find.op(step.op).regions, step.region)
        ops, converter = region.ops(), self.rewriter.converter
        if region.blocks and converter:
            entry = region.blocks[0]
            if (signature := converted_signature(entry, converter)) is None:
                return step.optional
            self.note(entry.arguments, self.convert(entry, signature, converter))
        return self.have_legalized(ops) or step.optional

    def convert(self, block: Block, signature: Signature, converter: Converter | None) -> Groups:
        return self.rewriter.convert_signature(block, signature, converter)[1]
