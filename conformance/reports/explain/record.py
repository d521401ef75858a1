"""What a run of the model leaves for an explanation, and the overrides that let us hear it."""

from __future__ import annotations

from dataclasses import dataclass, field

from conformance.reports.explain.listing import Row
from refmodel.conversion.casts import Materialization
from refmodel.conversion.run import Conversion
from refmodel.ir.core import Operation
from refmodel.patterns.language import Pattern, Step
from refmodel.rewriting.events import Event
from refmodel.rewriting.steps import Rewrite
from refmodel.run import CHECKED


@dataclass
class Line:
    """One sentence of the story, with a snapshot of the state after it if one was asked for."""

    depth: int
    text: str
    is_change: bool = False
    is_undone: bool = False
    maps: list[tuple[str, str]] = field(default_factory=list)
    rows: list[Row] | None = None
    mapping: list[tuple[str, str]] = field(default_factory=list)


@dataclass
class Objection:
    """Why an op is not legal."""

    rule: str = ""  # As in the file. Empty if no rule covers the op.
    detail: str = ""
    kind: str = ""  # The detail, without what a smaller case would change.


@dataclass
class Try:
    """A pattern's turn on an op, or without a pattern, a fold."""

    pattern: Pattern | None
    first_line: int
    setback: str = ""  # Why it did not apply.
    visits: list[Visit] = field(default_factory=list)  # To the ops that it made or changed.


@dataclass
class Visit:
    name: str
    label: str
    objection: Objection | None
    tries: list[Try] = field(default_factory=list)
    is_legalized: bool = False


class RewriteBegan(Event):
    rewrite: Rewrite


class StepEnded(Event):
    rewrite: Rewrite
    step: Step
    succeeded: bool


class CastsRemain(Event):
    casts: dict[Operation, Materialization]


class HeardRewrite(Rewrite):
    def run(self) -> bool:
        self.context.emit(RewriteBegan(self))
        return super().run()

    def perform(self, step: Step) -> bool:
        succeeded = super().perform(step)
        self.context.emit(StepEnded(self, step, succeeded))
        return succeeded


class HeardConversion(Conversion):
    def materialize_casts(self) -> bool:
        self.context.emit(CastsRemain(self.rewriter.casts.unresolved))
        return super().materialize_casts()


HEARD = CHECKED.overridden(HeardRewrite, HeardConversion)
