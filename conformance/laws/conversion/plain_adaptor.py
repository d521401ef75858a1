"""The law that other patterns' casts do not reach a pattern without the converter."""

from __future__ import annotations

from conformance.evidence.history import History, Key, Replacements, Try, behind_casts, key_of
from conformance.evidence.trial import Trial
from conformance.laws.conversion.rollback import may_fold
from conformance.laws.conversion.values import (
    HISTORY,
    direct_replacements,
    given_operands,
    values_passed,
)
from conformance.laws.law import Violation, law
from refmodel.conversion.steps import traced
from refmodel.outcome import TracedValue


@law(
    "conversion.plain-adaptor",
    source="llvm-project pull request 151747: the lookup does not depend on other patterns",
    needs=HISTORY,
    on=["types", "listener", "converterless"],
    since=22,
)
def plain_adaptor(trial: Trial) -> bool:
    """A pattern without the converter gets no cast that was made for another pattern.

    It may get a cast that is itself the operand, or a replacement of it. Nor do casts keep it from
    being called: where each operand has one replacement, it needs no 1:N overload.
    """
    if not trial.finished:
        return False
    history, exercised, castless = trial.history, False, _no_cast_replaces_a_value(trial)
    for call in (call for call in history.calls if not call.pattern.converter):
        attempt = call.attempt
        for operand, group in zip(attempt.operands, attempt.adaptor, strict=False):
            of_itself = _is_cast_of_itself(key_of(operand), group, history, call.known)
            evident = operand.inputs is None and (castless or of_itself)
            plain = evident or _plain(history, operand, call.known)
            if plain and any(value.inputs is not None for value in group):
                raise Violation("cast", f"on '{attempt.op}', {attempt.pattern} got a cast")
            exercised |= bool(plain)
    for visit in history.visits() if trial.case.conversion.rollback else ():
        skipped = [each for each in visit if each.call is None and not each.pattern.converter]
        if skipped and (operands := _operands_during(trial, visit)) is not None:
            _check_called(history, skipped[0], operands)
    return exercised


def _no_cast_replaces_a_value(trial: Trial) -> bool:
    """Then it does not matter that the trace cannot tell some values apart."""
    groups = [each.new for attempt in trial.outcome.trace for each in attempt.replacements]
    casts = any(value.inputs is not None for group in groups for value in group)
    return all(groups) and not casts and not may_fold(trial)


def _is_cast_of_itself(
    key: Key, group: list[TracedValue], history: History, known: Replacements
) -> bool:
    """No untraced fold can replace values with casts of those same values."""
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
    return None if op is None or touched or not given_operands(trial) else traced(op.operands)


def _check_called(history: History, skipped: Try, operands: list[TracedValue]) -> None:
    if all(len(_plain(history, operand, skipped.known)) == 1 for operand in operands):
        raise Violation("not-called", f"on '{skipped.op}', {skipped.pattern.name} was not called")
