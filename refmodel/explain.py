"""The model's reasoning on a case, as indented text. It only listens; it decides nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from refmodel.case import Case
from refmodel.conversion import target
from refmodel.conversion.casts import Materialization
from refmodel.conversion.narrator import Cause, Narrator, Verdict
from refmodel.conversion.rewriter import id_of
from refmodel.conversion.run import run_conversion
from refmodel.ir.core import Operation, types_of
from refmodel.ir.parser import parse
from refmodel.ir.verifier import verify
from refmodel.outcome import Attempt, Outcome, TracedValue
from refmodel.patterns.language import Pattern
from refmodel.run import run

_RESULTS = {"no-match": "does not match", "failed": "fails", "applied": "applies"}


def explain(case: Case) -> str:
    """Raises `CaseError`, as `run` does."""
    outcome = run(replace(case, listener=True))
    module = parse(case.ir)
    if case.driver == "verify":
        lines = [f"{_op(fault.op)}: {fault.message}" for fault in verify(module)]
    elif case.driver == "greedy":
        lines = list(_greedy(outcome))
    else:
        run_conversion(case, module, story := _Story(case))
        lines = story.lines
    lines.append(f"result: {outcome.status}" + (f" ({outcome.failure})" if outcome.failure else ""))
    if outcome.ir is not None:
        lines.append(str(parse(outcome.ir)).rstrip())
    return "\n".join(lines)


def _op(op: Operation) -> str:
    return f"{op.name} '{op.id}'"


def _values(values: Sequence[TracedValue]) -> str:
    return ", ".join(map(_value, values)) or "nothing"


def _value(value: TracedValue) -> str:
    if value.inputs is not None:
        return f"cast({_values(value.inputs)}) to {value.type}"
    return f"'{value.id}'#{value.index}: {value.type}"


def _greedy(outcome: Outcome) -> Iterator[str]:
    """Outside a pattern, a change is the driver's: a fold, a dead op or a simplification."""
    in_pattern = False
    for event in outcome.events:
        if event.kind == "pattern-begin":
            yield f"try {event.name} on '{event.op}'"
        elif event.kind.startswith("pattern"):
            yield "  applied" if event.kind == "pattern-success" else "  does not apply"
        else:
            subject = f" {event.name} '{event.op}'" if event.name else ""
            yield f"{'  ' if in_pattern else 'driver: '}{event.kind}{subject}"
        if event.kind.startswith("pattern"):
            in_pattern = event.kind == "pattern-begin"


class _Story(Narrator):
    def __init__(self, case: Case) -> None:
        self.case = case
        self.lines: list[str] = []
        self.headings: list[int] = []  # The line of each op that is being legalized.

    def say(self, text: str) -> None:
        self.lines.append("  " * len(self.headings) + text)

    def visit(self, op: Operation) -> None:
        known = "illegal" if target.is_illegal(self.case, op) else "unknown"
        self.say(f"{_op(op)} is {'legal' if target.is_legal(self.case, op) else known}")
        self.headings.append(len(self.lines) - 1)

    def verdict(self, op: Operation, verdict: Verdict) -> None:
        if verdict == "ignored":
            self.lines[-1] += ", but ignored: it is gone, or within a recursively legal op"
        elif verdict == "recursively legal":
            self.lines[-1] += ", with all that it holds"
        elif verdict != "legal":
            self.say(verdict)
        self.headings.pop()

    def folded(self, op: Operation, in_place: bool) -> None:
        self.say("folds in place" if in_place else "folds")

    def skipped(self, pattern: Pattern) -> None:
        self.say(f"pattern {pattern.name} is skipped: it is already being applied")

    def attempted(self, pattern: Pattern, attempt: Attempt | None) -> None:
        if attempt is None:
            self.say(f"pattern {pattern.name} is not called: it cannot take the converted operands")
            return
        self.say(f"pattern {pattern.name} {_RESULTS[attempt.result]}")
        for index, group in enumerate(attempt.adaptor):
            self.say(f"  operand {index}: {_values(group)}")
        for each in attempt.replacements:
            self.say(f"  maps {_value(each.old)} to {_values(each.new)}")

    def rolled_back(self, entries: Sequence[object], cause: Cause) -> None:
        if counts := Counter(type(entry).__name__ for entry in entries):
            undone = ", ".join(f"{count} {name}" for name, count in counts.items())
            self.say(f"rolls back {undone}, as {cause}")

    def materialized(self, cast: Operation, why: Materialization, built: bool) -> None:
        purpose = f"{why.kind} materialization of '{id_of(why.original)}'"
        types = ", ".join(types_of(cast.results))
        self.say(f"{purpose} as {types}: {'built' if built else 'not built'}")
