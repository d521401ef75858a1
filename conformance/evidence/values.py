"""Follows a value through casts and replacements, in the IR and in a conversion's trace."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from rpds import HashTrieMap

from conformance.evidence.queries import closure
from refmodel import dialect
from refmodel.ir.core import Value
from refmodel.ir.traits import CAST
from refmodel.outcome import TRACED_CASTS, TracedValue


class Key(NamedTuple):
    """A value's identity, the same in a trace and in the IR."""

    id: str
    position: int
    type: str
    argument: bool

    def __str__(self) -> str:
        return f"'{self.id}'#{self.position}: {self.type}"


CUT_OFF = Key("", -1, "", argument=False)
"""Stands for whatever lies below the casts that a trace shows."""


def key_of(value: Value | TracedValue) -> Key:
    if isinstance(value, TracedValue):
        return Key(value.id, value.index, value.type, value.argument)
    op = value.defining_op
    return Key(op.id if op else value.id, value.index, value.type, op is None)


def behind_bridges(values: Sequence[Value], *, any_cast: bool = False) -> list[Value]:
    """The real values that these were cast from, in order and without repeats."""
    passed = closure(values, lambda value: _inputs(value, any_cast) or ())
    return [each for each in passed if _inputs(each, any_cast) is None]


def has_dropped_part(value: Value) -> bool:
    """Whether it comes of a cast from nothing, perhaps together with real values."""
    passed = closure([value], lambda each: _inputs(each, any_cast=True) or ())
    return any(_inputs(each, any_cast=True) == [] for each in passed)


def _inputs(value: Value, any_cast: bool) -> list[Value] | None:
    op = value.defining_op
    is_cast = op and (dialect.is_bridge(op) or (any_cast and op.name == CAST))
    return op.operands if op and is_cast else None


def behind_casts(values: Iterable[TracedValue], depth: int = 0) -> list[Key]:
    """The same, for values in a trace."""
    keys: list[Key] = []
    for value in values:
        if value.inputs is None:
            keys.append(key_of(value))
        else:
            keys += behind_casts(value.inputs, depth + 1) if depth < TRACED_CASTS else [CUT_OFF]
    return list(dict.fromkeys(keys))


def narrows(some: Sequence[object], sources: Sequence[object]) -> bool:
    """Whether `some` are the same sources, or a part of them in the same order.

    Each result of a cast of `(%a, %b)` counts as coming from both, until the cast is reconciled.
    """
    remaining = iter(sources)
    return all(each in remaining for each in some) and bool(some) == bool(sources)


Replacements: TypeAlias = "HashTrieMap[Key, Sequence[TracedValue]]"
"""Immutable, so that each pattern call can keep the replacements of its time without a copy."""


def values_passed(keys: Sequence[Key], replacements: Replacements) -> list[Key]:
    """Every value on the way from these to their last replacements."""
    if len(keys) == 1 and keys[0] not in replacements:
        return list(keys)
    return list(closure(keys, lambda key: behind_casts(replacements.get(key, ()))))


def resolve(keys: Sequence[Key], replacements: Replacements) -> list[Key]:
    """Follow replacements to the values that were not replaced."""
    return [key for key in values_passed(keys, replacements) if key not in replacements]


def direct_replacements(key: Key, replacements: Replacements) -> list[Key] | None:
    """The last replacements, unless a cast, an erasure or a repeated value lies on the way."""
    passed = values_passed([key], replacements)
    groups = [replacements[each] for each in passed if each in replacements]
    values = [value for group in groups for value in group]
    plain = all(groups) and all(value.inputs is None for value in values)
    distinct = len(set(map(key_of, values))) == len(values)
    return resolve([key], replacements) if plain and distinct else None
