"""Conversion: rewrites that are undone wrongly, or not at all."""

from mutants.mutant import mutant
from refmodel.conversion import log, run
from refmodel.conversion.legalizer import Legalizer
from refmodel.conversion.rollback import RollbackRewriter
from refmodel.ir.core import InsertPoint


@mutant("conversion", log.CreateOp, "rollback")
def created_op_survives_rollback(original, entry, rewriter):
    if entry.op.results or entry.op.regions or entry.op.successors:
        original(entry, rewriter)


@mutant("conversion", log.MoveOp, "rollback")
def moved_op_returns_to_block_end(original, entry, rewriter):
    entry.origin = InsertPoint(entry.origin.block)
    original(entry, rewriter)


@mutant("conversion", log.ModifyOp, "rollback")
def rollback_keeps_added_attributes(original, entry, rewriter):
    entry.attributes = entry.op.attributes | entry.attributes
    original(entry, rewriter)


@mutant("conversion", log.ModifyOp, "rollback")
def rollback_forgets_properties(original, entry, rewriter):
    entry.properties = entry.op.properties
    original(entry, rewriter)


@mutant("conversion", log.ModifyOp, "rollback")
def rollback_forgets_operands(original, entry, rewriter):
    entry.operands = entry.op.operands
    original(entry, rewriter)


@mutant("conversion", log.ModifyOp, "rollback")
def rollback_forgets_successors(original, entry, rewriter):
    entry.successors = entry.op.successors
    original(entry, rewriter)


@mutant("conversion", RollbackRewriter, "cancel_modification")
def cancelled_modification_stays(original, rewriter, op):
    rewriter.log.pop()


@mutant("conversion", log.ReplaceOp, "rollback")
def replaced_op_stays_marked(original, entry, rewriter):
    original(entry, rewriter)
    rewriter.erased.add(entry.op)


@mutant("conversion", log.ReplaceOp, "rollback")
def contents_of_replaced_op_stay_marked(original, entry, rewriter):
    entry.doomed = [entry.op]
    original(entry, rewriter)


@mutant("conversion", log.CreateBlock, "rollback")
def created_block_survives_rollback(original, entry, rewriter):
    pass


@mutant("conversion", log.MoveBlock, "rollback")
def moved_block_returns_to_region_end(original, entry, rewriter):
    entry.before = None
    original(entry, rewriter)


@mutant("conversion", log.EraseBlock, "rollback")
def erased_block_returns_to_region_end(original, entry, rewriter):
    entry.before = None
    original(entry, rewriter)


@mutant("conversion", log.EraseBlock, "rollback")
def ops_of_erased_block_stay_marked(original, entry, rewriter):
    entry.doomed = []
    original(entry, rewriter)


@mutant("conversion", log.RedirectBranches, "rollback")
def redirected_branches_stay_redirected(original, entry, rewriter):
    pass


@mutant("conversion", log.IgnoreOps, "rollback")
def ignored_ops_stay_ignored(original, entry, rewriter):
    pass


@mutant("conversion", RollbackRewriter, "roll_back")
def rollback_goes_oldest_first(original, rewriter, checkpoint):
    rewriter.log[checkpoint:] = rewriter.log[checkpoint:][::-1]
    return original(rewriter, checkpoint)


@mutant("conversion", Legalizer, "roll_back")
def failed_pattern_is_not_rolled_back(original, legalizer, checkpoint, cause):
    if cause != "the pattern failed":
        original(legalizer, checkpoint, cause)


@mutant("conversion", Legalizer, "roll_back")
def failed_conversion_is_not_rolled_back(original, legalizer, checkpoint, cause):
    if cause != "the conversion failed":
        original(legalizer, checkpoint, cause)


@mutant("conversion", run, "run_conversion")
def analysis_commits(original, case, top):
    outcome = original(case, top)
    if case.conversion.mode == "analysis" and outcome.status == "success":
        run.Conversion(case, run.Listener(), run.Narrator()).run(top)
    return outcome
