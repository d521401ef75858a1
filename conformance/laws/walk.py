"""Laws on which ops the walk driver visits, and on what it leaves alone."""

from __future__ import annotations

from collections.abc import Iterator

from conformance.evidence import reach
from conformance.evidence.queries import label, pattern_named
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.law import Harm, law
from refmodel.capabilities.waivers import SINGLE_PASS, SKIPPED_BLOCKS
from refmodel.ir.core import Operation
from refmodel.ir.dominance import reachable_blocks
from refmodel.outcome import Attempt
from refmodel.patterns import references as ref
from refmodel.patterns.effects import Effects

HEADER = "WalkPatternRewriteDriver.h"


@law(
    "walk.visits-once",
    harm=Harm.WRONG_STATUS,
    if_broken="The walk does not visit each op once, from the inside out.",
    source=f"{HEADER}: it '*does not* visit modified or newly replaced ops'; "
    "PatternRewriter.md: a post-order traversal",
    needs=["trace"],
)
def visits_once(trial: Trial) -> bool:
    """Each op in a reachable block is visited once, after the ops within it, and no other op is.

    A run is exempt if a pattern moves an op, puts a new one after its root, or changes the control
    flow. The walk may then come upon an op twice, or not at all. Under the opt-out
    `no:skipped-blocks`, the ops in unreachable blocks are due for a visit too. Under
    `no:single-pass`, the ops that patterns make may be visited as well.
    """
    if not trial.finished or any(_disturbs_the_walk(trial, each) for each in reach.rewrites(trial)):
        return False
    skips = SKIPPED_BLOCKS in trial.capabilities
    due = {
        op.id: op for op in (_reachable_within(trial.before) if skips else trial.before.walk()[1:])
    }
    visited: set[str] = set()
    for id in _visits(trial.outcome.trace):
        if id not in due and SINGLE_PASS not in trial.capabilities:
            continue
        if id in visited or id not in due:
            symptom = "again" if id in visited else "uncalled-for"
            raise Violation(symptom, f"op '{id}' was visited, though no visit was due")
        for outer in list(due[id].ancestors())[1:]:
            if outer.id in visited:
                raise Violation("order", f"{label(outer)} was visited before op '{id}' within it")
        visited.add(id)
    for id, op in due.items():
        if id not in visited and reach.rooted_at(trial.case, op.name):
            raise Violation("missed", f"{label(op)} was not visited")
    return bool(visited)


def _reachable_within(top: Operation) -> list[Operation]:
    ops = [top]
    for op in ops:
        blocks = (block for region in op.regions for block in reachable_blocks(region))
        ops += [child for block in blocks for child in block.ops()]
    return ops[1:]


def _visits(trace: list[Attempt]) -> Iterator[str]:
    """A visit is a row of attempts on one op, which ends when a pattern applies."""
    visiting = None
    for attempt in trace:
        if attempt.op != visiting:
            yield attempt.op
        visiting = None if attempt.result == "applied" else attempt.op


def _disturbs_the_walk(trial: Trial, attempt: Attempt) -> bool:
    steps = pattern_named(trial.case, attempt.pattern).effects
    root = next((op for op in trial.before.walk() if op.id == attempt.op), None)
    return bool(root and root.successors) or any(map(_reaches_ahead, steps))


def _reaches_ahead(step: Effects) -> bool:
    """Only the place before the root, and what the pattern has made, are behind the walk."""
    in_new_block = isinstance(getattr(step.places_at, "block", None), ref.CreatedBlock)
    places_ahead = step.places_at not in (None, ref.BEFORE_ROOT) and not in_new_block
    adds_blocks = step.adds_blocks is not None and not isinstance(step.adds_blocks, ref.Created)
    redirects = step.modifies and step.successors
    return bool(places_ahead or adds_blocks or redirects or step.moves or _takes_blocks(step))


def _takes_blocks(step: Effects) -> bool:
    return step.changes_blocks and step.reaches_beyond_root


@law(
    "walk.no-cleanup",
    harm=Harm.WRONG_STATUS,
    if_broken="The walk folds or erases ops by itself.",
    source=f"{HEADER}: it '*does not* perform folding or dead-code elimination'",
    needs=["trace"],
    on=["few-patterns", "constants"],
)
def no_cleanup(trial: Trial) -> bool:
    """No folder runs, and the IR stays as it is unless a pattern applies."""
    for attempt in trial.outcome.trace:
        if attempt.pattern is None:
            raise Violation("folded", f"op '{attempt.op}' was folded")
    if not trial.finished or any(each.result != "no-match" for each in trial.outcome.trace):
        return False
    if trial.rewrote:
        raise Violation("changed", "the IR changed, though no pattern applied")
    return True
