"""The verifier: each of its rules, left out or overdone."""

from itertools import count

from mutants.mutant import mutant
from refmodel.dialect import traits
from refmodel.ir import dominance, invariants, verifier
from refmodel.ir.dominance import Dominance, reachable_blocks

THREADS = count()
"""Stands for the thread that happens to finish first."""


def skips(rule):
    """A mutant that overlooks one rule of structure."""

    def check_structure(original, op):
        return (fault for fault in original(op) if fault.rule != rule)

    check_structure.__name__ = f"accepts_{rule.replace('-', '_')}"
    mutant("verify", verifier, "check_structure")(check_structure)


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


@mutant("verify", invariants, "_branch")
def only_first_successor_is_checked(original, op):
    return (message for message in original(op) if "#1" not in message)


@mutant("verify", verifier, "needs_terminators")
def unregistered_op_needs_terminator(original, owner, region):
    return original(owner, region) or not traits(owner).registered


@mutant("verify", verifier, "needs_terminators")
def unregistered_op_never_needs_terminators(original, owner, region):
    return original(owner, region) and traits(owner).registered


@mutant("verify", verifier, "check_terminator")
def empty_block_crashes(original, owner, block):
    return original(owner, block) if block.last.name else ()


@mutant("verify", verifier, "check_isolation")
def isolation_stops_at_depth_one(original, isolated):
    return (fault for fault in original(isolated) if fault.op.parent is isolated)


@mutant("verify", verifier, "check_isolation")
def isolation_skips_unreachable_blocks(original, isolated):
    return (f for f in original(isolated) if f.op.block in reachable_blocks(f.op.region))


@mutant("verify", verifier, "check_isolation")
def isolation_allows_sibling_regions(original, isolated):
    return (fault for fault in original(isolated) if fault.rule != "sibling-capture")


@mutant("verify", verifier, "check_isolation")
def isolation_blames_the_isolated_op(original, isolated):
    return (fault._replace(op=isolated) for fault in original(isolated))


@mutant("verify", verifier, "is_defined_within")
def isolation_allows_block_arguments(original, value, regions):
    return value.defining_op is None or original(value, regions)


@mutant("verify", Dominance, "dominates_use")
def op_may_use_its_own_result(original, self, value, user):
    return value.owner is user or original(self, value, user)


@mutant("verify", Dominance, "dominates_use")
def region_may_use_result_of_its_op(original, self, value, user):
    return value.owner in list(user.ancestors())[1:] or original(self, value, user)


@mutant("verify", Dominance, "dominates_use")
def values_escape_their_regions(original, self, value, user):
    return not value.block.region.contains(user) or original(self, value, user)


@mutant("verify", Dominance, "block_dominates")
def block_order_is_taken_for_dominance(original, self, first, second):
    blocks = first.region.blocks
    return blocks.index(first) < blocks.index(second) or original(self, first, second)


@mutant("verify", Dominance, "block_dominates")
def definition_must_come_first_in_text(original, self, first, second):
    blocks = first.region.blocks
    return blocks.index(first) < blocks.index(second) and original(self, first, second)


@mutant("verify", dominance, "is_graph_region")
def graph_regions_are_ordered(original, region):
    return original(region) and not traits(region.parent).registered


@mutant("verify", dominance, "is_graph_region")
def unregistered_regions_are_ordered(original, region):
    return original(region) and traits(region.parent).registered


@mutant("verify", dominance, "reachable_blocks")
def dominance_is_checked_in_unreachable_blocks(original, region):
    return region.blocks


@mutant("verify", verifier, "check_dominance")
def regions_in_unreachable_blocks_are_skipped(original, regions):
    def is_reached(op):
        return op.block is None or op.block in reachable_blocks(op.region)

    return original([each for each in regions if all(map(is_reached, each.parent.ancestors()))])


@mutant("verify", dominance, "reachable_blocks")
def reachability_loops_on_cycles(original, region):
    pending = region.blocks[:1]
    while pending:
        pending += pending.pop().successors
    return original(region)


@mutant("verify", verifier, "verify")
def parallel_verification_loses_a_failure(original, top):
    faults = original(top)
    racing = sum(traits(op).isolated for op in top.children()) > 1
    return [] if racing and next(THREADS) % 2 else faults
