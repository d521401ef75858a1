"""Bugs planted beside the known ones of the conversion driver."""

import random
from itertools import combinations, pairwise

from planted.bug import is_in_cycle, planted
from refmodel import dialect
from refmodel.case import Case, ConversionConfig, Legality, Target
from refmodel.ir.core import Operation, clone
from refmodel.ir.traits import CAST
from refmodel.patterns.language import Clone, Erase, Modify, Pattern

ABORT_AFTER_ERASURE = Case(
    driver="conversion",
    ir='"hi.op"() : () -> () loc("1")',
    patterns=(
        Pattern(
            name="p", root="hi.op", steps=(Clone(), Modify(attributes={"seen": "unit"}), Erase())
        ),
    ),
    target=Target(dialects={"hi": Legality("illegal")}),
    conversion=ConversionConfig(rollback=False),
)


def replaced_by_a_cast(run):
    return any(value.inputs is not None for each in run.replacements for value in each.new)


def dropped_types(run):
    return [each.old.type for each in run.replacements if not each.new]


@planted("abort-reads-erased-op", "conversion.no-crash", "crash")
def abort_after_a_replacement_crashes(run):
    """An abort crashes, with the known backtrace, if any value was replaced before it."""
    if run.outcome.status == "fatal" and run.replacements:
        run.crash(like=ABORT_AFTER_ERASURE)


@planted("cast-of-one-hides-cast-of-all", "conversion.output-verifies", "dangling")
def second_cast_of_n_is_missed(run):
    """With rollback, the users of the second cast from N values get the erased value."""
    if run.case.conversion.rollback:
        for cast in [cast for cast in run.casts if len(cast.operands) > 1][1:2]:
            run.erase_in_use(cast)


@planted("cast-of-one-hides-cast-of-all", "conversion.modes-agree", "ir")
def cast_of_n_is_reversed_without_rollback(run):
    """Without rollback, a cast from N values takes them in reverse order."""
    if not run.case.conversion.rollback:
        for cast in run.casts:
            cast.set_operands(cast.operands[::-1])


@planted("cast-overwrites-replacement", "conversion.no-crash", "crash")
def replacing_by_a_cast_crashes(run):
    """The driver crashes whenever a value is replaced by one of its casts."""
    if replaced_by_a_cast(run):
        run.crash()


@planted("cast-overwrites-replacement", "conversion.use-types-kept", "lost")
def replacing_by_a_cast_loses_an_input(run):
    """Once a value was replaced by a cast of the driver's, the last cast loses its inputs."""
    if replaced_by_a_cast(run):
        for cast in run.casts[-1:]:
            cast.set_operands([])


@planted("cast-overwrites-replacement", "conversion.meaning-preserved", "other-effect")
def replacing_by_a_cast_mixes_up_casts(run):
    """Once a value was replaced by a cast, a cast stands in for a later one to the same type."""
    if replaced_by_a_cast(run):
        for first, second in combinations(run.casts, 2):
            if first.block is second.block and first.results[0].type == second.results[0].type:
                second.results[0].replace_all_uses_with(first.results[0])
                if not any(result.uses for result in second.results):
                    second.erase()
                return


@planted("cast-overwrites-replacement", "conversion.failed-pattern-invisible", "ir")
def cast_for_a_failed_pattern_marks_its_input(run):
    """Rolling back the cast for a pattern that failed leaves a mark on the op that it cast."""
    failed = [attempt for attempt in run.outcome.trace if attempt.result == "failed"]
    given = [value for attempt in failed for group in attempt.adaptor for value in group]
    marked = {source.id for value in given for source in value.inputs or ()}
    for op in run.ops:
        if op.id in marked and not dialect.is_bridge(op):
            op.attributes["was_cast"] = "unit"


