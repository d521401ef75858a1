"""Greedy: folding, constants, dead code, block merging, and what the listener hears."""

from copy import copy

from mutants.mutant import mutants_of
from mutants.quiet import SchedulerHearsWhispers, quietly
from refmodel.greedy.block_merging import BlockMerger
from refmodel.greedy.dead_code import Liveness
from refmodel.greedy.driver import GreedyDriver, RegionDriver
from refmodel.greedy.folding import ConstantPool, Folder
from refmodel.greedy.simplifier import Simplifier
from refmodel.ir.traits import CAST, MODULE, passed_to, traits
from refmodel.ir.traversal import regions_within
from refmodel.observers.listener import Listener
from refmodel.rewriting.events import OpErased
from refmodel.rewriting.rewriter import Rewriter

mutant = mutants_of("greedy")
lawful_mutant = mutants_of("greedy", lawful=True)


@mutant
class FoldSwitchIsIgnored(GreedyDriver):
    def fold(self, op):
        return self.folder.fold(op)


@mutant
class FoldInPlaceIsNotAnnounced(Folder):
    def folded_in_place(self, op):
        return True


@mutant
class DeclinedConstantCountsAsAChange(Folder):
    def replace(self, op, results):
        return super().replace(op, results) or op.name != CAST


@mutant
class FoldResultsAreSwapped(Folder):
    def replace(self, op, results):
        same_types = len({result.type for result in op.results}) == 1
        return super().replace(op, results[::-1] if same_types and op.name != CAST else results)


@mutant
class OnlySingleResultsFold(Folder):
    def fold(self, op):
        return (len(op.results) == 1 or op.name == CAST) and super().fold(op)


def region_in(constant, is_barrier):
    return next(op.region for op in constant.ancestors() if is_barrier(op.parent))


@mutant
class ConstantsAreHoistedAcrossIsolation(ConstantPool):
    """The symptom of llvm/llvm-project#75897."""

    def home(self, constant):
        return region_in(constant, lambda op: op.name == MODULE or not traits(op).registered)


@lawful_mutant
class ConstantsLeaveUnregisteredOps(ConstantPool):
    def home(self, constant):
        return region_in(constant, lambda op: traits(op).is_barrier)


@mutant
class ShouldMaterializeIntoIsIgnored(ConstantPool):
    def home(self, constant):
        return region_in(constant, lambda op: traits(op).isolated or not traits(op).registered)


@mutant
class ConstantsMergeAcrossTypes(ConstantPool):
    def identity(self, constant):
        return constant.name, constant.properties["value"]


@mutant
class MergedConstantIsNotHoisted(ConstantPool):
    def hoist(self, op, home):
        pass


@mutant
class NestedEffectsAreOverlooked(Liveness):
    def has_effects(self, root):
        return not traits(root).recursive_effects and super().has_effects(root)


@mutant
class OnlyFirstResultKeepsOpAlive(Liveness):
    def is_trivially_dead(self, op):
        return not any(result.uses for result in op.results[:1]) and self.is_removable(op)


@lawful_mutant
class DeadCyclesStay(Liveness):
    def find_live(self, root):
        used = {op for op in root.walk() if any(result.uses for result in op.results)}
        passed = {value for op in used for value in op.operands}
        return super().find_live(root) | used | passed


@mutant
class ArgumentsOfOpaqueBranchesAreErased(Liveness):
    def pinned_arguments(self, op):
        return ()


@mutant
class UnreachableLoopsStay(Simplifier):
    def erase_unreachable_blocks(self, root):
        blocks = [block for region in regions_within(root) for block in region.blocks[1:]]
        return any(not block.uses for block in blocks) and super().erase_unreachable_blocks(root)


@mutant
class NormalLevelMergesBlocks(Simplifier):
    def simplify(self, region):
        again = super().simplify(region)
        return self.merge_identical_blocks(region) or again


@mutant
class SimplificationAsksForNoIteration(RegionDriver):
    def iterate(self, region):
        simplify = type(self.simplifier).simplify

        def quietly(region):
            self.changed |= simplify(self.simplifier, region)
            return False

        self.simplifier.simplify = quietly
        return super().iterate(region)


@mutant
class MergingIgnoresAttributes(BlockMerger):
    def op_shape(self, op, local):
        bare = copy(op)
        bare.attributes = {name: text for name, text in op.attributes.items() if name == "segments"}
        return super().op_shape(bare, local)


@mutant
class MergingIgnoresProperties(BlockMerger):
    def op_shape(self, op, local):
        bare = copy(op)
        bare.properties = {}
        return super().op_shape(bare, local)


@mutant
class MergingIgnoresSuccessors(BlockMerger):
    def with_same_successors(self, region):
        return [region.blocks[1:]]


@mutant
class MergingIgnoresOutsideUsers(BlockMerger):
    def defines_for_others(self, block):
        return False


@mutant
class MergingIgnoresRegionContents(BlockMerger):
    def holds_regions(self, block):
        return False


@mutant
class MergingSharesOneArgumentPerValue(BlockMerger):
    """What llvm/llvm-project#97697 has to avoid: only equal columns may share an argument."""

    def differences(self, cluster):
        first, differences = {}, super().differences(cluster)
        return [(use, first.setdefault(column[0], column)) for use, column in differences]


@mutant
class MergingSharesNoArgument(BlockMerger):
    """The shape of llvm/llvm-project#63230."""

    def sharing(self, differences):
        return [use for use, _ in differences]


@mutant
class RedundantArgumentCheckSkipsAnEdge(Simplifier):
    def only_value(self, argument):
        same_branch = len(set(argument.block.users())) == 1
        return passed_to(argument)[0] if same_branch else super().only_value(argument)


@mutant
class NestedErasuresGoUnheard(Rewriter):
    also = (SchedulerHearsWhispers,)

    def erase_op(self, op):
        with quietly(self, but=OpErased(op)):
            super().erase_op(op)


@mutant
class RewiredUsersGoUnheard(Rewriter):
    also = (SchedulerHearsWhispers,)

    def replace_all_uses(self, old, new):
        with quietly(self):
            super().replace_all_uses(old, new)


@mutant
class ReplacementGoesUnheard(Listener):
    def op_changed(self, kind, event):
        if kind != "replaced":
            super().op_changed(kind, event)


@mutant
class BlockErasureGoesUnheard(Listener):
    def block_changed(self, kind, event):
        if kind != "block-erased":
            super().block_changed(kind, event)
