"""Laws that each call of the rewriter does what it says, whatever the driver then makes of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from msgspec import UNSET
from msgspec.structs import replace

import refmodel
from conformance.evidence import compare
from conformance.evidence.calls import make_the_same_calls, owed_notifications
from conformance.evidence.freedoms import in_other_orders
from conformance.evidence.queries import effects_of, keys, label, unreachable_blocks
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.law import Harm, law
from refmodel.capabilities.waivers import can_hear
from refmodel.dialect import is_bridge
from refmodel.greedy.dead_code import is_trivially_dead
from refmodel.ir.core import Operation, clone
from refmodel.outcome import Event

NO_CLEANUP = ("greedy:no-fold", "greedy:keep-constants")
REWRITER = "`RewriterBase`, `ConversionPatternRewriter`: the comment on each function"
LISTENER = "`RewriterBase::Listener`, `OpBuilder::Listener`: the comment on each notification"


@law(
    "conversion.calls-take-effect",
    "greedy.calls-take-effect",
    "walk.calls-take-effect",
    harm=Harm.WRONG_CODE,
    if_broken="A call of the rewriter does not do what it says.",
    source=REWRITER,
    needs=["trace", *NO_CLEANUP],
    on=["composed"],
    off=["analysis", "doomed"],
    rerun=True,
)
def calls_take_effect(trial: Trial) -> bool:
    """Each op, block and use ends up where the patterns' steps put it.

    The model's rewriter says what a step does. So a run is judged if it applied the same patterns
    to the same ops as the model did. Casts and dead code are left aside. A greedy case is run
    again without folding, merging or simplification, which would blur the effects. A driver that
    lacks `conversion:convert-once` may convert a block again, and is then not judged.
    """
    plain = _without_cleanup(trial)
    if plain is None or not _is_comparable(plain) or plain.after is None:
        return False
    ours, expected = _shape(plain, plain.after), refmodel.parse(plain.model.ir or "")
    if ours == _shape(plain, expected):
        return plain.rewrote
    converts = any(step.converts for step in effects_of(plain.case))
    if converts and "conversion:convert-once" not in trial.capabilities:
        return False
    for other in in_other_orders(plain.case):
        if other is None:
            return False
        is_alike = other.ir and make_the_same_calls(plain.case, plain.outcome.trace, other.trace)
        if is_alike and ours == _shape(plain, refmodel.parse(other.ir or "")):
            return plain.rewrote
    where = _first_difference(plain, plain.after, expected)
    raise Violation("ir", f"{where} is not as the steps left it. They give:\n{expected}")


def _without_cleanup(trial: Trial) -> Trial | None:
    config = replace(trial.case.greedy, fold=False, merge_constants=False, cse=UNSET)
    case = replace(trial.case, greedy=replace(config, simplify="disabled"))
    is_plain = trial.case.config is not trial.case.greedy or case == trial.case
    return trial if is_plain else trial.follow_up(case) if trial.finished else None


def _is_comparable(trial: Trial) -> bool:
    case = trial.case
    if not trial.succeeded or (case.driver == "conversion" and case.conversion.mode == "analysis"):
        return False
    same_calls = make_the_same_calls(case, trial.outcome.trace, trial.model.trace)
    return same_calls and trial.model.status == "success"


def _live(trial: Trial, top: Operation) -> Operation:
    """Which dead code a greedy driver comes to erase depends on its order."""
    if trial.case.driver != "greedy":
        return top
    top = clone(top)
    for block in unreachable_blocks(top):
        for op in block.walk():
            op.drop_references()
        block.detach()
    while dead := [op for op in top.walk()[1:] if is_trivially_dead(op)]:
        for op in dead:
            op.erase()
    return top


def _shape(trial: Trial, top: Operation) -> object:
    live = _live(trial, top)
    return compare.without_casts(live), [op.id for op in live.walk() if not is_bridge(op)]


def _first_difference(trial: Trial, found: Operation, expected: Operation) -> str:
    tops = _live(trial, found), _live(trial, expected)
    sides = (
        zip((op for op in top.walk() if not is_bridge(op)), compare.without_casts(top), strict=True)
        for top in tops
    )
    pairs = zip_longest(*sides)
    odd = (b or a for a, b in pairs if not (a and b and (a[0].id, a[1]) == (b[0].id, b[1])))
    return label(next(odd)[0])


@law(
    "conversion.calls-are-heard",
    "greedy.calls-are-heard",
    "walk.calls-are-heard",
    harm=Harm.NOTIFICATION,
    if_broken="The listener is not told of a call of the rewriter.",
    source=LISTENER,
    needs=["trace", "listener", *NO_CLEANUP],
    on=["composed", "listener"],
    off=["analysis", "doomed"],
    rerun=True,
)
def calls_are_heard(trial: Trial) -> bool:
    """The listener hears of each replacement, move and modification that a step asks for.

    That goes even for one that leaves no trace in the result. A replacement also modifies the op's
    users, and to swap a block for a converted one modifies the branches to it. Nothing is owed for
    a call that is rolled back, or about an op that neither the input nor the result has. A run is
    judged if it applied the same patterns to the same ops as the model did. A pattern that is
    heard to begin is heard to end, even if it fails.
    """
    plain = _without_cleanup(trial)
    if plain is None or not _is_comparable(plain := plain.with_listener) or plain.after is None:
        return False
    _check_patterns_end(plain.outcome.events)
    heard = {(event.kind, event.op, event.name) for event in plain.outcome.events}
    # A driver's cast may take the id of the cast that it stands in for.
    left = keys(op for op in _live(plain, plain.after).walk() if not is_bridge(op))
    given = keys(plain.before.walk())
    exercised = False
    for owed, cause in owed_notifications(plain.case).items():
        if not can_hear(trial.capabilities, owed.kind):
            continue
        is_known = (owed.id, owed.name) in (given if owed.kind == "replaced" else left)
        was_swapped = ("block-erased", "", "") in heard
        if (is_known or not owed.name) and (was_swapped or not owed.is_redirected):
            if owed[:3] not in heard:
                about = f" of op '{owed.id}' ({owed.name})" * bool(owed.name)
                symptom = "redirected" if owed.is_redirected else owed.kind
                raise Violation(symptom, f"for {cause}, no `{owed.kind}` was heard{about}")
            exercised = True
    return exercised


def _check_patterns_end(events: Sequence[Event]) -> None:
    began = Counter(event.name for event in events if event.kind == "pattern-begin")
    ended = Counter(e.name for e in events if e.kind in ("pattern-success", "pattern-failure"))
    for name in began - ended:
        raise Violation("unended", f"pattern '{name}' was heard to begin, and not to end")
