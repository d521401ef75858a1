"""Compares all that can be observed of two runs, as `diff` and an emulation must."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import refmodel
from refmodel import dialect
from refmodel.capabilities import Capabilities
from refmodel.case import Case
from refmodel.ir.printer import print_op
from refmodel.ir.traits import CAST
from refmodel.outcome import Attempt, Event, Outcome, Status

_BRIDGES = (CAST, *dialect.MATERIALIZATIONS)


def difference(case: Case, a: Outcome, b: Outcome, reported: Capabilities) -> str | None:
    """The symptom of the first difference in what both report. Messages and names do not count."""
    if _status(a) != _status(b):
        return "status"
    if a.status not in ("success", "failure"):
        return None
    if case.driver == "verify":
        return _verifier_difference(case, a, b, reported)
    if a.failure != b.failure:
        return "failure-class"
    return (
        _ir_difference(case, a, b)
        or _result_difference(a, b, reported)
        or (_trace_difference(a, b) if "trace" in reported else None)
        or (_event_difference(a, b) if case.listener else None)
    )


def _status(outcome: Outcome) -> Status:
    """An endless loop that allocates may run out of memory before it runs out of time."""
    return "timeout" if outcome.status == "out-of-memory" else outcome.status


def _verifier_difference(case: Case, a: Outcome, b: Outcome, reported: Capabilities) -> str | None:
    """Where the IR has several faults, a verifier may report any of them."""
    located = "verify:locations" in reported and a.faulty_op != b.faulty_op
    if not located or len(refmodel.verify(refmodel.parse(case.ir))) != 1:
        return None
    return "faulty-op"


def _ir_difference(case: Case, a: Outcome, b: Outcome) -> str | None:
    if not case.has_specified_ir(a.status, a.failure):
        return None
    if None not in (a.verifies, b.verifies) and a.verifies != b.verifies:
        return "verifies"
    if a.ir == b.ir or (a.ir is not None and b.ir is not None and _is_same_ir(a.ir, b.ir)):
        return None
    return "ir"


def _is_same_ir(first: str, second: str) -> bool:
    if _lines(first) == _lines(second):
        return True
    try:
        return len({print_op(refmodel.parse(text), ids=True) for text in (first, second)}) == 1
    except refmodel.ParseError:
        return False


def _lines(ir: str) -> list[str]:
    """IR that is too broken to parse can still be compared, as the model prints it as MLIR does."""
    text = re.sub(r"(?m)\s+// (no predecessors|pred:|\d+ preds:).*$", "", ir)
    return text.replace("<<NULL VALUE>>", "<<UNKNOWN SSA VALUE>>").rstrip().splitlines()


def _result_difference(a: Outcome, b: Outcome, reported: Capabilities) -> str | None:
    for name in ("changed", "all_erased") if "greedy:flags" in reported else ():
        if getattr(a, name) != getattr(b, name):
            return "flags"
    lists_ops = "conversion:analysis" in reported and a.status == "success"
    for name in ("legalizable", "unlegalized") if lists_ops else ():
        if set(getattr(a, name) or ()) != set(getattr(b, name) or ()):
            return name
    return None


def _trace_difference(a: Outcome, b: Outcome) -> str | None:
    return None if a.trace == b.trace or [*calls(a)] == [*calls(b)] else "trace"


def calls(outcome: Outcome) -> Iterator[Attempt]:
    """How often in a row a folder is asked about one op does not count."""
    for call, repeats in groupby(outcome.trace):
        yield from repeats if call.pattern else [call]


def _event_difference(a: Outcome, b: Outcome) -> str | None:
    """Materializations are built in any order, so a failure may come after any of the others."""
    if a.events == b.events:
        return None
    (ours, built), (theirs, also_built) = _materializations(a.events), _materializations(b.events)
    is_same = list(ours) == list(theirs) and (built == also_built or a.failure == "materialization")
    return None if is_same else "events"


def _materializations(events: Sequence[Event]) -> tuple[Sequence[Event], Counter[object]]:
    """The events before the first materialization, and what was heard of each one."""
    built: Counter[object] = Counter()
    end = len(events)
    while end and (events[end - 1].kind, events[end - 1].name) == ("erased", CAST):
        users = end - 1
        while users and events[users - 1].kind == "modified":
            users -= 1
        head = events[max(users - 2, 0) : users]
        id = events[end - 1].op
        names = (name for name in dialect.MATERIALIZATIONS)
        if not any(head == [Event("inserted", id, n), Event("replaced", id, CAST)] for n in names):
            break
        # A user that is itself a cast may or may not have been materialized by now.
        heard = sorted(
            (e.op, "" if e.name in _BRIDGES else e.name) for e in events[users : end - 1]
        )
        built[id, head[0].name, *heard] += 1
        end = users - 2
    return events[:end], built
