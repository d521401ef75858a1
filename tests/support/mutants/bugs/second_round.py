"""Mutants that were written after the tuning, without sight of the generators or the laws."""

from mutants.mutant import mutants_of
from mutants.quiet import SchedulerHearsWhispers, quietly
from refmodel.conversion import log
from refmodel.conversion.casts import Casts
from refmodel.conversion.legalizer import Legalizer
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.greedy.block_merging import BlockMerger
from refmodel.greedy.driver import GreedyDriver
from refmodel.greedy.folding import ConstantPool, Folder
from refmodel.ir.core import Block, InsertPoint, Operation, types_of
from refmodel.ir.dominance import Dominance
from refmodel.ir.traversal import successors_first
from refmodel.rewriting.events import BlockErased
from refmodel.rewriting.rewriter import Rewriter
from refmodel.rewriting.steps import Rewrite

conversion_mutant = mutants_of("conversion")
greedy_mutant = mutants_of("greedy")
verifier_mutant = mutants_of("verify")


@conversion_mutant
class RoundTripBypassesCastForAllUsers(Casts):
    """The shape of llvm/llvm-project#67280."""

    def reconcile(self):
        for cast in self.unresolved:
            if len(cast.operands) == len(cast.results) == 1:
                undoers = (user for user in cast.results[0].users() if user in self.unresolved)
                if any(types_of(user.results) == types_of(cast.operands) for user in undoers):
                    cast.results[0].replace_all_uses_with(cast.operands[0])
        super().reconcile()


@conversion_mutant
class UnconvertibleOperandReachesThePattern(ConversionRewriter):
    def adaptor(self, op):
        groups = super().adaptor(op)
        return [self.without_casts(each) for each in op.operands] if groups is None else groups


@conversion_mutant
class ContentsOfCloneAreNotLegalized(ConversionRewriter):
    def insert_op(self, op, at):
        created = [*self.products.created, op]
        super().insert_op(op, at)
        self.products.created = created


@conversion_mutant
class FoldInPlaceCountsAsLegalization(Legalizer):
    def with_fold(self, op):
        operands = list(op.operands)
        return super().with_fold(op) or op.operands != operands


@conversion_mutant
class LegalVerdictIsCachedByOpName(Legalizer):
    legal_names = frozenset()

    def judge(self, op):
        if op.name in self.legal_names and not self.target.is_recursively_legal(op):
            return "legal"
        verdict = super().judge(op)
        if verdict == "legal":
            self.legal_names |= {op.name}
        return verdict


@conversion_mutant
class CastOfBlockArgumentGoesToEntryBlock(Casts):
    def point_after(self, values):
        [value, *others] = values
        if not others and value.defining_op is None and value.block.region is not None:
            return InsertPoint.start(value.block.region.blocks[0])
        return super().point_after(values)


@conversion_mutant
class ReplacedValueForgetsItsConverter(log.ReplaceValue):
    def commit(self, commit):
        self.converter = commit.rewriter.converter  # No pattern is running, so there is none.
        super().commit(commit)


@greedy_mutant
class MergingIgnoresOutsideUsersOfArguments(BlockMerger):
    """The shape of llvm/llvm-project#97960."""

    def defines_for_others(self, block):
        results = (result for op in block.ops() for result in op.results)
        return any(user.block is not block for result in results for user in result.users())


@greedy_mutant
class CastThatFoldsToItselfIsErased(Folder):
    """The shape of llvm/llvm-project#207185."""

    def stays_in_use(self, op, values):
        return False


@greedy_mutant
class CloneLeavesForwardUsesUnmapped(Rewrite):
    """Like xdslproject/xdsl#1066, but for values instead of blocks."""

    def clone(self, step):
        originals, seen = self.find.op(step.op).walk(), set()
        super().clone(step)
        for old, new in zip(originals, self.find.created_ops[self.index].walk(), strict=True):
            seen.add(old)
            for index, operand in enumerate(old.operands):
                if operand.defining_op and operand.defining_op not in seen:
                    new.set_operand(index, operand)


@greedy_mutant
class ConstantPoolKeepsErasedConstants(ConstantPool):
    def clear(self):
        known = self.known
        super().clear()
        self.known = known


@greedy_mutant
class FailedMatchesCountAsRewrites(GreedyDriver):
    attempts = 0

    def process_worklist(self):
        changed = super().process_worklist()
        self.attempts = 0
        return changed

    def apply(self, pattern, op):
        self.attempts += 1
        return super().apply(pattern, op)

    def may_rewrite(self, rewrites):
        return super().may_rewrite(self.attempts)


@greedy_mutant
class OpsOfErasedBlockGoUnheard(Rewriter):
    also = (SchedulerHearsWhispers,)

    def erase_block(self, block):
        with quietly(self, but=BlockErased(block)):
            super().erase_block(block)


@verifier_mutant
class RegionsWithinAGraphOpAreUnordered(Dominance):
    def is_graph_region(self, region):
        around = (op for op in region.parent.ancestors() if op.name.endswith(".graph"))
        return super().is_graph_region(region) or any(around)


@verifier_mutant
class DominatorTreeIgnoresRetreatingEdges(Dominance):
    """That is sound only if every loop has a single entry."""

    def immediate_dominators(self, blocks):
        views = {block: Block() for block in blocks}
        finished = successors_first(blocks[:1], set())
        for index, block in enumerate(finished):
            onward = [views[each] for each in block.successors if each in finished[:index]]
            views[block].insert(Operation("hi.jump", successors=onward))
        return super().immediate_dominators(list(views.values()))