@planted("casts-taken-for-replacement", "conversion.plain-adaptor", "cast")
def plain_pattern_gets_an_earlier_cast(run):
    """A pattern without the converter gets the casts to N values that an earlier one got."""
    converting = {pattern.name for pattern in run.case.patterns if pattern.converter}
    casts = {}
    for attempt in run.outcome.trace:
        for index, operand in enumerate(attempt.operands):
            group, key = attempt.adaptor[index], (operand.id, operand.index, operand.type)
            if attempt.pattern not in converting:
                attempt.adaptor[index] = casts.get(key, group)
            elif len(group) > 1 and group[0].inputs:
                casts[key] = group


@planted("dropped-value-looks-unreplaced", "conversion.output-verifies", "dangling")
def cast_from_nothing_is_erased(run):
    """The cast that stands for a dropped value looks dead, and is erased while it is in use."""
    for cast in run.casts:
        if not cast.operands:
            run.erase_in_use(cast)


@planted("dropped-value-looks-unreplaced", "conversion.materializations-replace-casts", "unsound")
def dropped_value_leaves_an_unused_cast(run):
    """If materializations are not built, a dropped value gets a cast that nothing uses."""
    if not run.case.conversion.build_materializations and (types := dropped_types(run)):
        for cast in run.casts[:1]:
            cast.block.insert(Operation(CAST, (), types[:1], id=cast.id), before=cast)


@planted("fold-closes-mapping-cycle", "conversion.terminates", "hang")
def fold_beside_a_cycle_hangs(run):
    """A fold never ends if there is a use-def cycle anywhere in the input."""
    folded = any(attempt.pattern is None for attempt in run.outcome.trace)
    if folded and any(map(is_in_cycle, run.before.walk())):
        run.hang()


@planted("no-rollback-replacement-unheard", "conversion.listener-complete", "no-modified-event")
def replaced_argument_silences_modifications(run):
    """Without rollback, no modification is reported in a run that replaces a block argument."""
    if not run.case.conversion.rollback and any(each.old.argument for each in run.replacements):
        run.lose_events("modified")


@planted("reconciliation-order-varies", "conversion.deterministic", "ir")
def target_materialization_has_a_random_attribute(run):
    """Each `lo.target` gets an attribute that differs from run to run."""
    for op in run.casts:
        if op.name == "lo.target":
            op.attributes["stamp"] = dialect.integer(random.getrandbits(30))


@planted("reconciliation-order-varies", "conversion.deterministic", "ir")
def round_trips_stay_at_random(run):
    """A chain of two casts is followed by a random number of round trips that were missed."""
    for first, second in pairwise(run.casts):
        if second.operands == first.results and len(second.results) == 1:
            for _ in range(random.randrange(50)):
                add_round_trip(second, first.results[0].type)
            return


def add_round_trip(cast, through):
    [value] = cast.results
    there = Operation(cast.name, (), [through], id=cast.id)
    back = Operation(cast.name, there.results, [value.type], id=cast.id)
    value.replace_all_uses_with(back.results[0])
    there.set_operands([value])
    cast.block.insert(back, before=cast.next)
    cast.block.insert(there, before=back)


@planted("reconciliation-order-varies", "conversion.listener-passive", "ir")
def listener_unshares_a_cast(run):
    """With a listener, the last use of a shared cast gets a copy of its own."""
    for cast in run.casts if run.case.listener else ():
        if len(cast.results) == 1 and len(cast.results[0].uses) > 1:
            copy, (*_, (user, index)) = clone(cast), cast.results[0].uses
            cast.block.insert(copy, before=cast)
            user.set_operand(index, copy.results[0])


@planted("self-folding-cast-erased-without-rollback", "conversion.output-verifies", "dangling")
def op_in_a_cycle_is_erased_without_rollback(run):
    """Without rollback, an op in a use-def cycle is erased while in use, though it cannot fold."""
    if not run.case.conversion.rollback:
        for op in [op for op in run.ops if not op.regions and is_in_cycle(op)][:1]:
            run.erase_in_use(op)


@planted("self-folding-cast-hangs", "conversion.terminates", "hang")
def cast_in_a_cycle_hangs(run):
    """A conversion never ends on a cast in a use-def cycle, even on one that does not fold."""
    if any(op.name == CAST and is_in_cycle(op) for op in run.before.walk()):
        run.hang()
