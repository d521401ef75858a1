"""Conversion: legality, the search for a legalization, and what the listener hears."""

from itertools import count

from msgspec.structs import replace

from mutants.mutant import mutant
from refmodel.conversion import log, target
from refmodel.conversion.cost import CostModel
from refmodel.conversion.immediate import ImmediateRewriter
from refmodel.conversion.legalizer import Legalizer
from refmodel.conversion.rollback import RollbackRewriter
from refmodel.conversion.run import Conversion
from refmodel.dialect import dialect_of
from refmodel.ir.core import InsertPoint
from refmodel.listener import Recorder

ADDRESSES = count()
"""Stands for memory addresses, which differ from one run to the next."""


@mutant("conversion", target, "rule_for")
def dialect_rule_beats_op_rule(original, rules, name):
    return rules.dialects.get(dialect_of(name)) or original(rules, name)


@mutant("conversion", target, "_inspected")
def dynamic_legality_skips_results(original, rule, op):
    return (value for value in original(rule, op) if value.owner is not op)


@mutant("conversion", target, "_inspected")
def dynamic_legality_skips_later_blocks(original, rule, op):
    later = [block for region in op.regions for block in region.blocks[1:]]
    return (value for value in original(rule, op) if value.owner not in later)


@mutant("conversion", target, "is_recursively_legal")
def recursive_legality_is_ignored(original, case, op):
    return False


@mutant("conversion", target, "is_recursively_legal")
def recursive_legality_skips_its_condition(original, case, op):
    rule = case.target.ops.get(op.name)
    return rule is not None and rule.recursive


@mutant("conversion", target, "ops_to_convert")
def only_first_region_is_converted(original, case, top):
    later = {op for each in top.walk() for region in each.regions[1:] for op in region.walk()}
    return [op for op in original(case, top) if op not in later]


@mutant("conversion", Conversion, "must_be_legalized")
def full_conversion_accepts_unknown_ops(original, conversion, op):
    return original(conversion, op) and target.is_illegal(conversion.case, op)


@mutant("conversion", Conversion, "must_be_legalized")
def partial_conversion_rejects_unknown_ops(original, conversion, op):
    return conversion.config.mode != "analysis"


@mutant("conversion", Conversion, "must_be_legalized")
def analysis_stops_at_illegal_op(original, conversion, op):
    return original(conversion, op) or target.is_illegal(conversion.case, op)


@mutant("conversion", Conversion, "run")
def unlegalized_ops_are_not_reported(original, conversion, top):
    outcome = original(conversion, top)
    outcome.unlegalized = outcome.unlegalized and []
    return outcome


@mutant("conversion", Legalizer, "legalize_products")
def modified_ops_are_not_legalized(original, legalizer, ops, checkpoint):
    modified = legalizer.rewriter.products.modified
    return original(legalizer, [op for op in ops if op not in modified], checkpoint)


@mutant("conversion", Legalizer, "legalize_products")
def only_last_product_is_legalized(original, legalizer, ops, checkpoint):
    return original(legalizer, list(ops)[-1:], checkpoint)


@mutant("conversion", Legalizer, "with_fold")
def folded_constants_are_not_legalized(original, legalizer, op):
    legalizer.legalize_products = lambda *_: True
    try:
        return original(legalizer, op)
    finally:
        vars(legalizer).pop("legalize_products", None)


@mutant("conversion", Legalizer, "judge")
def folding_cannot_be_switched_off(original, legalizer, op):
    if (config := legalizer.case.conversion).folding == "never":
        config = replace(config, folding="before-patterns")
        legalizer.case = replace(legalizer.case, conversion=config)
    return original(legalizer, op)


@mutant("conversion", CostModel, "patterns_for")
def only_best_pattern_is_tried(original, cost, name):
    return original(cost, name)[:1]


@mutant("conversion", CostModel, "has_hope")
def legalization_graph_is_one_level_deep(original, cost, name):
    return cost.action(name) in ("legal", "dynamic")


@mutant("conversion", CostModel, "pattern_depth", order_only=True)
def cost_model_ignores_depth(original, cost, pattern):
    return 1


@mutant("conversion", CostModel, "__init__")
def ties_are_broken_by_address(original, cost, case):
    original(cost, replace(case, patterns=case.patterns[:: (-1) ** next(ADDRESSES)]))


@mutant("conversion", Legalizer, "would_recurse")
def recursion_guard_is_missing(original, legalizer, pattern):
    return False


@mutant("conversion", Legalizer, "would_recurse")
def recursion_guard_sees_innermost_only(original, legalizer, pattern):
    return original(legalizer, pattern) and legalizer.stack[-1] is pattern


@mutant("conversion", Legalizer, "would_recurse")
def bounded_recursion_is_refused(original, legalizer, pattern):
    return any(pattern is active for active in legalizer.stack)


@mutant("conversion", Legalizer, "legalize_products")
def recursion_guard_sticks_after_failure(original, legalizer, ops, checkpoint):
    legalized = original(legalizer, ops, checkpoint)
    if not legalized:
        legalizer.stack[:0] = legalizer.stack[-1:]
    return legalized


@mutant("conversion", log, "_announce_erasure")
def nested_erasures_are_not_announced(original, root, listener):
    """The shape of llvm/llvm-project#145030."""
    listener.op_erased(root)


@mutant("conversion", log.ModifyOp, "commit")
def modification_is_not_announced(original, entry, rewriter):
    pass


@mutant("conversion", log.MoveOp, "commit")
def move_is_not_announced(original, entry, rewriter):
    pass


@mutant("conversion", log.CreateBlock, "commit")
def new_block_is_not_announced(original, entry, rewriter):
    pass


@mutant("conversion", RollbackRewriter, "note_new_op")
def insertion_is_announced_before_commit(original, rewriter, op):
    original(rewriter, op)
    rewriter.listener.op_inserted(op)


@mutant("conversion", ImmediateRewriter, "note_new_op")
def no_rollback_insertion_is_not_announced(original, rewriter, op):
    rewriter.products.created.append(op)


@mutant("conversion", RollbackRewriter, "split_block")
def fast_split_without_listener_is_off_by_one(original, rewriter, at):
    if not isinstance(rewriter.listener, Recorder) and at.op and at.op.previous:
        at = InsertPoint.before(at.op.previous)
    return original(rewriter, at)
