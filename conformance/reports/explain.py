"""The model's reasoning on a case, as indented text. It only listens; it decides nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from refmodel.case import Case
from refmodel.conversion.target import ConversionTarget
from refmodel.ir.core import Operation, id_of, types_of
from refmodel.ir.parser import parse
from refmodel.ir.verifier import verify
from refmodel.observers.trace import Trace
from refmodel.outcome import Outcome, TracedValue
from refmodel.rewriting import events
from refmodel.rewriting.parts import Context
from refmodel.run import DRIVERS, RELEASE, run

_RESULTS = {"no-match": "does not match", "failed": "fails", "applied": "applies"}
_SKIPS = {
    "recursion": "is skipped: it is already being applied",
    "operands": "is not called: it cannot take the converted operands",
}


def explain(case: Case) -> str:
    """Raises `CaseError`, as `run` does."""
    outcome = run(replace(case, listener=True))
    lines = list(_ACCOUNTS[case.driver](case, outcome))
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


def _verifier(case: Case, outcome: Outcome) -> Iterator[str]:
    return (f"{_op(fault.op)}: {fault.message}" for fault in verify(parse(case.ir)))


def _greedy(case: Case, outcome: Outcome) -> Iterator[str]:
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


def _walk(case: Case, outcome: Outcome) -> Iterator[str]:
    for attempt in outcome.trace:
        yield f"pattern {attempt.pattern} {_RESULTS[attempt.result]} on '{attempt.op}'"


def _conversion(case: Case, outcome: Outcome) -> Iterator[str]:
    story = _Story(context := Context(case, RELEASE))
    DRIVERS[case.driver](context, parse(case.ir))
    yield from story.lines


_ACCOUNTS = {"verify": _verifier, "greedy": _greedy, "conversion": _conversion, "walk": _walk}


class _Story:
    def __init__(self, context: Context) -> None:
        self.target = ConversionTarget(context.case)
        self.lines: list[str] = []
        self.depth = 0
        context.on(events.OpVisited, self.visited)
        context.on(events.OpJudged, self.judged)
        context.on(events.OpFolded, lambda e: self.say("folds in place" if e.in_place else "folds"))
        context.on(events.PatternSkipped, self.skipped)
        context.on(events.PatternReturned, self.returned)
        context.on(events.RolledBack, self.rolled_back)
        context.on(events.Materialized, self.materialized)
        self.trace = Trace(context)  # It hears last, so a pattern that returns is still running.

    def say(self, text: str) -> None:
        self.lines.append("  " * self.depth + text)

    def visited(self, event: events.OpVisited) -> None:
        known = "illegal" if self.target.is_illegal(event.op) else "unknown"
        self.say(f"{_op(event.op)} is {'legal' if self.target.is_legal(event.op) else known}")
        self.depth += 1

    def judged(self, event: events.OpJudged) -> None:
        if event.verdict == "ignored":
            self.lines[-1] += ", but ignored: it is gone, or within a recursively legal op"
        elif event.verdict == "recursively legal":
            self.lines[-1] += ", with all that it holds"
        elif event.verdict != "legal":
            self.say(event.verdict)
        self.depth -= 1

    def skipped(self, event: events.PatternSkipped) -> None:
        self.say(f"pattern {event.pattern.name} {_SKIPS[event.reason]}")

    def returned(self, event: events.PatternReturned) -> None:
        attempt = self.trace.running[-1]
        self.say(f"pattern {attempt.pattern} {_RESULTS[event.result]}")
        for index, group in enumerate(attempt.adaptor):
            self.say(f"  operand {index}: {_values(group)}")
        for each in attempt.replacements:
            self.say(f"  maps {_value(each.old)} to {_values(each.new)}")

    def rolled_back(self, event: events.RolledBack) -> None:
        if counts := Counter(type(entry).__name__ for entry in event.entries):
            undone = ", ".join(f"{count} {name}" for name, count in counts.items())
            self.say(f"rolls back {undone}, as {event.cause}")

    def materialized(self, event: events.Materialized) -> None:
        purpose = f"{event.kind} materialization of '{id_of(event.original)}'"
        types = ", ".join(types_of(event.op.results))
        self.say(f"{purpose} as {types}: {'built' if event.built else 'not built'}")
