"""The bugs of MLIR's greedy drivers that show in any build, and the order that it leaves open."""

from collections.abc import Hashable, Iterator, Sequence

from conformance.triage.emulation.bug import RUN, Bug, fire, hang, misreport
from refmodel.greedy.applicator import PatternApplicator
from refmodel.greedy.block_merging import BlockMerger, BranchEditor, Column
from refmodel.greedy.cse import Eliminator
from refmodel.greedy.dead_code import Live
from refmodel.greedy.driver import GreedyDriver, RegionDriver
from refmodel.greedy.simplifier import Simplifier
from refmodel.greedy.worklist import Scheduler
from refmodel.ir.core import Block, Operation, Region, Use, Value
from refmodel.ir.traits import traits
from refmodel.observers.listener import Listener
from refmodel.outcome import EventKind
from refmodel.patterns.language import Pattern
from refmodel.rewriting.events import ConstantHoisted, OpErased, OpEvent
from refmodel.rewriting.parts import Context
from refmodel.rewriting.rewriter import Rewriter

MOVED_OP = "moved-op-counts-as-new"
DEAD_ARGUMENTS = "dead-arguments-are-no-change"
CONSTANT_FLAG = "hoisted-constant-is-no-change"
CONSTANT_UNHEARD = "hoisted-constant-unheard"
BRANCH_UNHEARD = "simplified-branch-unheard"
DEAD_CYCLE = "unreachable-cycle-is-rewritten"
BLOWS_UP = "merging-blows-up"
DETACHED = "op-in-detached-op-unvisited"
KEPT_DUPLICATE = "cse-counts-kept-duplicate"
TWINS = "twins-stay-beside-a-third"
REFUSED_TYPE = "merging-passes-refused-type"
TIE = "root-wins-tie"
ENDLESS = 1_000  # So many visits to ops in unreachable blocks are taken for a loop.


class MovedOpCountsAsNew(Scheduler):
    """A move and an insertion share one notification, and the driver takes both for a new op."""

    def op_moved(self, op: Operation) -> None:
        excluded = not self.admits(op)
        self.admit_new(op)
        if excluded and self.admits(op):
            fire(MOVED_OP)
        super().op_moved(op)


class DetachedContentsAreForgotten(Scheduler):
    """An op that is made within a detached one is out of scope then, and is not looked at again."""

    def attached(self, ops: list[Operation]) -> None:
        if any(op in self.out_of_scope and self.admits(op) for op in ops):
            fire(DETACHED)


class DeadArgumentsAreNoChange(Simplifier):
    """Erasing dead block arguments neither sets `changed` nor asks for another iteration."""

    def erase_dead_arguments(self, root: Region, live: Live) -> bool:
        if super().erase_dead_arguments(root, live):
            fire(DEAD_ARGUMENTS)
        return False


class HoistedConstantIsNoChange(RegionDriver):
    """`changed` tells only whether a second iteration was due, which constants never cause."""

    def seed(self, region: Region) -> bool:
        if super().seed(region):
            misreport(CONSTANT_FLAG)
        return False


class HoistedConstantIsUnheard(Listener):
    def op_changed(self, kind: EventKind, event: OpEvent) -> None:
        if isinstance(event, ConstantHoisted):
            misreport(CONSTANT_UNHEARD)
        else:
            super().op_changed(kind, event)


class SimplifiedOpIsUnheard(BranchEditor):
    """Simplification sets operands and successors directly, and not through the rewriter."""

    def announce(self, op: Operation) -> None:
        if self.context.case.listener:
            misreport(BRANCH_UNHEARD)


class SharedArgumentIsHeard(BlockMerger):
    """The exception to the above: a second use of a new argument does go through the rewriter."""

    def use_argument(self, op: Operation, index: int, argument: Value) -> None:
        if argument.uses:
            op.set_operand(index, argument)
            self.rewriter.finalize_modification(op)
        else:
            super().use_argument(op, index, argument)


class UnreachableCycleIsRewritten(GreedyDriver):
    """Ops in unreachable blocks are visited, and a pattern may chase a cycle there."""

    visits = 0

    def skips(self, op: Operation) -> bool:
        if super().skips(op):
            fire(DEAD_CYCLE)
            self.visits += 1
            if self.visits > ENDLESS and self.config.max_rewrites is None:
                hang(DEAD_CYCLE)
        return False


