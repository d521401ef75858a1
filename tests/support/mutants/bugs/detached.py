"""Detached ops, cloned regions, partial replacements, real folders and the rule for unknown ops."""

from mutants.mutant import mutants_of
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.conversion.target import ConversionTarget
from refmodel.dialect import dialect_of
from refmodel.greedy.block_merging import BlockMerger
from refmodel.greedy.folding import Folder
from refmodel.rewriting.rewriter import Rewriter

greedy, conversion = mutants_of("greedy"), mutants_of("conversion")


@greedy
class DetachedOpGoesUnheard(Rewriter):
    def insert_detached(self, op, at):
        at.block.insert(op, at.op)


@conversion
class DetachedOpIsNotLegalized(ConversionRewriter):
    def insert_detached(self, op, at):
        super().insert_detached(op, at)
        self.products.created.remove(op)


@greedy
class OpsOfAClonedRegionGoUnheard(Rewriter):
    def insert_cloned_blocks(self, blocks, region, before):
        for block in blocks:
            self.insert_block(block, region, before)


@greedy
class PartialReplacementGoesUnheard(Rewriter):
    def replace_uses_if(self, old, new, chosen):
        for user, index in list(old.uses):
            if chosen(user):
                user.set_operand(index, new[0])


@greedy
class SparedUserIsReplacedToo(Rewriter):
    def replace_uses_if(self, old, new, chosen):
        self.replace_all_uses(old, new[0])


@greedy
class FoldedResultsAreSwapped(Folder):
    def replace(self, op, results):
        constants = all(isinstance(each, str) for each in results)
        return super().replace(op, results[::-1] if constants else results)


@greedy
class EqualColumnsAreNotShared(BlockMerger):
    def sharing(self, differences):
        return [use for use, _ in differences]


@conversion
class RuleForUnknownOpsIsIgnored(ConversionTarget):
    def rule_for(self, name):
        return self.rules.ops.get(name) or self.rules.dialects.get(dialect_of(name))
