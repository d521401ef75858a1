"""Compares an outcome with the model's, in the ways that no visiting order can change."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence

from refmodel.capabilities import Capabilities
from refmodel.capabilities.waivers import can_hear
from refmodel.case import Case
from refmodel.dialect import is_driver_cast, kind_of
from refmodel.ir.core import Operation
from refmodel.ir.equivalence import canonical
from refmodel.ir.parser import ParseError, parse
from refmodel.outcome import Attempt, Outcome, TracedValue

OPTIONAL_FIELDS = {
    "faulty_op": "verify:locations",
    "changed": "greedy:flags",
    "all_erased": "greedy:flags",
    "legalizable": "conversion:analysis",
    "unlegalized": "conversion:analysis",
}


def first_problem(case: Case, expected: Outcome, actual: Outcome, declared: Capabilities) -> str:
    """Empty if there is none."""
    # Where the model aborts for want of a rollback, the laws accept a failure too.
    if expected.status == "fatal" and actual.failure == "illegal-op":
        return ""
    return next(_problems(case, expected, actual, declared), "")


def _problems(
    case: Case, expected: Outcome, actual: Outcome, declared: Capabilities
) -> Iterator[str]:
    said = f" ({actual.message})" if actual.message else ""
    for field in "status", "failure":
        for problem in _differs(f"`{field}`", getattr(expected, field), getattr(actual, field)):
            yield problem + said
    if expected.ir is not None:
        yield from _ir_problems(parse(case.ir), parse(expected.ir), actual.ir, declared)
        if actual.verifies is False:
            yield f"`verifies` is false, though the IR is valid{said}"
    for field, capability in OPTIONAL_FIELDS.items():
        wanted, found = getattr(expected, field), getattr(actual, field)
        # Whether the driver's own cleanups count as a change is for a law to judge.
        if field == "changed" and found is not None and wanted and not expected.trace:
            continue
        if field == "faulty_op" and found in _may_be_blamed_too(case, expected):
            continue
        if capability in declared and wanted is not None:
            yield from _differs(f"`{field}`", _unordered(wanted), _unordered(found))
    if "trace" in declared:
        yield from _set_problems("`trace`", _attempts(expected), _attempts(actual))
    if case.listener:
        yield from _set_problems("`events`", _events(expected, declared), _events(actual, declared))


def _may_be_blamed_too(case: Case, expected: Outcome) -> list[str]:
    """As `verify.locates-error` allows: for a fault of structure, the op's parent."""
    if expected.failure != "structure":
        return []
    faulty = (op for op in parse(case.ir).walk() if op.id == expected.faulty_op)
    return [op.parent.id for op in faulty if op.parent]


def _differs(what: str, expected: object, actual: object) -> Iterator[str]:
    if expected != actual:
        yield f"{what} should be {expected!r}, but is {actual!r}"


def _unordered(value: object) -> object:
    return sorted(value) if isinstance(value, list) else value


def _set_problems(what: str, expected: set[str], actual: set[str]) -> Iterator[str]:
    lines = [f"  missing: {each}" for each in sorted(expected - actual)]
    lines += [f"  unexpected: {each}" for each in sorted(actual - expected)]
    if lines:
        yield "\n".join([f"{what} is wrong:", *lines])


def _ir_problems(
    given: Operation, expected: Operation, text: str | None, declared: Capabilities
) -> Iterator[str]:
    if text is None:
        yield "the outcome has no `ir`"
        return
    try:
        actual = parse(text)
    except ParseError as error:
        yield f"`ir` does not parse: {error}"
        return
    if "conversion:one-to-n" not in declared:  # Only such a driver must pass the original type.
        for op in expected.walk() + actual.walk():
            op.attributes.pop("original", None)
    wanted, found = canonical(expected).splitlines(), canonical(actual).splitlines()
    if diff := list(difflib.unified_diff(wanted, found, "expected", "actual", lineterm="")):
        yield "\n".join(["`ir` is wrong:", *diff])
    # Of two equal ops that are merged, either may be the one that stays.
    if not _ids(actual) <= _ids(expected) | _ids(given):
        yield from _set_problems("an id", _ids(expected), _ids(actual))


def _ids(top: Operation) -> set[str]:
    """The ids that adapters give or keep. Drivers pick those of what they build themselves."""
    return {
        f"{op.name} with the id {op.id!r}"
        for op in top.walk()
        if not is_driver_cast(op) and kind_of(op.name) not in ("const", "source", "target")
    }


def _attempts(outcome: Outcome) -> set[str]:
    return {_attempt(attempt) for attempt in outcome.trace}


def _attempt(attempt: Attempt) -> str:
    text = f"{attempt.pattern or 'the folder'} on {attempt.name} {attempt.op!r}: {attempt.result}"
    if attempt.operands or attempt.adaptor:
        adaptor = ", ".join(map(_values, attempt.adaptor))
        text += f"; operands {_values(attempt.operands)}; adaptor {adaptor}"
    changes = sorted(f"; {_value(r.old)} becomes {_values(r.new)}" for r in attempt.replacements)
    return text + "".join(changes)


def _values(values: Sequence[TracedValue]) -> str:
    return f"[{', '.join(map(_value, values))}]"


def _value(value: TracedValue) -> str:
    if value.inputs is not None:
        return f"a cast of {_values(value.inputs)} to {value.type}"
    part = "argument" if value.argument else "result"
    return f"{part} {value.index} {value.id!r}: {value.type}"


def _events(outcome: Outcome, declared: Capabilities) -> set[str]:
    compared = "inserted", "erased", "pattern-begin", "pattern-success"
    kinds = [kind for kind in compared if can_hear(declared, kind)]
    return {f"{e.kind} {e.op!r} {e.name}" for e in outcome.events if e.kind in kinds}
