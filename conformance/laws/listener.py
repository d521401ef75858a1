"""Laws about what a listener hears."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from conformance.evidence import compare
from conformance.evidence.queries import OpKey, blocks_in, by_key, key, label
from conformance.evidence.trial import Trial
from conformance.evidence.values import Key, key_of
from conformance.evidence.violation import Violation
from conformance.laws.law import Harm, converted, law
from refmodel import dialect
from refmodel.capabilities.waivers import (
    BLOCK_ERASURE_EVENTS,
    MOVE_EVENTS,
    PATTERN_EVENTS,
    can_hear,
)
from refmodel.ir.core import Operation
from refmodel.ir.traits import CAST, traits

SOURCE = "`ConversionConfig::listener`, `GreedyRewriteConfig::listener`: told of all IR changes"
GREEDY = "`GreedyRewriteConfig::listener`: it 'should be notified about IR modifications'"


@law(
    "conversion.listener-passive",
    "greedy.listener-passive",
    "walk.listener-passive",
    harm=Harm.WRONG_STATUS,
    if_broken="Attaching a listener changes the result.",
    source=SOURCE,
    needs=["listener"],
    rerun=True,
)
def listener_passive(trial: Trial) -> bool:
    """Attaching a listener changes no result."""
    if trial.finished:
        compare.require_same_result(trial, trial.with_other_listener, "with the listener switched")
    return trial.rewrote


@law(
    "conversion.listener-complete",
    harm=Harm.NOTIFICATION,
    if_broken="The listener is not told of a change.",
    source=SOURCE,
    needs=["listener"],
    on=["listener"],
)
def conversion_listener_complete(trial: Trial) -> bool:
    """The listener hears of each op that is inserted, erased, modified or given another parent.

    It hears of no erasure of an op that stays, and of nothing if the conversion is rolled back.
    Exempt are the driver's casts, the rewiring of their users, and an analysis, for which
    `analysis-is-silent` holds instead.
    """
    if not trial.case.listener or trial.after is None or trial.case.conversion.mode == "analysis":
        return False
    if not trial.succeeded and any("pattern" not in e.kind for e in trial.outcome.events):
        raise Violation("phantom", "the listener heard of changes that were rolled back")
    # A cast of the driver's has the id of its user, so its erasure can pass for that of a user
    # which is a cast too.
    return trial.succeeded and _all_heard(trial, dialect.is_driver_cast, ambiguous=CAST)


@law(
    "conversion.analysis-is-silent",
    harm=Harm.NOTIFICATION,
    if_broken="The listener of an analysis is told of changes that never happen.",
    source="`ConversionConfig::listener`: in an analysis, 'no notifications are sent (apart from "
    "`notifyPatternBegin`/`notifyPatternEnd`)'",
    needs=["conversion:analysis", "listener", PATTERN_EVENTS],
    on=["analysis", "listener"],
)
def analysis_is_silent(trial: Trial) -> bool:
    """In an analysis that runs to its end, the listener hears only that patterns begin and end."""
    if not (trial.case.listener and trial.finished) or trial.case.conversion.mode != "analysis":
        return False
    for event in trial.outcome.events:
        if not event.kind.startswith("pattern"):
            raise Violation("notified", f"the listener of an analysis got the event `{event.kind}`")
    return any(event.kind == "pattern-success" for event in trial.outcome.events)


@law(
    "greedy.listener-complete",
    harm=Harm.NOTIFICATION,
    if_broken="The listener is not told of a change.",
    source=SOURCE,
    needs=["listener"],
    on=["listener"],
)
def greedy_listener_complete(trial: Trial) -> bool:
    """The listener hears of each op that is inserted, erased, modified or given another parent.

    It hears of no erasure of an op that stays. Constants are exempt: merging loses their ids.
    """
    return trial.case.listener and _all_heard(trial, lambda op: traits(op).constant)


@law(
    "walk.listener-complete",
    harm=Harm.NOTIFICATION,
    if_broken="The listener is not told of a change.",
    source=SOURCE,
    needs=["listener"],
    on=["listener"],
)
def walk_listener_complete(trial: Trial) -> bool:
    """The listener hears of each op that is inserted, erased, modified or given another parent."""
    return trial.case.listener and _all_heard(trial, lambda op: False)


def _all_heard(trial: Trial, exempt: Callable[[Operation], bool], ambiguous: str = "") -> bool:
    if trial.after is None:
        return False
    heard = {(event.kind, event.op, event.name) for event in trial.outcome.events}
    before = by_key(op for op in trial.before.walk() if not exempt(op))
    after = by_key(op for op in trial.after.walk() if not exempt(op))
    changes = [("inserted", op) for op in after if op not in before]
    changes += [("erased", op) for op in before if op not in after]
    stayed = [op for op in before if op in after]
    for op in stayed:
        if _was_modified(before[op], after[op], exempt):
            changes.append(("modified", op))
        if _was_moved_alone(trial, before[op], after[op]):
            changes.append(("moved", op))
    for kind, (id, name) in changes:
        if (kind, id, name) not in heard and can_hear(trial.capabilities, kind):
            raise Violation(f"no-{kind}-event", f"op '{id}' was {kind} without an event")
    for id, name in stayed:
        erased = ("erased", id, name) in heard and ("inserted", id, name) not in heard
        if erased and name != ambiguous:
            raise Violation("phantom", f"op '{id}' was reported erased, yet is still there")
    return trial.rewrote


@law(
    "conversion.block-events-add-up",
    harm=Harm.NOTIFICATION,
    if_broken="The listener's insertions and erasures of blocks do not add up.",
    source=SOURCE,
    needs=["listener", BLOCK_ERASURE_EVENTS, "step:convert_signature"],
    on=["listener", "types", "signatures", "regions"],
    off=["analysis", "doomed"],
)
def block_events_add_up(trial: Trial) -> bool:
    """The input's blocks, plus those reported inserted, less those reported erased, are as many as
    the blocks after a successful conversion.
    """
    if not trial.case.listener or (after := converted(trial)) is None:
        return False
    _check_count(trial, "blocks", len(blocks_in(after)) - len(blocks_in(trial.before)))
    return any(event.kind in ("block-inserted", "block-erased") for event in trial.outcome.events)


def _check_count(trial: Trial, what: str, growth: int, name: str = "") -> None:
    """Compare the events with the growth in the number of blocks, or of the ops of one name."""
    prefix = "block-" if what == "blocks" else ""
    heard = Counter[str](e.kind for e in trial.outcome.events if name in (e.name, ""))
    if surplus := heard[f"{prefix}inserted"] - heard[f"{prefix}erased"] - growth:
        raise Violation(what, f"by the events, the count of {name or what} is off by {surplus}")


def _was_modified(old: Operation, new: Operation, exempt: Callable[[Operation], bool]) -> bool:
    if (old.attributes, old.properties) != (new.attributes, new.properties):
        return True
    if len(old.operands) != len(new.operands):
        return True
    for was, now in zip(old.operands, new.operands, strict=True):
        definer = now.defining_op
        excused = definer is not None and (dialect.is_bridge(definer) or exempt(definer))
        if not excused and _identity(key_of(was)) != _identity(key_of(now)):
            return True
    return False


def _identity(key: Key) -> Key:
    """A block argument keeps its identity when earlier arguments are erased."""
    return key._replace(position=0) if key.argument else key


def _was_moved_alone(trial: Trial, old: Operation, new: Operation) -> bool:
    """Whether it has another parent, and no moved block can account for that."""
    if old.parent is None or new.parent is None or old.parent.id == new.parent.id:
        return False
    return all(event.kind != "block-moved" for event in trial.outcome.events)


@law(
    "greedy.events-add-up",
    harm=Harm.NOTIFICATION,
    if_broken="The listener's insertions and erasures do not add up.",
    source=GREEDY,
    needs=["listener"],
    on=["listener"],
)
def events_add_up(trial: Trial) -> bool:
    """For each op name, the input's count plus insertions less erasures is the result's count.

    Constants are not exempt. The same goes for blocks, if the listener can hear of their erasure.
    """
    if not trial.case.listener or trial.after is None:
        return False
    before, after = (Counter(op.name for op in top.walk()) for top in (trial.before, trial.after))
    for name in sorted({*before, *after, *(event.name for event in trial.outcome.events)} - {""}):
        _check_count(trial, "ops", after[name] - before[name], name)
    if BLOCK_ERASURE_EVENTS in trial.capabilities:
        _check_count(trial, "blocks", len(blocks_in(trial.after)) - len(blocks_in(trial.before)))
    return trial.rewrote


@law(
    "greedy.moves-reported",
    harm=Harm.NOTIFICATION,
    if_broken="The listener is not told that an op moved.",
    source=GREEDY,
    needs=["listener", MOVE_EVENTS],
    on=["listener", "live"],
)
def moves_reported(trial: Trial) -> bool:
    """Ops of one block keep their order unless the listener hears of a move or an insertion.

    A constant that is hoisted into another op has moved too. As it loses its id, any event about a
    constant, or about a moved block, is taken to report that.
    """
    if not trial.case.listener or trial.after is None:
        return False
    events = trial.outcome.events
    placed = {(event.op, event.name) for event in events if event.kind in ("moved", "inserted")}
    originals = by_key(trial.before.walk())
    for block in blocks_in(trial.after):
        unmoved = [key(op) for op in block.ops() if key(op) not in placed]
        _check_order([originals[key] for key in unmoved if key in originals])
    heard = (e for e in events if e.kind in ("moved", "inserted", "modified"))
    of_constants = any(event.name.endswith(".const") for event in heard)
    if not of_constants and all(event.kind != "block-moved" for event in events):
        _check_constants(trial.after, originals)
    return trial.rewrote


def _check_order(originals: list[Operation]) -> None:
    for first, second in pairwise(originals):
        if first.block is second.block and second.is_before(first):
            symptom = "constant" if traits(first).constant or traits(second).constant else "op"
            raise Violation(symptom, f"{label(first)} passed {label(second)} without an event")


def _check_constants(after: Operation, originals: dict[OpKey, Operation]) -> None:
    def constants(parent: Operation) -> set[str]:
        return {op.properties["value"] for op in parent.children() if traits(op).constant}

    for op in after.walk():
        if op.regions and (original := originals.get(key(op))):
            for value in sorted(constants(op) - constants(original)):
                raise Violation("constant", f"{label(op)} got the constant {value} unreported")
