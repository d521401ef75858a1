"""Writes an outcome's `events`."""

from __future__ import annotations

from functools import partial

from refmodel.outcome import Event, EventKind
from refmodel.rewriting import events
from refmodel.rewriting.parts import Context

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