class KeptDuplicateIsAChange(RegionDriver):
    """CSE reports a change for each duplicate that it finds, even if the duplicate has to stay."""

    def iterate(self, region: Region) -> bool:
        again = super().iterate(region)
        if again or self.config.cse is not True or not self.has_duplicate(region):
            return again
        if self.config.max_iterations is None:
            hang(KEPT_DUPLICATE)
        fire(KEPT_DUPLICATE)
        return True

    def has_duplicate(self, region: Region) -> bool:
        """CSE has just changed nothing, so a second pass changes nothing either."""
        cse = Eliminator(self.rewriter, self.liveness)
        cse.run(region)
        kept = sum(map(len, cse.kept.values()))
        return kept < sum(map(cse.is_expression, cse.live_ops(region)))


class OnlyFirstColumnIsShared(BlockMerger):
    """A column is compared only with the first that starts with the same value.

    So (a, b), (a, c), (a, c) take three arguments, and a chain of merges can double their number.
    """

    def sharing(self, differences: Sequence[tuple[Use, Column]]) -> list[Hashable]:
        first: dict[Value, Column] = {}
        keys: list[Hashable] = [
            column if first.setdefault(column[0], column) == column else use
            for use, column in differences
        ]
        if len(set(keys)) != len(set(super().sharing(differences))):
            fire(BLOWS_UP)
        return keys


class ClusterMergesWholeOrNotAtAll(BlockMerger):
    def twins_in(self, cluster: Sequence[Block]) -> list[list[Block]]:
        if super().twins_in(cluster):
            fire(TWINS)
        return []


class AnyBranchPassesAnyType(BlockMerger):
    def can_merge(self, cluster: Sequence[Block]) -> bool:
        if super().can_merge(cluster):
            return True
        if all(traits(op).branch for block in cluster for op in block.users()):
            fire(REFUSED_TYPE)
            return True
        return False


class RootWinsTie(PatternApplicator):
    def patterns_for(self, op: Operation) -> list[Pattern]:
        listed = super().patterns_for(op)
        ranked = sorted(listed, key=lambda each: (-each.benefit, each.root is None))
        if ranked != listed:
            fire(TIE)
        return ranked


class MergesInAnyOrder(BlockMerger):
    """MLIR takes the groups of blocks with the same successors in the order of their addresses.

    That is no bug, as events may come in any order. This takes them in the order that the
    implementation's listener heard of. With no listener the order is unknown, and so is that of the
    uses which merging adds, and of the visits that follow from those.
    """

    def __init__(self, context: Context, rewriter: Rewriter) -> None:
        super().__init__(context, rewriter)
        self.to_be_erased = [each.op for each in RUN.get().heard if each.kind == "erased"][::-1]
        context.on(OpErased, lambda _: self.to_be_erased and self.to_be_erased.pop())

    def with_same_successors(self, region: Region) -> Iterator[list[Block]]:
        groups = list(super().with_same_successors(region))
        RUN.get().merges_in_any_order |= sum(bool(self.clusters(each)) for each in groups) > 1
        if len(groups) < 2 or not self.to_be_erased:
            yield from groups
            return
        # A group in which nothing can merge yet may have had its turn, or may have it later.
        due = [group for group in groups if self.first_erased(group)]
        while heard := [each for each in groups if self.is_next(each)]:
            groups.remove(heard[0])
            yield heard[0]
        yield from (group for group in groups if group in due)

    def is_next(self, group: list[Block]) -> bool:
        op = self.first_erased(group)
        return op is not None and [op.id] == self.to_be_erased[-1:]

    def first_erased(self, group: list[Block]) -> Operation | None:
        return next((each[1].last for each in self.clusters(group) if self.can_merge(each)), None)


BUGS = [
    Bug(TWINS, (ClusterMergesWholeOrNotAtAll,)),
    Bug(REFUSED_TYPE, (AnyBranchPassesAnyType,)),
    Bug(TIE, (RootWinsTie,)),
    Bug(MOVED_OP, (MovedOpCountsAsNew,)),
    Bug(DETACHED, (DetachedContentsAreForgotten,)),
    Bug(DEAD_ARGUMENTS, (DeadArgumentsAreNoChange,)),
    Bug(CONSTANT_FLAG, (HoistedConstantIsNoChange,)),
    Bug(CONSTANT_UNHEARD, (HoistedConstantIsUnheard,)),
    Bug(BRANCH_UNHEARD, (SimplifiedOpIsUnheard, SharedArgumentIsHeard)),
    Bug(DEAD_CYCLE, (UnreachableCycleIsRewritten,)),
    Bug(KEPT_DUPLICATE, (KeptDuplicateIsAChange,)),
    Bug(BLOWS_UP, (OnlyFirstColumnIsShared,)),
]
