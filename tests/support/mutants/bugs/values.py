"""Conversion: the value mapping, casts, materializations and signatures."""

from dataclasses import replace
from itertools import islice

from mutants.mutant import mutant
from refmodel.conversion import casts, log, mapping
from refmodel.conversion.immediate import ImmediateRewriter
from refmodel.conversion.mapping import ValueMapping
from refmodel.conversion.rewriter import ConversionRewriter, Signature
from refmodel.conversion.rollback import RollbackRewriter
from refmodel.conversion.steps import ConversionRewrite
from refmodel.ir.core import InsertPoint, types_of


@mutant("conversion", log.ReplaceOp, "rollback")
def results_stay_mapped_after_rollback(original, entry, rewriter):
    stale = dict(rewriter.mapping.replacements)
    original(entry, rewriter)
    rewriter.mapping.replacements = stale


@mutant("conversion", log.ReplaceValue, "rollback")
def value_stays_mapped_after_rollback(original, entry, rewriter):
    pass


@mutant("conversion", log.CreateCast, "rollback")
def cast_stays_mapped_after_rollback(original, entry, rewriter):
    stale = dict(rewriter.mapping.casts)
    original(entry, rewriter)
    rewriter.mapping.casts = stale


@mutant("conversion", ValueMapping, "replace")
def n_values_are_reversed(original, self, old, new):
    original(self, old, new[::-1])


@mutant("conversion", ValueMapping, "chain")
def chain_is_followed_one_step(original, self, values):
    return islice(original(self, values), 2)


@mutant("conversion", ValueMapping, "chain")
def chain_stops_at_n_values(original, self, values):
    for link in original(self, values):
        yield link
        if len(link) > 1:
            return


@mutant("conversion", ValueMapping, "lookup")
def lookup_takes_oldest_match(original, self, value, types):
    links = list(self.chain((value,)))[1:]
    matching = (link for link in links if types_of(link) == list(types))
    return next(matching, None) or original(self, value, types)


@mutant("conversion", ValueMapping, "lookup")
def lookup_compares_first_type_only(original, self, value, types):
    matching = [link for link in self.chain((value,)) if link[0].type == types[0]]
    return matching[-1] if matching else None


@mutant("conversion", ConversionRewriter, "adaptor")
def converterless_pattern_sees_casts(original, rewriter, op):
    """The shape of llvm/llvm-project#151747."""
    if rewriter.converter is None and rewriter.can_roll_back:
        return [rewriter.mapping.newest(operand) for operand in op.operands]
    return original(rewriter, op)


@mutant("conversion", ConversionRewriter, "adaptor")
def dropped_operand_is_passed_on(original, rewriter, op):
    groups = original(rewriter, op)
    return groups and [group or (old,) for old, group in zip(op.operands, groups, strict=True)]


@mutant("conversion", mapping, "point_after")
def cast_follows_first_of_n_definitions(original, values):
    return original(values[:1])


@mutant("conversion", mapping, "point_after")
def cast_follows_last_listed_definition(original, values):
    """What llvm/llvm-project#120746 uses dominance to avoid."""
    return original(values[-1:])


@mutant("conversion", ConversionRewriter, "with_types")
def reused_cast_sits_at_first_user(original, rewriter, value, types, user):
    fresh = rewriter.mapping.lookup(value, types) is None
    values = original(rewriter, value, types, user)
    if fresh:
        values[0].owner.detach()
        user.block.insert(values[0].owner, user)
    return values


@mutant("conversion", RollbackRewriter, "final_value")
def surviving_user_gets_new_type(original, rewriter, old, converter):
    newest = rewriter.mapping.resolve([old])
    return (
        newest[0] if len(newest) == 1 and newest != (old,) else original(rewriter, old, converter)
    )


@mutant("conversion", ImmediateRewriter, "well_typed")
def no_rollback_keeps_first_of_n_values(original, rewriter, old, new):
    return original(rewriter, old, new[:1])


@mutant("conversion", casts, "_round_trip_inputs")
def round_trips_stay(original, cast):
    return None


@mutant("conversion", casts, "_feeding_cast")
def reconciliation_ignores_operand_order(original, cast):
    op = cast.operands[0].defining_op if cast.operands else None
    return op if op and op.name == cast.name else None


@mutant("conversion", casts, "_live")
def casts_keep_each_other_alive(original, all_casts):
    return {cast for cast in all_casts if any(result.uses for result in cast.results)}


@mutant("conversion", casts, "materialize")
def declined_materialization_succeeds(original, cast, why, rewriter):
    original(cast, why, rewriter)
    return True


@mutant("conversion", casts, "materialize")
def source_materializer_builds_targets(original, cast, why, rewriter):
    return original(cast, replace(why, kind="source"), rewriter)


@mutant("conversion", casts, "materialize")
def original_type_is_the_input_type(original, cast, why, rewriter):
    first = cast.operands[0] if cast.operands else why.original
    return original(cast, replace(why, original=first), rewriter)


@mutant("conversion", ConversionRewriter, "convert_signature")
def appended_arguments_are_lost(original, rewriter, block, signature, converter):
    return original(rewriter, block, Signature(signature.arguments), converter)


@mutant("conversion", ConversionRewriter, "convert_signature")
def remapped_argument_is_only_dropped(original, rewriter, block, signature, converter):
    dropped = Signature([(types, ()) for types, _ in signature.arguments], signature.appended)
    new, groups = original(rewriter, block, dropped, converter)
    asked = (values for _, values in signature.arguments)
    return new, [values or group for values, group in zip(asked, groups, strict=False)]


@mutant("conversion", ConversionRewriter, "convert_signature")
def signature_of_same_length_is_skipped(original, rewriter, block, signature, converter):
    if len(signature.types) == len(block.arguments):
        return block, []
    return original(rewriter, block, signature, converter)


@mutant("conversion", ConversionRewriter, "convert_signature")
def converted_block_goes_last(original, rewriter, block, signature, converter):
    new, groups = original(rewriter, block, signature, converter)
    if new is not block:
        rewriter.move_block(new, new.region, None)
    return new, groups


@mutant("conversion", ConversionRewrite, "convert_region_types")
def region_types_convert_entry_only(original, rewrite, step):
    convert = rewrite.convert
    rewrite.convert = lambda block, *rest: convert(block, *rest) if block.is_entry else block
    try:
        return original(rewrite, step)
    finally:
        del rewrite.convert


@mutant("conversion", ImmediateRewriter, "redirect_branches")
def no_rollback_redirects_one_edge(original, rewriter, old, new):
    for branch in set(old.users()):
        branch.set_successor(branch.successors.index(old), new)
        rewriter.listener.op_modified(branch)


@mutant("conversion", ImmediateRewriter, "inline_block")
def no_rollback_inlines_at_block_start(original, rewriter, block, at, values):
    original(rewriter, block, at if values else InsertPoint.start(at.block), values)
