"""Whether an implementation gave the very outcome of an emulation."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

import refmodel
from conformance.evidence.compare import without_casts
from conformance.triage.emulation.bug import Hazard
from refmodel import dialect
from refmodel.capabilities import Capabilities
from refmodel.case import Case
from refmodel.ir.printer import print_op
from refmodel.outcome import LOST, Event, Outcome, Status, is_assertion

_DANGLING = "<<UNKNOWN SSA VALUE>>"
_BRIDGES = (dialect.CAST, *dialect.MATERIALIZATIONS)
_REPORTED_WITH = {
    "trace": "trace",
    "changed": "greedy:flags",
    "all_erased": "greedy:flags",
    "legalizable": "conversion:analysis",
    "unlegalized": "conversion:analysis",
}


def difference(case: Case, ours: Outcome, theirs: Outcome, reported: Capabilities) -> str | None:
    """The name of the first field in which the outcomes differ."""
    if ours.status != _status(theirs):
        return "status"
    if ours.status == "crash":
        return None if ours.message in _assertion(theirs) else "signature"
    if ours.status not in ("success", "failure"):
        return None
    if ours.failure != theirs.failure:
        return "failure"
    for name, capability in _REPORTED_WITH.items():
        if capability in reported and not _same_field(name, ours, theirs):
            return name
    if case.listener and not _same_events(ours, theirs):
        return "events"
    if ours.ir is None:
        return None
    if theirs.verifies not in (None, ours.verifies):
        return "verifies"
    return None if theirs.ir is not None and _same_ir(ours.ir, theirs.ir) else "ir"


def can_cause(
    hazard: Hazard, ours: Outcome | None, theirs: Outcome, reported: Capabilities
) -> bool:
    """Whether the undefined step can account for the outcome. `ours` is that of a lucky run."""
    if "anything" in hazard.symptoms:
        return True
    if theirs.status == "crash" and (text := _assertion(theirs)):
        return any(own in text for own in hazard.assertions)
    if theirs.status in (*LOST, "fatal"):
        return _status(theirs) in hazard.symptoms
    if ours is None or ours.status != theirs.status:
        return False
    if "trace" in reported and ours.trace != theirs.trace:
        return False
    if "other casts" in hazard.symptoms:
        return _differs_only_in_casts(ours, theirs)
    damaged = theirs.verifies is False or _differs_only_where_it_dangles(ours, theirs)
    return "dangling" in hazard.symptoms and damaged


def _differs_only_in_casts(ours: Outcome, theirs: Outcome) -> bool:
    """The order of casts makes no IR invalid, but another bug may have done so in both."""
    if theirs.verifies not in (None, ours.verifies) or not (ours.ir and theirs.ir):
        return False
    try:
        first, second = refmodel.parse(ours.ir), refmodel.parse(theirs.ir)
    except refmodel.ParseError:  # An operand dangles.
        return False
    return without_casts(first) == without_casts(second)


def _differs_only_where_it_dangles(ours: Outcome, theirs: Outcome) -> bool:
    """Freed memory may be reused for another value, and an operand then refers to that one."""
    first, second = _lines(ours.ir or ""), _lines(theirs.ir or "")
    pairs = zip(first, second, strict=False)
    return len(first) == len(second) and all(a == b or _DANGLING in a for a, b in pairs)


def _status(outcome: Outcome) -> Status:
    """An endless loop that allocates may run out of memory before it runs out of time."""
    return "timeout" if outcome.status == "out-of-memory" else outcome.status


def _assertion(outcome: Outcome) -> str:
    return outcome.signature if is_assertion(outcome.signature) else ""


def _same_field(name: str, ours: Outcome, theirs: Outcome) -> bool:
    first, second = getattr(ours, name), getattr(theirs, name)
    if name in ("legalizable", "unlegalized"):  # These are sets, and say nothing after a failure.
        return ours.status == "failure" or set(first or ()) == set(second or ())
    return bool(first == second)


def _same_ir(ours: str, theirs: str) -> bool:
    if _lines(ours) == _lines(theirs):
        return True
    try:
        return print_op(refmodel.parse(theirs), ids=True) == ours
    except refmodel.ParseError:
        return False


def _lines(ir: str) -> list[str]:
    """IR that is too broken to parse can still be compared, as the model prints it as MLIR does."""
    text = re.sub(r"(?m)\s+// (no predecessors|pred:|\d+ preds:).*$", "", ir)
    return text.replace("<<NULL VALUE>>", _DANGLING).rstrip().splitlines()


def _same_events(ours: Outcome, theirs: Outcome) -> bool:
    """Materializations are built in any order, so a failure may come after any of the others."""
    if ours.events == theirs.events:
        return True
    (first, built), (second, heard) = (
        _materializations(ours.events),
        _materializations(theirs.events),
    )
    return first == second and (
        heard <= built if ours.failure == "materialization" else heard == built
    )


def _materializations(events: Sequence[Event]) -> tuple[Sequence[Event], Counter[object]]:
    """The events before the first materialization, and what was heard of each one."""
    built: Counter[object] = Counter()
    end = len(events)
    while end and (events[end - 1].kind, events[end - 1].name) == ("erased", dialect.CAST):
        users = end - 1
        while users and events[users - 1].kind == "modified":
            users -= 1
        head = events[max(users - 2, 0) : users]
        id = events[end - 1].op
        names = (name for name in dialect.MATERIALIZATIONS)
        if not any(
            head == [Event("inserted", id, n), Event("replaced", id, dialect.CAST)] for n in names
        ):
            break
        # A user that is itself a cast may or may not have been materialized by now.
        heard = sorted(
            (e.op, "" if e.name in _BRIDGES else e.name) for e in events[users : end - 1]
        )
        built[id, head[0].name, *heard] += 1
        end = users - 2
    return events[:end], built
