"""Notifications of IR changes, and the listener that writes them into an outcome."""

from __future__ import annotations

from refmodel import events
from refmodel.ir.core import Block, Operation
from refmodel.outcome import Event


class Listener:
    """Hears of a replacement or an erasure just before it, and of anything else just after."""

    def __call__(self, event: events.Event) -> None:
        name = type(event).__name__.replace("Op", "op_").replace("Block", "block_").lower()
        getattr(self, name)(getattr(event, event.__struct_fields__[0]))

    def op_inserted(self, op: Operation) -> None: ...

    def op_moved(self, op: Operation) -> None: ...

    def op_modified(self, op: Operation) -> None: ...

    def op_replaced(self, op: Operation) -> None: ...

    def op_erased(self, op: Operation) -> None: ...

    def block_inserted(self, block: Block) -> None: ...

    def block_moved(self, block: Block) -> None: ...

    def block_erased(self, block: Block) -> None: ...

    def pattern_begin(self, pattern: str, op: Operation) -> None: ...

    def pattern_end(self, pattern: str, success: bool) -> None: ...


class Recorder(Listener):
    def __init__(self) -> None:
        self.events: list[Event] = []

    def op_inserted(self, op: Operation) -> None:
        self.events.append(Event("inserted", op.id, op.name))

    def op_moved(self, op: Operation) -> None:
        self.events.append(Event("moved", op.id, op.name))

    def op_modified(self, op: Operation) -> None:
        self.events.append(Event("modified", op.id, op.name))

    def op_replaced(self, op: Operation) -> None:
        self.events.append(Event("replaced", op.id, op.name))

    def op_erased(self, op: Operation) -> None:
        self.events.append(Event("erased", op.id, op.name))

    def block_inserted(self, block: Block) -> None:
        self.events.append(Event("block-inserted"))

    def block_moved(self, block: Block) -> None:
        self.events.append(Event("block-moved"))

    def block_erased(self, block: Block) -> None:
        self.events.append(Event("block-erased"))

    def pattern_begin(self, pattern: str, op: Operation) -> None:
        self.events.append(Event("pattern-begin", op.id, pattern))

    def pattern_end(self, pattern: str, success: bool) -> None:
        self.events.append(Event("pattern-success" if success else "pattern-failure", "", pattern))
