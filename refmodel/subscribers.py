"""The subscribers that write an outcome's `trace` and `events`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from refmodel import events
from refmodel.dialect import CAST, is_driver_cast
from refmodel.ir.core import Operation, Value
from refmodel.outcome import TRACED_CASTS, Attempt, Event, EventKind, Replacement, TracedValue
from refmodel.parts import Context

OP_EVENTS: dict[type[events.OpEvent], EventKind] = {
    events.OpInserted: "inserted",
    events.OpMoved: "moved",
    events.ConstantHoisted: "moved",
    events.OpModified: "modified",
    events.OpReplaced: "replaced",
    events.OpErased: "erased",
}
BLOCK_EVENTS: dict[type[events.BlockEvent], EventKind] = {
    events.BlockInserted: "block-inserted",
    events.BlockMoved: "block-moved",
    events.BlockErased: "block-erased",
}


class Listener:
    """The user's listener, which is attached only if the case asks for one."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.events: list[Event] = []
        if context.case.listener:
            for op_event, kind in OP_EVENTS.items():
                context.on(op_event, partial(self.op_changed, kind))
            for block_event, kind in BLOCK_EVENTS.items():
                context.on(block_event, partial(self.block_changed, kind))
            context.on(events.PatternBegan, self.pattern_began)
            context.on(events.PatternEnded, self.pattern_ended)

    def op_changed(self, kind: EventKind, event: events.OpEvent) -> None:
        if self.hears_of_changes():
            self.events.append(Event(kind, event.op.id, event.op.name))

    def block_changed(self, kind: EventKind, event: events.BlockEvent) -> None:
        if self.hears_of_changes():
            self.events.append(Event(kind))

    def hears_of_changes(self) -> bool:
        """An analysis changes only its own copy of the IR, which is none of the user's business."""
        case = self.context.case
        return case.driver != "conversion" or case.conversion.mode != "analysis"

    def pattern_began(self, event: events.PatternBegan) -> None:
        self.events.append(Event("pattern-begin", event.op.id, event.pattern.name))

    def pattern_ended(self, event: events.PatternEnded) -> None:
        kind: EventKind = "pattern-success" if event.success else "pattern-failure"
        self.events.append(Event(kind, "", event.pattern.name))


class Trace:
    """What the case's patterns and the test dialect's folders see of a run."""

    def __init__(self, context: Context) -> None:
        self.attempts: list[Attempt] = []
        self.running: list[Attempt] = []  # Several, while a pattern has other ops legalized.
        context.on(events.FolderApplied, self.folded)
        context.on(events.PatternCalled, self.called)
        context.on(events.ReplacementAsked, self.asked)
        context.on(events.PatternReturned, self.returned)

    def folded(self, event: events.FolderApplied) -> None:
        if event.op.name != CAST:  # That folder is MLIR's own, so an adapter cannot watch it.
            self.attempts.append(Attempt(None, event.op.id, event.op.name, "applied"))

    def called(self, event: events.PatternCalled) -> None:
        attempt = Attempt(event.pattern.name, event.op.id, event.op.name, "no-match")
        if event.adaptor is not None:
            attempt.operands = traced(event.op.operands)
            attempt.adaptor = [traced(group) for group in event.adaptor]
        self.attempts.append(attempt)
        self.running.append(attempt)

    def asked(self, event: events.ReplacementAsked) -> None:
        pairs = zip(traced(event.old), map(traced, event.new), strict=False)
        self.running[-1].replacements += (Replacement(*pair) for pair in pairs)

    def returned(self, event: events.PatternReturned) -> None:
        self.running.pop().result = event.result


def traced(values: Sequence[Value], casts_left: int = TRACED_CASTS) -> list[TracedValue]:
    result = []
    for value in values:
        op = value.defining_op
        result.append(TracedValue(id_of(value), value.index, value.type, argument=op is None))
        if op is not None and is_driver_cast(op):
            result[-1].inputs = traced(op.operands, casts_left - 1) if casts_left else []
    return result


def id_of(value: Value) -> str:
    return value.owner.id if isinstance(value.owner, Operation) else value.id
