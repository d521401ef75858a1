"""Greedy: folding, constants, dead code, block merging, and what the listener hears."""

from mutants.mutant import mutant
from refmodel.dialect import MODULE, traits
from refmodel.greedy import block_merging, dead_code, folding
from refmodel.greedy.driver import GreedyDriver, RegionDriver
from refmodel.greedy.worklist import Scheduler
from refmodel.listener import Listener
from refmodel.rewriter import Rewriter


@mutant("greedy", GreedyDriver, "fold")
def fold_switch_is_ignored(original, driver, op):
    return folding.try_fold(driver.rewriter, op, driver.trace)


@mutant("greedy", folding, "try_fold")
def fold_in_place_is_not_announced(original, rewriter, op, trace):
    rewriter.finalize_modification = lambda _: None
    try:
        return original(rewriter, op, trace)
    finally:
        del rewriter.finalize_modification


@mutant("greedy", folding, "try_fold")
def declined_constant_counts_as_a_change(original, rewriter, op, trace):
    attempts = len(trace)
    return original(rewriter, op, trace) or len(trace) > attempts


@mutant("greedy", folding, "is_barrier")
def constants_are_hoisted_across_isolation(original, op):
    """The symptom of llvm/llvm-project#75897."""
    return op.name == MODULE or not traits(op).registered


@mutant("greedy", folding, "is_barrier")
def constants_leave_unregistered_ops(original, op):
    return traits(op).isolated


@mutant("greedy", folding, "identity")
def constants_merge_across_types(original, constant):
    return constant.name, constant.properties["value"]


@mutant("greedy", folding.ConstantPool, "hoist")
def merged_constant_is_not_hoisted(original, pool, op, home):
    pass


@mutant("greedy", dead_code, "has_effects")
def nested_effects_are_overlooked(original, op):
    return not traits(op).recursive_effects and original(op)


@mutant("greedy", dead_code, "is_trivially_dead")
def only_first_result_keeps_op_alive(original, op):
    return not any(result.uses for result in op.results[:1]) and dead_code.is_removable(op)


@mutant("greedy", dead_code, "find_live")
def dead_cycles_stay(original, root):
    used = {op for op in root.walk() if any(result.uses for result in op.results)}
    passed = {value for op in used for value in op.operands}
    return original(root) | used | passed


@mutant("greedy", dead_code, "pinned_arguments")
def arguments_of_opaque_branches_are_erased(original, op):
    return ()


@mutant("greedy", dead_code, "erase_unreachable_blocks")
def unreachable_loops_stay(original, rewriter, root):
    regions = list(dead_code.regions_within(root))
    orphans = any(not block.uses for region in regions for block in region.blocks[1:])
    return orphans and original(rewriter, root)


@mutant("greedy", RegionDriver, "simplify")
def normal_level_merges_blocks(original, driver, region):
    changed = original(driver, region)
    return block_merging.merge_identical_blocks(driver.rewriter, region) or changed


@mutant("greedy", RegionDriver, "simplify")
def simplification_asks_for_no_iteration(original, driver, region):
    driver.changed |= original(driver, region)
    return False


@mutant("greedy", block_merging, "op_shape")
def merging_ignores_attributes(original, op, local):
    attributes = op.attributes
    op.attributes = {name: text for name, text in attributes.items() if name == "segments"}
    shape = original(op, local)
    op.attributes = attributes
    return shape


@mutant("greedy", block_merging, "op_shape")
def merging_ignores_properties(original, op, local):
    properties, op.properties = op.properties, {}
    shape = original(op, local)
    op.properties = properties
    return shape


@mutant("greedy", block_merging, "with_same_successors")
def merging_ignores_successors(original, region):
    return [region.blocks[1:]]


@mutant("greedy", block_merging, "defines_for_others")
def merging_ignores_outside_users(original, block):
    return False


@mutant("greedy", block_merging, "holds_regions")
def merging_ignores_region_contents(original, block):
    return False


@mutant("greedy", block_merging, "differences")
def merging_shares_one_argument_per_value(original, cluster):
    """What llvm/llvm-project#97697 has to avoid: only equal columns may share an argument."""
    first = {}
    return [(use, first.setdefault(column[0], column)) for use, column in original(cluster)]


@mutant("greedy", block_merging, "only_value")
def redundant_argument_check_skips_an_edge(original, argument):
    values = block_merging.passed_to(argument)
    same_branch = len(set(argument.block.users())) == 1
    return values[0] if same_branch else original(argument)


@mutant("greedy", Rewriter, "erase_op")
def nested_erasures_go_unheard(original, rewriter, op):
    scheduler = rewriter.listener
    observer, scheduler.observer = scheduler.observer, Listener()
    original(rewriter, op)
    scheduler.observer = observer
    observer.op_erased(op)


@mutant("greedy", Rewriter, "replace_all_uses")
def rewired_users_go_unheard(original, rewriter, old, new):
    for user in old.users():
        rewriter.listener.enqueue(user)
    old.replace_all_uses_with(new)


@mutant("greedy", Scheduler, "op_replaced")
def replacement_goes_unheard(original, scheduler, op):
    pass


@mutant("greedy", Scheduler, "block_erased")
def block_erasure_goes_unheard(original, scheduler, block):
    pass
