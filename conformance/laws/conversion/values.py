"""Laws about the values that patterns and surviving users see."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from conformance.evidence.history import Application, History, Try
from conformance.evidence.queries import bridges_in, may_fold, replaces_unseen
from conformance.evidence.trial import Trial
from conformance.evidence.values import (
    Key,
    Replacements,
    behind_bridges,
    behind_casts,
    direct_replacements,
    key_of,
    narrows,
    resolve,
    values_passed,
)
from conformance.evidence.violation import Violation
from conformance.laws.law import HISTORY, REPACKING, Harm, converted, law
from refmodel.case import Case
from refmodel.dialect import is_bridge
from refmodel.ir.core import Operation, types_of
from refmodel.observers.trace import traced
from refmodel.outcome import TracedValue


def _show(keys: Sequence[Key]) -> str:
    return f"({', '.join(map(str, keys))})"


@law(
    "conversion.adaptor-operands",
    harm=Harm.WRONG_STATUS,
    if_broken="A pattern is given the wrong operands.",
    source="Dialect Conversion: with a converter, the operands are 'legal as determined by the "
    "converter'. Which values they are is said only in the driver's source, which looks up 'the "
    "most recently mapped values with the desired types'. The list of exceptions is ours",
    rests_on_judgement=True,
    needs=HISTORY,
    on=["types", "listener"],
)
def adaptor_operands(trial: Trial) -> bool:
    """A pattern gets the latest replacements of its operands, in order, in its converter's types.

    If `%a` was replaced with `%b`, a pattern on a user of `%a` gets `%b` or a cast of it. It may
    get `%a`, or a cast of that, in these cases only: `%b` has other types than the pattern wants;
    `%b` is itself a cast; `%a` was erased; or `%a` became several values, one of which has a type
    that a converter would convert further.
    """
    if not trial.finished:
        return False
    exercised = False
    for call in trial.history.calls:
        attempt = call.attempt
        if len(attempt.adaptor) != len(attempt.operands):
            raise Violation("count", f"{attempt.pattern} did not get a group for each operand")
        for index, operand in enumerate(attempt.operands):
            _check_group(trial, call, index)
            exercised |= attempt.adaptor[index] != [operand]
    return exercised


def _check_group(trial: Trial, call: Application, index: int) -> None:
    history, attempt = trial.history, call.attempt
    operand, group = attempt.operands[index], attempt.adaptor[index]
    where = f"for operand {index} of '{attempt.op}', {attempt.pattern} got"
    converter = trial.case.driver_converter(call.pattern)
    types = tuple(value.type for value in group)
    if converter is not None and types != converter.convert(operand.type, operand.argument):
        raise Violation("types", f"{where} ({', '.join(types)}), against the converter")
    untouched = group == [operand] and operand.inputs is None and key_of(operand) not in call.known
    if untouched or (converter is not None and not group):
        return
    original, given = behind_casts([operand]), behind_casts(group)
    expected = resolve(original, call.known)
    involved = [*original, *given, *values_passed(original, call.known)]
    if not history.can_follow(involved) or not call.undecided.isdisjoint(involved):
        return
    if resolve(given, call.known) != expected:
        raise Violation("values", f"{where} {_show(given)} for {_show(expected)}")
    direct = direct_replacements(key_of(operand), call.known) if operand.inputs is None else None
    due = direct and (converter is None or _must_be_given(direct, types, trial.case))
    if due and given != expected:
        raise Violation("stale", f"{where} {_show(given)}, since replaced with {_show(expected)}")


def _must_be_given(latest: list[Key], wanted: tuple[str, ...], case: Case) -> bool:
    types = tuple(key.type for key in latest)
    final = (converter.is_legal(type) for converter in case.converters for type in types)
    return types == wanted and (len(types) == 1 or all(final))


@law(
    "conversion.use-types-kept",
    harm=Harm.WRONG_CODE,
    if_broken="After the conversion, an op uses the wrong value or the wrong type.",
    source='Dialect Conversion, "Type Safety"',
    needs=HISTORY,
    on=["types", "listener", *REPACKING],
    off=["analysis", "doomed"],
)
def use_types_kept(trial: Trial) -> bool:
    """An op that survives keeps its operand types, and uses the replacements of its operands.

    If `%a: i32` was replaced with `%b: i64`, its user gets a cast of `%b` to `i32`. This goes for
    the ops of the input, and for new ops to which a pattern gave its root's operands. A cast may be
    bypassed only if it takes all the results of another cast, in their order.
    """
    if (after := converted(trial)) is None:
        return False
    if not trial.history.is_certain or bridges_in(trial.before):
        return False
    history, given, exercised = trial.history, trial.history.given_operands(), False
    for op in after.walk():
        if is_bridge(op) or (operands := given.get((op.id, op.name))) is None:
            continue
        if types_of(op.operands) != [operand.type for operand in operands]:
            raise Violation("type", f"the operand types of op '{op.id}' changed unasked")
        for index, (operand, now) in enumerate(zip(operands, op.operands, strict=True)):
            was = behind_casts([operand])
            if not history.can_follow(values_passed(was, history.replacements)):
                continue
            expected = resolve(was, history.replacements)
            found = [key_of(value) for value in behind_bridges([now])]
            uncast = operand.inputs is None and direct_replacements(was[0], history.replacements)
            right = found == expected if uncast else narrows(found, expected)
            if found and not (right or uncast) and _is_shuffled(operand, history.replacements):
                right = set(found) <= set(expected)
            if not right and (found or not _may_be_a_dropped_part(operand, history.replacements)):
                where = f"operand {index} of '{op.id}' comes from {_show(found)}"
                symptom = "lost" if set(found) < set(expected) else "value"
                raise Violation(symptom, f"{where}, not {_show(expected)}")
            if _is_no_round_trip(operand, history) and not is_bridge(now.defining_op):
                raise Violation("part-for-whole", f"operand {index} of '{op.id}' lost its cast")
            exercised |= expected != was
    if not replaces_unseen(trial.case):
        _check_casts_from_nothing(after, history)
    return exercised


def _is_shuffled(operand: TracedValue, replacements: Replacements) -> bool:
    """Whether the way to its replacements takes an op's results in another order than their own.

    A cast of those hides that order, until the cast is reconciled.
    """
    passed = values_passed(behind_casts([operand]), replacements)
    groups = [[operand], *(replacements.get(key, ()) for key in passed)]
    for group in groups:
        groups += (value.inputs for value in group if value.inputs)
    orders = [order for group in groups for order in (map(key_of, group), behind_casts(group))]
    pairs = (pair for order in orders for pair in combinations(order, 2))
    return any(a.id == b.id and a.position > b.position for a, b in pairs)


def _may_be_a_dropped_part(operand: TracedValue, replacements: Replacements) -> bool:
    """Whether the operand may rightly be cast from nothing. If a cast of N values is reconciled,
    each result comes from just one of them, and that one may have been dropped.
    """
    passed = values_passed(behind_casts([operand]), replacements)
    values = [operand, *(value for key in passed for value in replacements.get(key, ()))]
    dropped = any(not resolve([key], replacements) for key in passed)
    return dropped and any(value.inputs for value in values)


def _is_no_round_trip(operand: TracedValue, history: History) -> bool:
    """Whether the operand's cast takes only some results of another cast, or in another order."""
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
    """A cast without inputs must stand for a dropped value. Even a fold cannot hide this loss."""
    dropped = {key.type for key in history.replacements if not resolve([key], history.replacements)}
    asked = (each for call in history.lasting for each in call.attempt.replacements)
    dropped.update(
        each.old.type for each in asked if not each.new
    )  # A later value may reuse a key.
    for op in bridges_in(after):
        if not op.operands and not dropped.issuperset(types_of(op.results)):
            raise Violation("lost", f"no value was dropped, yet '{op.id}' is cast from nothing")


