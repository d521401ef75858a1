"""Laws on what a greedy driver's listener hears, beyond the events of each op with an id."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

from conformance.evidence.trial import Trial
from conformance.laws.greedy import reach
from conformance.laws.greedy.reach import HEADER, Key, label
from conformance.laws.law import Violation, law
from refmodel.dialect import traits
from refmodel.ir.core import Block, Operation
from refmodel.patterns.language import Replace
from refmodel.patterns.references import ROOT

SOURCE = f"{HEADER}: the listener 'should be notified about IR modifications'"


@law("greedy.events-add-up", source=SOURCE, needs=["listener", "trace"], on=["listener"])
def events_add_up(trial: Trial) -> bool:
    """The ops and blocks heard to come and go turn the input's counts into the result's.

    Constants count too. Each replacement of a pattern's root is heard as one.
    """
    if not trial.case.listener or trial.after is None:
        return False
    counts = _census(trial.before)
    for event in trial.outcome.events:
        if event.kind.endswith(("inserted", "erased")):
            part = "block" if event.kind.startswith("block") else event.name
            counts[part] += 1 if event.kind.endswith("inserted") else -1
    counts.subtract(_census(trial.after))
    for part, surplus in counts.items():
        if surplus:
            symptom = "blocks" if part == "block" else "ops"
            raise Violation(symptom, f"by the events, the count of '{part}' is off by {surplus}")
    _check_replacements(trial)
    return trial.rewrote


def _blocks(module: Operation) -> list[Block]:
    return [block for op in module.walk() for region in op.regions for block in region.blocks]


def _census(module: Operation) -> Counter[str]:
    return Counter([*(op.name for op in module.walk()), *("block" for _ in _blocks(module))])


def _check_replacements(trial: Trial) -> None:
    replacers = {
        pattern.name
        for pattern in trial.case.patterns
        if any(isinstance(step, Replace) and step.op == ROOT for step in pattern.steps)
    }
    heard = {event.op for event in trial.outcome.events if event.kind == "replaced"}
    for attempt in reach.rewrites(trial):
        if attempt.pattern in replacers and attempt.op not in heard:
            raise Violation("replacements", f"op '{attempt.op}' was replaced without an event")


@law("greedy.moves-reported", source=SOURCE, needs=["listener"], on=["listener", "live"])
def moves_reported(trial: Trial) -> bool:
    """Ops of one block keep their order unless the listener hears of a move or an insertion.

    Nor does a constant appear in an op unless it hears of a constant, or of a moved block.
    """
    if not trial.case.listener or trial.after is None:
        return False
    events = trial.outcome.events
    placed = {(event.op, event.name) for event in events if event.kind in ("moved", "inserted")}
    originals = {reach.key(op): op for op in trial.before.walk()}
    for block in _blocks(trial.after):
        unmoved = [reach.key(op) for op in block.ops() if reach.key(op) not in placed]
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


def _check_constants(after: Operation, originals: dict[Key, Operation]) -> None:
    def constants(parent: Operation) -> set[str]:
        return {op.properties["value"] for op in parent.children() if traits(op).constant}

    for op in after.walk():
        if op.regions and (original := originals.get(reach.key(op))):
            for value in sorted(constants(op) - constants(original)):
                raise Violation(
                    "constant", f"{label(op)} got the constant {value} without an event"
                )
