"""Laws about the values that patterns and surviving users see."""

from __future__ import annotations

from collections.abc import Sequence

from conformance.evidence.history import (
    Application,
    History,
    Key,
    Replacements,
    behind_bridges,
    behind_casts,
    key_of,
    narrows,
    resolve,
)
from conformance.evidence.trial import Trial
from conformance.laws.common import REPACKING
from conformance.laws.law import Violation, law
from refmodel.case import Converter
from refmodel.conversion.steps import traced
from refmodel.dialect import is_bridge
from refmodel.ir.core import Operation, types_of
from refmodel.outcome import Attempt, TracedValue
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref

HISTORY = ("trace", "listener")
TYPE_SAFETY = 'Dialect Conversion, "Type Safety"'


def _show(keys: Sequence[Key]) -> str:
    return f"({', '.join(map(str, keys))})"


@law(
    "conversion.adaptor-operands",
    source='Dialect Conversion, "Remapped Operands / Adaptor"',
    needs=HISTORY,
    on=["types", "listener"],
)
def adaptor_operands(trial: Trial) -> bool:
    """A pattern gets the latest replacements of its operands, in order, in its converter's types.

    Casts may lie between. A replaced value may stand in for its replacement where that has other
    types than the pattern wants, or is itself a cast, or is nothing. So it may among N values
    whose types convert again, as a cast of one can hide what replaced another.
    """
    if not trial.finished:
        return False
    history, exercised = trial.history, False
    for call in history.calls:
        attempt = call.attempt
        if len(attempt.adaptor) != len(attempt.operands):
            raise Violation("count", f"{attempt.pattern} did not get a group for each operand")
        converter = trial.case.converter if call.pattern.converter else None
        for index, (operand, group) in enumerate(
            zip(attempt.operands, attempt.adaptor, strict=True)
        ):
            where = f"for operand {index} of '{attempt.op}', {attempt.pattern} got"
            _check_types(where, operand, group, converter)
            if group or converter is None:
                _check_values(where, operand, group, history, call, converter)
            exercised |= group != [operand]
    return exercised


def _check_types(
    where: str, operand: TracedValue, group: list[TracedValue], converter: Converter | None
) -> None:
    types = tuple(value.type for value in group)
    if converter is not None and types != converter.convert(operand.type):
        raise Violation("types", f"{where} ({', '.join(types)}), against the converter")


def _check_values(
    where: str,
    operand: TracedValue,
    group: list[TracedValue],
    history: History,
    call: Application,
    converter: Converter | None,
) -> None:
    original, given = behind_casts([operand]), behind_casts(group)
    expected = resolve(original, call.known)
    if not history.can_follow([*original, *given, *values_passed(original, call.known)]):
        return
    if resolve(given, call.known) != expected:
        raise Violation("values", f"{where} {_show(given)} for {_show(expected)}")
    direct = direct_replacements(key_of(operand), call.known) if operand.inputs is None else None
    if direct and given != expected and _must_be_given(direct, group, converter):
        raise Violation("stale", f"{where} {_show(given)}, since replaced with {_show(expected)}")


def _must_be_given(
    latest: list[Key], group: list[TracedValue], converter: Converter | None
) -> bool:
    if converter is None:
        return True
    types = [key.type for key in latest]
    final = len(types) == 1 or all(converter.convert(type) == (type,) for type in types)
    return final and types == [value.type for value in group]


def values_passed(keys: Sequence[Key], replacements: Replacements) -> set[Key]:
    """Every value on the way from these to their last replacements."""
    seen: set[Key] = set()
    pending = list(keys)
    while pending:
        if (key := pending.pop()) not in seen:
            seen.add(key)
            pending += behind_casts(replacements.get(key, ()))
    return seen


def direct_replacements(key: Key, replacements: Replacements) -> list[Key] | None:
    """The last replacements, unless a cast, an erasure or a repeated value lies on the way."""
    groups = [
        replacements[each] for each in values_passed([key], replacements) if each in replacements
    ]
    values = [value for group in groups for value in group]
    plain = all(groups) and all(value.inputs is None for value in values)
    distinct = len(set(map(key_of, values))) == len(values)
    return resolve([key], replacements) if plain and distinct else None