@law(
    "conversion.plain-adaptor",
    harm=Harm.WRONG_STATUS,
    if_broken="A pattern without a type converter is given another pattern's cast.",
    source="llvm-project pull request 151747 calls it undesirable that the value 'could depend on "
    "which other patterns have run before'. That is the reason for a change in MLIR 22, which we "
    "hold every driver to",
    rests_on_judgement=True,
    needs=HISTORY,
    on=["types", "listener", "converterless"],
)
def plain_adaptor(trial: Trial) -> bool:
    """A pattern without a converter gets no cast that was made for another pattern.

    If the driver cast `%a` to `i64` for one pattern, a pattern without a converter still gets `%a`.
    It gets a cast only if that is the operand itself, or was named as its replacement. A cast to
    several values does not keep a 1:1 pattern from being called, either.
    """
    if not trial.finished:
        return False
    history, exercised, castless = trial.history, False, _no_cast_replaces_a_value(trial)
    for call in (call for call in history.calls if not (call.pattern.converter or call.undecided)):
        attempt = call.attempt
        for operand, group in zip(attempt.operands, attempt.adaptor, strict=False):
            of_itself = _is_cast_of_itself(key_of(operand), group, history, call.known)
            evident = operand.inputs is None and (castless or of_itself)
            plain = evident or _plain(history, operand, call.known)
            if plain and any(value.inputs is not None for value in group):
                raise Violation("cast", f"on '{attempt.op}', {attempt.pattern} got a cast")
            exercised |= bool(plain)
    in_order = not any(pattern.legalizes for pattern in trial.case.patterns)
    for visit in history.visits() if trial.case.conversion.rollback and in_order else ():
        skipped = [each for each in visit if each.call is None and not each.pattern.converter]
        if skipped and (operands := _operands_during(trial, visit)) is not None:
            _check_called(history, skipped[0], operands)
    return exercised


