"""Mutants that were written after the tuning, without sight of the generators or the laws."""

from mutants.mutant import mutant
from refmodel.conversion import casts, log, mapping, target
from refmodel.conversion.legalizer import Legalizer
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.greedy import block_merging, folding
from refmodel.greedy.driver import GreedyDriver
from refmodel.ir import core, dominance
from refmodel.ir.core import InsertPoint, types_of
from refmodel.listener import Listener
from refmodel.rewriter import Rewriter


@mutant("conversion", casts, "reconcile")
def round_trip_bypasses_cast_for_all_users(original, all_casts):
    """The shape of llvm/llvm-project#67280."""
    for cast in all_casts:
        if len(cast.operands) == len(cast.results) == 1:
            undoers = (user for user in cast.results[0].users() if user in all_casts)
            if any(types_of(user.results) == types_of(cast.operands) for user in undoers):
                cast.results[0].replace_all_uses_with(cast.operands[0])
    original(all_casts)


@mutant("conversion", ConversionRewriter, "adaptor")
def unconvertible_operand_reaches_the_pattern(original, rewriter, op):
    groups = original(rewriter, op)
    return [rewriter.mapping.uncast(each) for each in op.operands] if groups is None else groups


@mutant("conversion", ConversionRewriter, "insert_op")
def contents_of_clone_are_not_legalized(original, rewriter, op, at):
    created = [*rewriter.products.created, op]
    original(rewriter, op, at)
    rewriter.products.created = created


@mutant("conversion", Legalizer, "with_fold")
def fold_in_place_counts_as_legalization(original, legalizer, op):
    operands = list(op.operands)
    return original(legalizer, op) or op.operands != operands


@mutant("conversion", Legalizer, "judge")
def legal_verdict_is_cached_by_op_name(original, legalizer, op):
    legal = vars(legalizer).setdefault("legal_names", set())
    if op.name in legal and not target.is_recursively_legal(legalizer.case, op):
        return "legal"
    verdict = original(legalizer, op)
    if verdict == "legal":
        legal.add(op.name)
    return verdict


@mutant("conversion", mapping, "_point_after")
def cast_of_block_argument_goes_to_entry_block(original, value):
    if value.defining_op is None and value.block.region is not None:
        return InsertPoint.start(value.block.region.blocks[0])
    return original(value)


@mutant("conversion", log.ReplaceValue, "commit")
def replaced_value_forgets_its_converter(original, entry, rewriter):
    entry.converter = rewriter.converter  # No pattern is running by now, so there is none.
    original(entry, rewriter)


@mutant("greedy", block_merging, "defines_for_others")
def merging_ignores_outside_users_of_arguments(original, block):
    """The shape of llvm/llvm-project#97960."""
    results = (result for op in block.ops() for result in op.results)
    return any(user.block is not block for result in results for user in result.users())


@mutant("greedy", folding, "stays_in_use")
def cast_that_folds_to_itself_is_erased(original, op, values):
    """The shape of llvm/llvm-project#207185."""
    return False


@mutant("greedy", core, "clone")
def clone_leaves_forward_uses_unmapped(original, root):
    """Like xdslproject/xdsl#1066, but for values instead of blocks."""
    copy, seen = original(root), set()
    for old, new in zip(root.walk(), copy.walk(), strict=True):
        seen.add(old)
        for index, operand in enumerate(old.operands):
            if operand.defining_op and operand.defining_op not in seen:
                new.set_operand(index, operand)
    return copy


@mutant("greedy", folding.ConstantPool, "__init__")
def constant_pool_keeps_erased_constants(original, pool, rewriter, observer):
    original(pool, rewriter, observer)
    pool.known = vars(rewriter).setdefault("constants", {})


@mutant("greedy", GreedyDriver, "process_worklist")
def failed_matches_count_as_rewrites(original, driver):
    start, may_rewrite = len(driver.trace), driver.may_rewrite
    driver.may_rewrite = lambda _: may_rewrite(sum(bool(a.pattern) for a in driver.trace[start:]))
    try:
        return original(driver)
    finally:
        del driver.may_rewrite


@mutant("greedy", Rewriter, "erase_block")
def ops_of_erased_block_go_unheard(original, rewriter, block):
    scheduler = rewriter.listener
    observer, scheduler.observer = scheduler.observer, Listener()
    original(rewriter, block)
    scheduler.observer = observer
    observer.block_erased(block)


@mutant("verify", dominance, "is_graph_region")
def regions_within_a_graph_op_are_unordered(original, region):
    around = (op for op in region.parent.ancestors() if op.name.endswith(".graph"))
    return original(region) or any(around)


@mutant("verify", dominance, "_immediate_dominators")
def dominator_tree_ignores_retreating_edges(original, blocks):
    """That is sound only if every loop has a single entry."""
    views = {block: core.Block() for block in blocks}
    for index, block in enumerate(blocks):
        onward = [views[each] for each in block.successors if each in blocks[index + 1 :]]
        views[block].insert(core.Operation("hi.jump", successors=onward))
    return original(list(views.values()))
