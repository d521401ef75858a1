"""Tells a run of the model step by step. It only listens; it decides nothing."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from conformance.reports.explain.listing import Names
from conformance.reports.explain.record import Line, RewriteBegan, StepEnded
from conformance.storage.source import Source
from conformance.storage.text.writer import guard_text
from refmodel.errors import CaseError
from refmodel.ir.core import Operation, Value
from refmodel.patterns.language import Fail, Pattern
from refmodel.rewriting import events
from refmodel.rewriting.parts import Context
from refmodel.rewriting.steps import Rewrite

MOST_ROWS = 60_000
"""How many lines of IR a story keeps, over all its steps."""

_DRIVERS_OWN: dict[type[events.OpEvent], str] = {
    events.FolderApplied: "folds",
    events.OpInserted: "inserts",
    events.OpMoved: "moves",
    events.ConstantHoisted: "hoists",
    events.OpModified: "updates",
    events.OpErased: "erases",
}


class Place(NamedTuple):
    pattern: Pattern
    step: int


class Story:
    """With `keeps_ir`, each line has the IR. After `patience` rewrites, the run is given up."""

    def __init__(
        self,
        source: Source,
        context: Context,
        top: Operation,
        keeps_ir: bool = False,
        patience: int | None = None,
    ) -> None:
        self.source, self.top, self.patience = source, top, patience
        self.names = Names(source)
        self.names.adopt(top)
        self.lines: list[Line] = []
        self.applied: list[tuple[str, str]] = []  # Each pattern that applied, with its root's id.
        self.depth = 0
        self.rows_left = MOST_ROWS * keeps_ir
        self.running: list[Rewrite] = []
        self.asked: list[tuple[Value, list[Value]]] = []  # The replacements of the running step.
        self.is_gone: Callable[[Operation], bool] = lambda op: False
        context.on(RewriteBegan, self.began)
        context.on(StepEnded, self.stepped)
        context.on(events.PatternReturned, self.returned)
        self.listen(context)

    def listen(self, context: Context) -> None:
        for kind, verb in _DRIVERS_OWN.items():
            context.on(kind, partial(self.changed, verb))

    def changed(self, verb: str, event: events.OpEvent) -> None:
        if not self.running:
            self.say(f"the driver {verb} {self.names.op(event.op)}", event.op, is_change=True)

    def say(self, text: str, focus: Operation | None = None, is_change: bool = False) -> None:
        line = Line(self.depth, text, is_change)
        line.maps = [(self.names.value(old), self.names.values(new)) for old, new in self.asked]
        self.lines.append(line)
        self.asked = []
        if self.rows_left > 0:
            line.rows = self.names.rows(self.top, self.is_gone, focus)
            line.mapping = [pair for each in self.lines if not each.is_undone for pair in each.maps]
            self.rows_left -= len(line.rows) + len(line.mapping)

    def pattern(self, pattern: Pattern) -> str:
        return f"pattern {pattern.name}{self.source.at('pattern', pattern.name)}"

    def step(self, place: Place) -> str:
        return f"step {place.step}{self.source.at('step', place.pattern.name, place.step)}"

    def began(self, event: RewriteBegan) -> None:
        rewrite = event.rewrite
        self.running.append(rewrite)
        self.is_gone = rewrite.rewriter.is_gone
        call = f"{self.pattern(rewrite.pattern)} {self.arguments(rewrite)}"
        guards = (each for each in rewrite.pattern.guards if not rewrite.find.holds(each))
        if guard := next(guards, None):
            self.set_back(setback := f"does not match, as `{guard_text(guard)}` is false")
            call += f", and {setback}"
        self.say(call, rewrite.find.root)
        self.depth += 1

    def arguments(self, rewrite: Rewrite) -> str:
        return f"is called on {self.names.op(rewrite.find.root)}"

    def set_back(self, why: str) -> None:
        """The running pattern does not apply."""

    def stepped(self, event: StepEnded) -> None:
        rewrite, step = event.rewrite, event.step
        where = self.step(Place(rewrite.pattern, rewrite.index))
        created = rewrite.find.created_ops.get(rewrite.index)
        did = f"creates {self.names.in_short(created)}" if created else f"calls {step.tag()}"
        names = self.names
        maps = [f"{names.value(old)} becomes {names.values(new)}" for old, new in self.asked]
        if not event.succeeded:
            why = "a legalization fails" if step.effects.legalizes else "a type does not convert"
            did = "returns failure" if isinstance(step, Fail) else f"{did}, in which {why}"
            self.set_back(f"fails: {where} {did}")
        text = f"{where} {did}{': ' * bool(maps)}{'; '.join(maps)}"
        self.say(text, created or rewrite.find.root, is_change=event.succeeded or bool(maps))

    def returned(self, event: events.PatternReturned) -> None:
        rewrite = self.running.pop()
        self.depth -= 1
        if event.result == "applied":
            self.applied.append((rewrite.pattern.name, rewrite.find.root.id))
        if self.patience and len(self.applied) > self.patience:
            raise CaseError("the patterns do not stop")
