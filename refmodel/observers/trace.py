"""Writes an outcome's `trace`."""

from __future__ import annotations

from collections.abc import Sequence

from refmodel.dialect import is_driver_cast
from refmodel.ir.core import Value, id_of
from refmodel.ir.traits import CAST
from refmodel.outcome import TRACED_CASTS, Attempt, Replacement, TracedValue
from refmodel.rewriting import events
from refmodel.rewriting.parts import Context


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
