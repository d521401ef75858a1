"""The verifier: each of its rules, left out or overdone."""

from itertools import count

from mutants.mutant import mutants_of
from refmodel.ir.dominance import Dominance, reachable_blocks
from refmodel.ir.traits import traits
from refmodel.ir.verifier import Verifier

mutant = mutants_of("verify")

THREADS = count()
"""Stands for the thread that happens to finish first."""


def skips(rule):
    """Register a mutant that overlooks one rule of structure."""

    class Skips(Verifier):
        def check_structure(self, op):
            return [fault for fault in super().check_structure(op) if fault.rule != rule]

    Skips.__name__ = f"Accepts{rule.title().replace('-', '')}"
    mutant(Skips)


skips("branch-to-entry")
skips("empty-block")
skips("no-terminator")
skips("early-branch")
skips("early-terminator")
skips("graph-blocks")
skips("branch-operands")
skips("count")
skips("invariant")
skips("symbol")


@mutant
class OnlyFirstSuccessorIsChecked(Verifier):
    def check_structure(self, op):
        faults = super().check_structure(op)
        return [fault for fault in faults if not fault.message.endswith("successor #1")]


@mutant
class UnregisteredOpNeedsTerminator(Verifier):
    def needs_terminators(self, owner, region):
        return super().needs_terminators(owner, region) or not traits(owner).registered


@mutant
class UnregisteredOpNeverNeedsTerminators(Verifier):
    def needs_terminators(self, owner, region):
        return super().needs_terminators(owner, region) and traits(owner).registered


@mutant
class EmptyBlockCrashes(Verifier):
    def check_terminator(self, owner, block):
        return super().check_terminator(owner, block) if block.last.name else ()


@mutant
class IsolationStopsAtDepthOne(Verifier):
    def check_isolation(self, isolated):
        return (fault for fault in super().check_isolation(isolated) if fault.op.parent is isolated)


@mutant
class IsolationSkipsUnreachableBlocks(Verifier):
    def check_isolation(self, isolated):
        faults = super().check_isolation(isolated)
        return (fault for fault in faults if fault.op.block in reachable_blocks(fault.op.region))


@mutant
class IsolationAllowsSiblingRegions(Verifier):
    def check_isolation(self, isolated):
        faults = super().check_isolation(isolated)
        return (fault for fault in faults if fault.rule != "sibling-capture")


@mutant
class IsolationBlamesTheIsolatedOp(Verifier):
    def captured(self, value, user, isolated):
        return super().captured(value, user, isolated)._replace(op=isolated)


@mutant
class IsolationAllowsBlockArguments(Verifier):
    def is_defined_within(self, value, regions):
        return value.defining_op is None or super().is_defined_within(value, regions)


@mutant
class OpMayUseItsOwnResult(Dominance):
    def dominates_use(self, value, user):
        return value.owner is user or super().dominates_use(value, user)


@mutant
class RegionMayUseResultOfItsOp(Dominance):
    def dominates_use(self, value, user):
        return value.owner in list(user.ancestors())[1:] or super().dominates_use(value, user)


@mutant
class ValuesEscapeTheirRegions(Dominance):
    def dominates_use(self, value, user):
        return not value.block.region.contains(user) or super().dominates_use(value, user)


@mutant
class BlockOrderIsTakenForDominance(Dominance):
    def block_dominates(self, first, second):
        blocks = first.region.blocks
        return blocks.index(first) < blocks.index(second) or super().block_dominates(first, second)


@mutant
class DefinitionMustComeFirstInText(Dominance):
    def block_dominates(self, first, second):
        blocks = first.region.blocks
        return blocks.index(first) < blocks.index(second) and super().block_dominates(first, second)


@mutant
class GraphRegionsAreOrdered(Dominance):
    def is_graph_region(self, region):
        return super().is_graph_region(region) and not traits(region.parent).registered


@mutant
class UnregisteredRegionsAreOrdered(Dominance):
    def is_graph_region(self, region):
        return super().is_graph_region(region) and traits(region.parent).registered


@mutant
class DominanceIsCheckedInUnreachableBlocks(Verifier):
    def check_dominance(self, region):
        return [fault for block in region.blocks for fault in self.check_uses(block)]


@mutant
class RegionsInUnreachableBlocksAreSkipped(Verifier):
    def check_dominance(self, region):
        around = (op for op in region.parent.ancestors() if op.block is not None)
        reached = all(op.block in reachable_blocks(op.region) for op in around)
        return super().check_dominance(region) if reached else ()


@mutant
class ReachabilityLoopsOnCycles(Verifier):
    def check_dominance(self, region):
        pending = region.blocks[:1]
        while pending:
            pending += pending.pop().successors
        return super().check_dominance(region)


@mutant
class ParallelVerificationLosesAFailure(Verifier):
    def verify(self, top):
        faults = super().verify(top)
        racing = sum(traits(op).isolated for op in top.children()) > 1
        return [] if racing and next(THREADS) % 2 else faults
