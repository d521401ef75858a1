"""The folders of the test ops and of the cast, and the constants that they need."""

from __future__ import annotations

from collections.abc import Sequence

from refmodel.dialect import ADDERS, DIALECTS, constant_value, dialect_of, integer, integer_value
from refmodel.ir.core import Operation, Type, Value, types_of
from refmodel.ir.traits import CAST

DECLINES_CONSTANTS = "mid"
"""The dialect whose `materializeConstant` builds nothing."""


FoldResult = list[Value | str] | None
"""A value or a constant for each result; empty after a fold in place; None if it does not fold."""


def materialize_constant(dialect: str, value: str, type: Type, id: str) -> Operation | None:
    if dialect == DECLINES_CONSTANTS or dialect not in DIALECTS:
        return None
    return Operation(f"{dialect}.const", (), [type], properties={"value": value}, id=id)


def materialize(op: Operation, results: Sequence[Value | str]) -> list[Value] | None:
    """A value for each fold result, with new constants detached. None if the dialect declines."""
    home, values = dialect_of(op.name), []
    for result, old in zip(results, op.results, strict=True):
        if isinstance(result, Value):
            values.append(result)
        elif constant := materialize_constant(home, result, old.type, op.id):
            values += constant.results
        else:
            return None
    return values


def fold(op: Operation) -> FoldResult:
    """Run the op's folder, which may change the op in place. A constant has no folder."""
    folder = _FOLDERS.get(op.name)
    return folder(op) if folder else None


def has_folder(name: str) -> bool:
    return name in _FOLDERS


def _fold_add(op: Operation) -> FoldResult:
    """`%0 = add(%0, 0)` does not fold. An `unguarded_add` gives `%0` there, as real ops do."""
    results = _fold_sum(op)
    return None if results == op.results else results


def _fold_sum(op: Operation) -> FoldResult:
    left, right = op.operands
    a, b = constant_value(left), constant_value(right)
    if a is not None and b is not None:
        return [integer(integer_value(a) + integer_value(b))]
    if b is not None and integer_value(b) == 0 and left.type == op.results[0].type:
        return [left]
    if a is not None:
        op.set_operands([right, left])
        return []
    return None


def _fold_carrying_add(op: Operation) -> FoldResult:
    left, right = op.operands
    a, b = constant_value(left), constant_value(right)
    if a is not None and b is not None:
        carry, total = divmod(integer_value(a) % 2**32 + integer_value(b) % 2**32, 2**32)
        return [integer(total), integer(carry)]
    if b is not None and integer_value(b) == 0 and left.type == op.results[0].type:
        return [left, integer(0)]
    return None


def _fold_cast(op: Operation) -> FoldResult:
    """A cast that changes no type folds, and so does one that undoes the cast before it."""
    types = types_of(op.results)
    if types_of(op.operands) == types:
        return list(op.operands)
    before = op.operands[0].defining_op if op.operands else None
    if before is None or before.name != CAST or before.results != op.operands:
        return None
    return list(before.operands) if types_of(before.operands) == types else None


_FOLDERS = {CAST: _fold_cast} | {
    f"{dialect}.{kind}": folder
    for dialect in DIALECTS
    for kind, folder in zip(ADDERS, (_fold_add, _fold_sum, _fold_carrying_add), strict=True)
}
