"""Says what each of two runs did, where they differ.

An op is written `op 'ID'` and a value `'ID'#N`, for which `Source.spoken` puts the case's names.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, zip_longest

from conformance.evidence import observations
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from refmodel.dialect import is_bridge
from refmodel.ir.core import Operation, Value, id_of, types_of
from refmodel.ir.printer import print_dictionary
from refmodel.outcome import Attempt, Event, Outcome, TracedValue

Pair = tuple[str, str]

_ENDS = {
    "success": "succeeds",
    "fatal": "aborts",
    "crash": "crashes",
    "timeout": "does not finish",
    "out-of-memory": "runs out of memory",
    "unsupported": "declines the case",
    "illegal-op": "fails on an op that stays illegal",
    "materialization": "fails for want of a materialization",
    "not-converged": "does not converge",
}
_RESULTS = {"applied": "which applies", "failed": "which fails", "no-match": "which does not match"}


def contrast(symptom: str, a: Trial, b: Trial, names: Pair) -> Violation:
    """One sentence on the symptom. If the calls of patterns differ too, another says where."""

    def sentence(said: Pair) -> str:
        return f"{names[0]} {said[0]}, but {names[1]} {said[1]}"

    traced = all("trace" in each.capabilities and each.finished for each in (a, b))
    parting = _first_unlike(calls(a), calls(b), "calls no further pattern") if traced else None
    if parting and symptom in ("trace", "pattern-order"):
        return Violation(symptom, sentence(parting))
    where = f". They part where {sentence(parting)}" if parting else ""
    return Violation(symptom, sentence(_on_symptom(symptom, a, b)) + where)


def end(outcome: Outcome) -> str:
    said = (
        _ENDS.get(outcome.failure or outcome.status) or f"fails ({outcome.failure or 'no class'})"
    )
    return said + f" ({outcome.signature})" * bool(outcome.signature)


def calls(trial: Trial) -> list[str]:
    return [_call(each) for each in observations.calls(trial.outcome)]


def notifications(trial: Trial) -> list[str]:
    return [_notification(each) for each in trial.outcome.events]


def _on_symptom(symptom: str, a: Trial, b: Trial) -> Pair:
    if symptom == "ir":
        return _on_ir(a.returned, b.returned)
    if symptom == "trace":
        return _first_unlike([*_inputs(a)], [*_inputs(b)], "") or ("gives one value", "another")
    if symptom == "events":
        return _first_unlike(notifications(a), notifications(b), "reports nothing more") or ("", "")
    describe: Callable[[Outcome], str] = {
        "faulty-op": lambda each: f"blames op '{each.faulty_op}'",
        "verifies": lambda each: f"leaves {'valid' if each.verifies else 'invalid'} IR",
        "flags": lambda each: f"sets changed={each.changed} and all_erased={each.all_erased}",
    }.get(symptom, end)
    if symptom in ("legalizable", "unlegalized"):
        ours, theirs = (set(getattr(each.outcome, symptom) or ()) for each in (a, b))
        said = f"lists op '{(id := min(ours ^ theirs))}' as {symptom}"
        return (said, "does not") if id in ours else (f"does not list op '{id}'", said)
    return describe(a.outcome), describe(b.outcome)


def _first_unlike(ours: Sequence[str], theirs: Sequence[str], nothing: str) -> Pair | None:
    pairs = zip_longest(ours, theirs, fillvalue=nothing)
    return next(((first, second) for first, second in pairs if first != second), None)


def _op(name: str, id: str) -> str:
    """A cast, or the constant of a fold, has the id of another op."""
    return f"{name} at op '{id}'" if id else f"{name} at an unknown location"


def _call(call: Attempt) -> str:
    if call.pattern is None:
        return f"folds {_op(call.name, call.op)}"
    said = f"calls pattern '{call.pattern}' on {_op(call.name, call.op)}"
    if call.adaptor:
        said += f" with {'; '.join(map(_traced, call.adaptor))}"
    asked = (f"{_traced([each.old])} with {_traced(each.new)}" for each in call.replacements)
    replaces = f" and replaces {'; '.join(asked)}" * bool(call.replacements)
    return f"{said}, {_RESULTS[call.result]}{replaces}"


def _inputs(trial: Trial) -> Iterator[str]:
    for call in observations.calls(trial.outcome):
        values = chain(call.operands, *call.adaptor)
        typed = ", ".join(f"{_traced([each])}: {each.type}" for each in values)
        yield f"gives pattern '{call.pattern}' the operands and adaptor ({typed}) of op '{call.op}'"


def _traced(values: Sequence[TracedValue]) -> str:
    said = (
        f"'{each.id}'#{each.index}"
        if each.inputs is None
        else f"a cast of ({_traced(each.inputs)}) to {each.type}"
        for each in values
    )
    return ", ".join(said) or "nothing"


def _notification(event: Event) -> str:
    if event.kind.startswith("pattern"):
        root = f" on op '{event.op}'" * bool(event.op)
        return f"reports the {event.kind.partition('-')[2]} of pattern '{event.name}'{root}"
    what = _op(event.name, event.op) if event.name else "a block"
    return f"reports {what} as {event.kind.removeprefix('block-')}"


def _on_ir(first: Operation | None, second: Operation | None) -> Pair:
    """An op that one side lacks, or else the first op that is another or stands elsewhere."""
    if first is None or second is None:
        ours, theirs = (f"leaves {'un' * (each is None)}readable IR" for each in (first, second))
        return ours, theirs
    ops = [[(op.name, op.id) for op in top.walk()] for top in (first, second)]
    for name, id in sorted(ops[0] + ops[1], key=lambda op: op[0].endswith("cast")):
        counts = [each.count((name, id)) for each in ops]
        if counts[0] != counts[1]:
            verbs = {0: "does not leave {}", 1: "leaves {}"}
            ours, theirs = (verbs.get(count, f"leaves {{}} {count} times") for count in counts)
            return ours.format(_op(name, id)), theirs.format("it")
    said = _first_unlike([*_looks(first)], [*_looks(second)], "leaves nothing more")
    return said or ("leaves one IR", "leaves another")


def _looks(top: Operation) -> Iterator[str]:
    for op in top.walk():
        it = _op(op.name, op.id)
        yield f"has {it} as the next op"
        yield f"gives {it} the operands ({', '.join(map(_value, op.operands))})"
        yield f"gives {it} the types ({', '.join(types_of(op.results))})"
        yield f"gives {it} the attributes {print_dictionary(op.attributes | op.properties)}"
        blocks = [f"({', '.join(types_of(b.arguments))})" for r in op.regions for b in r.blocks]
        yield f"gives {it} blocks that take {', '.join(blocks) or 'nothing'}"


def _value(value: Value) -> str:
    op = value.defining_op
    if op and is_bridge(op):
        return f"a {op.name} to {value.type}"
    return f"'{id_of(value)}'#{value.index}"
