"""Bugs planted beside the known ones of the greedy driver."""

from msgspec.structs import replace

from planted.bug import is_in_cycle, planted
from refmodel.case import Case
from refmodel.ir.traits import CAST, traits
from refmodel.outcome import Attempt

SELF_FOLDING_CAST = Case(
    driver="greedy",
    ir="""
    %0 = "builtin.unrealized_conversion_cast"(%0) {tag = 3 : i32} : (i32) -> i32
    "mid.scope"(%0) ({ "unreg.op"() : () -> () }) : (i32) -> ()
    """,
)


def blocks_in(module):
    return [block for op in module.walk() for region in op.regions for block in region.blocks]


def count_arguments(module):
    return sum(len(block.arguments) for block in blocks_in(module))


def kept_all_but_constants(run):
    """Whether no pattern applied, and the ops other than constants are still the same."""

    def others(module):
        return [(op.id, op.name) for op in module.walk() if not traits(op).constant]

    applied = any(attempt.result == "applied" for attempt in run.outcome.trace)
    return run.after is not None and not applied and others(run.before) == others(run.after)


@planted("dead-arguments-are-no-change", "greedy.flags", "unreported-arguments")
def erasing_an_argument_resets_changed(run):
    """Erasing a block argument, dead or redundant, clears `changed` if only constants went too."""
    if kept_all_but_constants(run) and count_arguments(run.after) < count_arguments(run.before):
        run.outcome.changed = False


@planted("hoisted-constant-is-no-change", "greedy.flags", "unreported-constants")
def dead_constant_is_no_change(run):
    """While constants are merged, erasing a dead one does not count as a change."""
    if run.case.greedy.merge_constants and kept_all_but_constants(run):
        run.outcome.changed = False


@planted("hoisted-constant-unheard", "greedy.moves-reported", "constant")
def merged_constant_sinks_unheard(run):
    """After merging, a constant silently sinks below the next op, if that does not use it."""
    for op in run.ops if run.case.greedy.merge_constants else ():
        below = op.next
        passable = below and below.next and not traits(below).constant
        if traits(op).constant and passable and set(op.results[0].users()).isdisjoint(below.walk()):
            op.detach()
            below.block.insert(op, before=below.next)
            return


@planted("moved-op-counts-as-new", "greedy.strictness", "visited-moved-op")
def moved_op_counts_as_existing(run):
    """With ExistingOps, an op that was moved is offered to a pattern, listed or not."""
    if run.case.greedy.strictness != "existing-ops" or run.after is None:
        return
    events = run.real.run(replace(run.case, listener=True)).events
    moved = {(event.op, event.name) for event in events if event.kind == "moved"}
    for op in run.ops:
        patterns = [each for each in run.case.patterns if each.root in (op.name, None)]
        if patterns and (op.id, op.name) in moved:
            run.outcome.trace.append(Attempt(patterns[0].name, op.id, op.name, "no-match"))


@planted("self-folding-cast-erased", "greedy.no-crash", "crash")
def folding_a_cycle_beside_a_cast_crashes(run):
    """The driver crashes, with the known backtrace, on IR with both a cast and a use-def cycle."""
    ops = run.before.walk()
    has_cast = any(op.name == CAST for op in ops)
    if run.case.greedy.fold and has_cast and any(map(is_in_cycle, ops)):
        run.crash(like=SELF_FOLDING_CAST)


@planted("self-folding-cast-erased", "greedy.output-verifies", "dangling")
def cast_of_a_cast_is_erased(run):
    """A cast of a cast is erased while it is in use, though the two are no round trip."""
    for op in run.ops if run.case.greedy.fold else ():
        sources = [operand.defining_op for operand in op.operands]
        if op.name == CAST and any(each and each.name == CAST for each in sources):
            run.erase_in_use(op)
            return


@planted("simplified-branch-unheard", "greedy.listener-complete", "no-modified-event")
def several_blocks_silence_modifications(run):
    """No modification is reported if some region of the input has several blocks."""
    if any(not block.is_entry for block in blocks_in(run.before)):
        run.lose_events("modified")
