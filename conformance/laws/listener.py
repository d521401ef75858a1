"""Laws about what a listener hears."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from conformance.evidence import compare
from conformance.evidence.history import Key, key_of
from conformance.evidence.trial import Trial
from conformance.laws.common import REWRITING, law_of_each
from conformance.laws.law import Violation, law
from refmodel import dialect
from refmodel.dialect import is_bridge
from refmodel.ir.core import Operation

SOURCE = "`ConversionConfig::listener`, `GreedyRewriteConfig::listener`: told of all IR changes"


@law_of_each(REWRITING, "listener-passive", source=SOURCE, needs=["listener"], rerun=True)
def listener_passive(trial: Trial) -> bool:
    """Attaching a listener changes no result."""
    if not trial.finished:
        return False
    if found := compare.result_difference(trial, trial.with_other_listener):
        raise Violation(found.symptom, f"with the listener switched, {found.message}")
    return trial.rewrote


@law_of_each(REWRITING, "listener-complete", source=SOURCE, needs=["listener"], on=["listener"])
def listener_complete(trial: Trial) -> bool:
    """Each op that appears, goes, changes or changes parent has its event, and no other goes.

    A conversion that is rolled back reports no change at all. Exempt are the driver's casts and
    the users that it rewires to them, and greedy's constants, which lose their ids when merged.
    An analysis may report what it does to a copy.
    """
    if not trial.case.listener or trial.after is None or trial.case.conversion.mode == "analysis":
        return False
    heard = {(e.kind, e.op, e.name) for e in trial.outcome.events if "pattern" not in e.kind}
    if trial.case.driver == "conversion" and not trial.succeeded:
        if heard:
            raise Violation("phantom", "the listener heard of changes that were rolled back")
        return False
    before, after = _by_id(trial, trial.before), _by_id(trial, trial.after)
    for kind, op in _changes(trial, before, after):
        if (kind, op.id, op.name) not in heard:
            raise Violation(f"no-{kind}-event", f"op '{op.id}' was {kind} without an event")
    for id, name in before.keys() & after.keys():
        if name == dialect.CAST and trial.case.driver == "conversion":
            continue  # A cast of the driver's has the id of its user, and may share its name.
        if ("erased", id, name) in heard and ("inserted", id, name) not in heard:
            raise Violation("phantom", f"op '{id}' was reported erased, yet is still there")
    return trial.rewrote


@law(
    "conversion.block-events-add-up",
    source=SOURCE,
    needs=["listener", "step:convert_signature"],
    on=["listener", "types", "signatures", "regions"],
    off=["analysis", "doomed"],
)
def block_events_add_up(trial: Trial) -> bool:
    """After success, the blocks heard to come and go turn the input's count into the result's."""
    case = trial.case
    if not (case.listener and trial.succeeded) or case.conversion.mode == "analysis":
        return False
    if trial.after is None:
        return False
    heard = Counter(event.kind for event in trial.outcome.events)
    before, after = (
        sum(len(region.blocks) for op in top.walk() for region in op.regions)
        for top in (trial.before, trial.after)
    )
    if surplus := before + heard["block-inserted"] - heard["block-erased"] - after:
        raise Violation("blocks", f"by the events, the count of blocks is off by {surplus}")
    return heard["block-inserted"] + heard["block-erased"] > 0


Ops = dict[tuple[str, str], Operation]


def _by_id(trial: Trial, top: Operation) -> Ops:
    ops = (op for op in top.walk() if not _is_exempt(trial, op))
    return {(op.id, op.name): op for op in ops}


def _is_exempt(trial: Trial, op: Operation) -> bool:
    greedy = trial.case.driver == "greedy"
    return dialect.traits(op).constant if greedy else dialect.is_driver_cast(op)


def _changes(trial: Trial, before: Ops, after: Ops) -> Iterator[tuple[str, Operation]]:
    yield from (("inserted", op) for key, op in after.items() if key not in before)
    yield from (("erased", op) for key, op in before.items() if key not in after)
    for key, old in before.items():
        if (new := after.get(key)) is None:
            continue
        if (old.attributes, old.properties) != (new.attributes, new.properties):
            yield "modified", new
        if _was_rewired(trial, old, new):
            yield "modified", new
        if _was_moved_alone(trial, old, new):
            yield "moved", new


def _was_rewired(trial: Trial, old: Operation, new: Operation) -> bool:
    if len(old.operands) != len(new.operands):
        return True
    for was, now in zip(old.operands, new.operands, strict=True):
        definer = now.defining_op
        exempt = definer is not None and (is_bridge(definer) or _is_exempt(trial, definer))
        if not exempt and _identity(key_of(was)) != _identity(key_of(now)):
            return True
    return False


def _identity(key: Key) -> Key:
    """An argument stays itself when those before it are erased."""
    return key._replace(position=0) if key.argument else key


def _was_moved_alone(trial: Trial, old: Operation, new: Operation) -> bool:
    """Whether it has another parent, and no moved block can account for that."""
    if old.parent is None or new.parent is None or old.parent.id == new.parent.id:
        return False
    return all(event.kind != "block-moved" for event in trial.outcome.events)
