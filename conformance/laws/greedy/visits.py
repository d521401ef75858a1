"""Laws on which ops the greedy drivers visit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from conformance.evidence import reach
from conformance.evidence.queries import (
    OpKey,
    blocks_in,
    effects_of,
    key,
    keys,
    label,
    unreachable_blocks,
)
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.greedy import HEADER
from conformance.laws.law import Harm, law
from refmodel.capabilities.waivers import PATTERN_EVENTS
from refmodel.case import Case
from refmodel.dialect import kind_of
from refmodel.greedy.dead_code import is_trivially_dead
from refmodel.ir.core import Operation
from refmodel.patterns import references as ref
from refmodel.patterns.effects import Effects


@law(
    "greedy.scope",
    harm=Harm.WRONG_STATUS,
    if_broken="The driver visits an op outside its scope.",
    source=f"{HEADER}: 'Only ops within the scope are added to the worklist'",
    needs=["trace"],
    on=["scope", "listener"],
)
def scope(trial: Trial) -> bool:
    """No op outside the scope is visited, unless a pattern moved it in.

    By default the scope is the driver's region, or the closest one around all listed ops.
    """
    moved_in = keys(reach.in_scope_afterwards(trial))
    outside = [op for op in trial.before.walk() if not reach.extent(trial).in_scope(op)]
    excluded = [op for op in outside if key(op) not in moved_in]
    seen = reach.visited(trial)
    for op in excluded:
        if key(op) in seen:
            raise Violation("visited", f"{label(op)} is outside the scope, and was visited")
    return trial.finished and _would_show(trial, excluded)


def _would_show(trial: Trial, ops: Iterable[Operation]) -> bool:
    """Whether a visit to one of the ops would have left a mark in the trace."""
    return any(reach.rooted_at(trial.case, op.name) for op in ops if op.block)


@law(
    "greedy.strictness",
    harm=Harm.WRONG_STATUS,
    if_broken="The driver visits an op that its strict mode excludes.",
    source=f"{HEADER}: GreedyRewriteStrictness, 'All other ops are excluded'",
    needs=["greedy:strictness", "trace"],
    on=["strictness", "listener"],
    rerun=True,
)
def strictness(trial: Trial) -> bool:
    """A strict mode visits only the ops that it started from, and new ops if the mode allows them.

    An op that was only moved is not new. A constant that lost its id in merging is not judged, and
    nor is any constant where CSE may then give it another's id.
    """
    case = trial.case
    if case.greedy.strictness == "any-op" or trial.after is None:
        return False
    admits = reach.admitted_by_strictness(trial)
    can_listen = case.greedy.ops is not None and "listener" in trial.implementation.capabilities
    heard = trial.with_listener if can_listen else trial
    moved = {(event.op, event.name) for event in heard.outcome.events if event.kind == "moved"}
    named = (op for op in reach.visited(heard) if _has_its_own_id(case, *op))
    if wrong := sorted(op for op in named if not admits(op)):
        id, name = next((op for op in wrong if op not in moved), wrong[0])
        symptom = "visited-moved-op" if (id, name) in moved else "visited"
        raise Violation(symptom, f"op '{id}' ({name}) is excluded, and was visited")
    excluded = [op for op in trial.after.walk() if op.id and not admits(key(op))]
    return trial.rewrote and _would_show(trial, excluded)


@law(
    "greedy.erased-never-visited",
    harm=Harm.WRONG_STATUS,
    if_broken="The driver visits an op that was erased.",
    source="Basic soundness: an erased op's memory has been freed",
    needs=["trace"],
    on=["listener"],
)
def erased_never_visited(trial: Trial) -> bool:
    """No pattern or folder runs on an op that a pattern or the driver has erased."""
    by_trace, by_events = _erased_in_trace(trial), _erased_in_events(trial)
    return by_trace or by_events


def _erased_in_trace(trial: Trial) -> bool:
    """Only the ids of the input are sure to stand for one op each."""
    patterns = trial.case.patterns
    removers = {p.name for p in patterns if any(each.removes == ref.ROOT for each in p.effects)}
    original, gone = keys(trial.before.walk()), set[OpKey]()
    for attempt in trial.outcome.trace:
        op = attempt.op, attempt.name
        if op in gone:
            raise Violation("visited", f"op '{attempt.op}' was visited after a pattern removed it")
        if attempt.result == "applied" and attempt.pattern in removers and op in original:
            gone.add(op)
    return bool(gone)


def _has_its_own_id(case: Case, id: str, name: str) -> bool:
    """A constant that lost its id in merging may get that of another which CSE replaces with it."""
    ids_pass_on = case.greedy.cse is True and case.greedy.merge_constants
    return bool(id) and not (ids_pass_on and kind_of(name) == "const")


def _erased_in_events(trial: Trial) -> bool:
    alive = Counter(op.id for op in trial.before.walk())
    erased, exercised = set[str](), False
    for event in trial.outcome.events:
        if event.kind == "inserted":
            alive[event.op] += 1
        elif event.kind == "erased" and _has_its_own_id(trial.case, event.op, event.name):
            alive[event.op] -= 1
            erased.add(event.op)
        elif event.kind == "pattern-begin":
            if event.op in erased and alive[event.op] <= 0:
                raise Violation("visited", f"op '{event.op}' was visited after it was erased")
            exercised |= bool(erased)
    return exercised


@law(
    "greedy.follows-changes",
    harm=Harm.WRONG_STATUS,
    if_broken="The driver does not revisit an op that has changed.",
    source=f"{HEADER}: new ops, and those that use or supply rewritten ops, 'are also processed'",
    needs=["greedy:ops", "listener", PATTERN_EVENTS],
    on=["ops", "listener", "terminating", "detached"],
    off=["limits"],
)
def follows_changes(trial: Trial) -> bool:
    """When the op-based driver succeeds, it has visited each op since that op last changed.

    That goes for the listed ops and for all that were created or modified, if the scope and the
    strictness admit them. An op without regions that became dead when its users were erased is
    erased too. No visit is promised to other ops that were moved, or to a modified op's users.
    Ops in unreachable blocks "are skipped, even if listed", and stay so if a pattern reconnects
    their block.
    """
    case, extent = trial.case, reach.extent(trial)
    if case.greedy.ops is None or not case.listener or not trial.succeeded or not trial.after:
        return False
    listed, admits = keys(extent.ops), reach.admitted_by_strictness(trial)
    skipped = _possibly_unreachable(trial)
    in_scope = reach.in_scope_afterwards(trial)
    admitted = [op for op in in_scope if admits(key(op)) and key(op) not in skipped]
    due = _due_for_a_visit(trial, listed)
    for op in admitted:
        if key(op) in due and reach.rooted_at(case, op.name):
            raise Violation("not-visited", f"{label(op)} was not visited after its last change")
    if _only_erasure_drops_uses(trial):
        # Of the ops that were dead from the start, only the listed ones come up.
        exempt = keys(filter(is_trivially_dead, trial.before.walk())) - listed
        for op in admitted:
            if not op.regions and is_trivially_dead(op) and key(op) not in exempt:
                raise Violation("dead-op", f"{label(op)} is dead, and was not erased")
    return trial.rewrote


def _possibly_unreachable(trial: Trial) -> set[OpKey]:
    """The ops in a block that was unreachable at the start or the end, or may have been between."""
    assert trial.after is not None
    blocks = unreachable_blocks(trial.before) + unreachable_blocks(trial.after)
    applied = {attempt.pattern for attempt in reach.rewrites(trial)}
    steps = (step for each in trial.case.patterns if each.name in applied for step in each.effects)
    if any(map(_may_reconnect, steps)):
        blocks += (block for block in blocks_in(trial.after) if not block.is_entry)
    return keys(op for block in blocks for op in block.walk())


def _may_reconnect(step: Effects) -> bool:
    """A branch to a new block, or to a successor of the root, reconnects nothing."""
    return any(
        not isinstance(block, ref.CreatedBlock)
        and not (isinstance(block, ref.Successor) and block.op == ref.ROOT)
        for block in step.successors
    )


def _due_for_a_visit(trial: Trial, listed: set[OpKey]) -> set[OpKey]:
    due = dict(listed)
    followed = set(due)
    for event in trial.outcome.events:
        if event.kind in ("inserted", "modified") or (
            event.kind == "moved" and event.op in followed
        ):
            due[event.op] = event.name
            followed.add(event.op)
        elif event.kind == "pattern-begin":
            due.pop(event.op, None)
    return set(due.items())


def _only_erasure_drops_uses(trial: Trial) -> bool:
    """If a pattern takes a use away in place, the driver does not revisit the value's definer."""
    return not any(
        step.picks_uses
        or (step.redirects_uses and not step.removes_block)
        or (step.modifies and step.operands is not None)
        for step in effects_of(trial.case)
    )