@law(
    "conversion.use-types-kept",
    source=TYPE_SAFETY,
    needs=HISTORY,
    on=["types", "listener", *REPACKING],
    off=["analysis", "doomed"],
)
def use_types_kept(trial: Trial) -> bool:
    """A surviving user sees its original type and, through any casts, the right replacements.

    That goes for the ops of the input, and for those that a pattern gave its root's operands. A
    cast of only some results of another cast, or of all in another order, is no round trip.
    """
    if not trial.succeeded or trial.after is None or trial.case.conversion.mode == "analysis":
        return False
    if not trial.history.is_certain or any(map(is_bridge, trial.before.walk())):
        return False
    history, given, exercised = trial.history, given_operands(trial), False
    for op in trial.after.walk():
        if is_bridge(op) or (operands := given.get((op.id, op.name))) is None:
            continue
        if types_of(op.operands) != [operand.type for operand in operands]:
            raise Violation("type", f"the operand types of op '{op.id}' changed unasked")
        for index, operand in enumerate(operands):
            was = behind_casts([operand])
            if not history.can_follow(values_passed(was, history.replacements)):
                continue
            expected = resolve(was, history.replacements)
            found = [key_of(value) for value in behind_bridges([op.operands[index]])]
            uncast = operand.inputs is None and direct_replacements(was[0], history.replacements)
            right = found == expected if uncast else narrows(found, expected)
            if not right and (found or not _may_be_a_dropped_part(operand, history.replacements)):
                where = f"operand {index} of '{op.id}' comes from {_show(found)}"
                symptom = "lost" if set(found) < set(expected) else "value"
                raise Violation(symptom, f"{where}, not {_show(expected)}")
            if _is_no_round_trip(operand, history) and not is_bridge(
                op.operands[index].defining_op
            ):
                raise Violation("part-for-whole", f"operand {index} of '{op.id}' lost its cast")
            exercised |= expected != was
    _check_casts_from_nothing(trial.after, history)
    return exercised


def _may_be_a_dropped_part(operand: TracedValue, replacements: Replacements) -> bool:
    """A round trip can leave a cast's result with just one of N sources, which was dropped."""
    passed = values_passed(behind_casts([operand]), replacements)
    values = [operand, *(value for key in passed for value in replacements.get(key, ()))]
    dropped = any(not resolve([key], replacements) for key in passed)
    return dropped and any(value.inputs for value in values)


def _is_no_round_trip(operand: TracedValue, history: History) -> bool:
    """Whether it is cast from results of casts that are not all of one cast's, in their order."""
    group = (
        history.replacements.get(key_of(operand), ()) if operand.inputs is None else operand.inputs
    )
    sources = [each for value in group for each in value.inputs or (value,)]
    if any(each.inputs is not None or key_of(each) in history.replacements for each in sources):
        return False
    if [value.type for value in group] == [operand.type] or all(v.inputs is None for v in group):
        return False
    return any(v.index != index or v.inputs != group[0].inputs for index, v in enumerate(group))


def _check_casts_from_nothing(after: Operation, history: History) -> None:
    """This holds even where folders hide from the trace what became of a value."""
    dropped = {key.type for key in history.replacements if not resolve([key], history.replacements)}
    for op in after.walk():
        if is_bridge(op) and not op.operands and not dropped.issuperset(types_of(op.results)):
            raise Violation("lost", f"no value was dropped, yet '{op.id}' is cast from nothing")


Operands = list[TracedValue]


def given_operands(trial: Trial) -> dict[tuple[str, str], Operands | None]:
    """By id and name, the operands that each op was last given. None where the trace is silent."""
    given: dict[tuple[str, str], Operands | None] = {
        (op.id, op.name): traced(op.operands) for op in trial.before.walk()
    }
    for call in trial.history.lasting:
        attempt, steps = call.attempt, call.pattern.steps
        rewired = [s for s in steps if isinstance(s, lang.Modify) and s.operands is not None]
        if any(not isinstance(step.op, ref.Root | ref.Created) for step in rewired):
            return {}
        for index, step in enumerate(steps):
            if isinstance(step, lang.Create):
                made = f"{attempt.op}/{attempt.pattern}.{index}", step.name
                unclear = rewired or made in given
                given[made] = None if unclear else _operands_from(attempt, step.operands)
            elif isinstance(step, lang.Modify) and step.op == ref.ROOT and step in rewired:
                clear = len(rewired) == 1 and not step.cancel
                operands = _operands_from(attempt, step.operands) if clear else None
                given[attempt.op, attempt.name] = operands
    folded = (attempt for attempt in trial.outcome.trace if attempt.pattern is None)
    return given | {(attempt.op, attempt.name): None for attempt in folded}


def _operands_from(attempt: Attempt, values: tuple[ref.Values, ...] | None) -> Operands | None:
    if values == (ref.Adaptor(),):
        return [value for group in attempt.adaptor for value in group]
    return attempt.operands if values == (ref.Operands(),) else None
