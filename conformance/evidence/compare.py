"""When two outcomes count as the same."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from conformance.evidence import observations
from conformance.evidence.contrast import contrast
from conformance.evidence.trial import Trial
from conformance.evidence.values import behind_bridges, has_dropped_part, narrows
from refmodel.dialect import is_bridge
from refmodel.ir.core import Block, Operation, Value, types_of
from refmodel.ir.equivalence import canonical
from refmodel.outcome import is_assertion

Form = Callable[[Operation], object]
VERIFIER_FAULTS = {"isolation", "dominance", "structure", None}
"""These count as one class: where the IR has several faults, a verifier may report any."""


def difference(a: Trial, b: Trial) -> str | None:
    """The symptom of the first difference: in status, failure class, IR, or order of patterns."""
    if found := _result_difference(a, b):
        return found
    traced = all("trace" in trial.implementation.capabilities for trial in (a, b))
    return "pattern-order" if traced and a.finished and _order(a) != _order(b) else None


def any_difference(a: Trial, b: Trial) -> str | None:
    """The symptom of the first difference in anything that both implementations report."""
    first, second = a.outcome, b.outcome
    asserts = is_assertion(first.signature) or is_assertion(second.signature)
    if asserts and first.status == second.status and first.signature != second.signature:
        return "crash"
    reported = a.capabilities & b.capabilities
    return difference(a, b) or observations.difference(a.case, first, second, reported)


def require_same_result(a: Trial, b: Trial, how: str, form: Form = canonical) -> None:
    """`how` says in what way the run `b` differs from `a`, as in "without rollback"."""
    if found := _result_difference(a, b, form):
        raise contrast(found, a, b, ("the driver", f"{how} it"))


def _result_difference(a: Trial, b: Trial, form: Form = canonical) -> str | None:
    first, second = a.outcome, b.outcome
    if first.status != second.status:
        return "status"
    if first.failure != second.failure and not {first.failure, second.failure} <= VERIFIER_FAULTS:
        return "failure-class"
    same_text = (first.ir or "").rstrip() == (second.ir or "").rstrip()
    if not same_text and a.ir_is_specified and b.ir_is_specified:
        forms = [trial.after and form(trial.after) for trial in (a, b)]
        if forms[0] != forms[1]:
            return "ir"
    for name in ("legalizable", "unlegalized"):
        sets = [getattr(outcome, name) for outcome in (first, second)]
        if None not in sets and set(sets[0]) != set(sets[1]):
            return name
    return None


def _order(trial: Trial) -> list[tuple[str, str]]:
    return [(each.pattern, each.op) for each in trial.outcome.trace if each.pattern is not None]


@dataclass
class _Sources:
    numbers: list[int | None]
    value: Value

    def __eq__(self, other: object) -> bool:
        assert isinstance(other, _Sources)
        if bool(self.numbers) != bool(other.numbers):  # One may be narrowed to its dropped part.
            return has_dropped_part(self.value) and has_dropped_part(other.value)
        return narrows(self.numbers, other.numbers) or narrows(other.numbers, self.numbers)


def without_casts(top: Operation) -> list[object]:
    """A form of the IR that is blind to the number, place and length of chains of casts."""
    ops = [op for op in top.walk() if not is_bridge(op)]
    numbers: dict[Value | Block | None, int] = {}
    for op in ops:
        blocks = [block for region in op.regions for block in region.blocks]
        arguments = [argument for block in blocks for argument in block.arguments]
        parts: list[Value | Block] = [*op.results, *blocks, *arguments]
        for part in parts:
            numbers[part] = len(numbers)

    def sources(value: Value) -> _Sources:
        # Reconciliation looks through anyone's casts.
        behind = behind_bridges([value], any_cast=True)
        return _Sources([numbers.get(each) for each in behind], value)

    return [
        (
            (op.name, op.attributes, op.properties, numbers.get(op.block)),
            [(operand.type, sources(operand)) for operand in op.operands],
            (types_of(op.results), [numbers.get(block) for block in op.successors]),
            [[types_of(block.arguments) for block in region.blocks] for region in op.regions],
        )
        for op in ops
    ]