def _no_cast_replaces_a_value(trial: Trial) -> bool:
    """If none does, every cast in an adaptor was made for a pattern, whatever the trace hides."""
    groups = [each.new for attempt in trial.outcome.trace for each in attempt.replacements]
    casts = any(value.inputs is not None for group in groups for value in group)
    return all(groups) and not casts and not may_fold(trial.case, trial.before)


def _is_cast_of_itself(
    key: Key, group: list[TracedValue], history: History, known: Replacements
) -> bool:
    """Whether the adaptor's values are cast from the operand, or from its replacements. A fold that
    the trace hides cannot explain such a cast.
    """
    same = behind_casts(group) in ([key], direct_replacements(key, known))
    return same and all(map(history.is_unique, values_passed([key], known)))


def _plain(history: History, operand: TracedValue, known: Replacements) -> list[Key]:
    """The operand's last replacements; none where the trace cannot tell them."""
    key = key_of(operand)
    traceable = operand.inputs is None and history.can_follow(values_passed([key], known))
    return (direct_replacements(key, known) or []) if traceable else []


def _operands_during(trial: Trial, visit: list[Try]) -> list[TracedValue] | None:
    """What other patterns saw of the op, or else its input operands if nothing changed them."""
    if calls := [each.call for each in visit if each.call is not None]:
        return [operand for call in calls for operand in call.attempt.operands]
    op = next((op for op in trial.before.walk() if op.id == visit[0].op), None)
    touched = any(attempt.op == visit[0].op for attempt in trial.outcome.trace)
    return traced(op.operands) if op and not touched and trial.history.given_operands() else None


def _check_called(history: History, skipped: Try, operands: list[TracedValue]) -> None:
    if all(len(_plain(history, operand, skipped.known)) == 1 for operand in operands):
        raise Violation("not-called", f"on '{skipped.op}', {skipped.pattern.name} was not called")
