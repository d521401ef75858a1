"""The type converter of a case: its rules, and the materializers that build its casts."""

# ruff: noqa: RUF012 (msgspec gives each instance its own copy of an empty default)

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from refmodel.dialect import SOURCE_MATERIALIZATION, TARGET_MATERIALIZATION
from refmodel.ir.core import Operation, Type, Value, types_of
from refmodel.patterns.references import Data

Converted = tuple[Type, ...] | None
"""The types that one type becomes. None if it fails to convert."""


class Materializer(Data, frozen=True):
    """Builds a `lo.source` or `lo.target` op at the location it is given.

    It declines when asked for one of the types in `declines`, and then `otherwise` is asked. Its op
    has the unit attribute `mark`, and a `lo.target` the original type as its attribute `original`.
    """

    declines: tuple[str, ...] = ()
    mark: str | None = None
    otherwise: Materializer | None = None

    def first_willing(self, types: Sequence[Type]) -> Materializer | None:
        if not any(type in self.declines for type in types):
            return self
        return self.otherwise and self.otherwise.first_willing(types)

    def build(
        self, kind: Literal["source", "target"], cast: Operation, original: Type
    ) -> Operation:
        """A detached op with the operands, the types and the location of the cast."""
        op = Operation(SOURCE_MATERIALIZATION, cast.operands, types_of(cast.results), id=cast.id)
        if self.mark:
            op.attributes[self.mark] = "unit"
        if kind == "target":
            op.name, op.attributes["original"] = TARGET_MATERIALIZATION, original
        return op


class TypeRule(Data, frozen=True):
    """One `addConversion` callback for `type`. If it `declines`, the next rule is asked.

    With `only`, it is context-aware: it sees the value, and declines all but block arguments, or
    all but results of ops. It is not asked about a type that comes without a value.
    """

    type: str
    to: tuple[str, ...] = ()
    result: Literal["succeeds", "fails", "declines"] = "succeeds"
    only: Literal["arguments", "results"] | None = None

    @property
    def converted(self) -> Converted:
        return self.to if self.result == "succeeds" else None

    def decides(self, type: Type, is_argument: bool | None) -> bool:
        wanted = {None: is_argument, "arguments": True, "results": False}[self.only]
        return type == self.type and self.result != "declines" and is_argument is wanted


class Converter(Data, frozen=True):
    """The rules in `first` are asked in order, and then the table `rules`.

    In the table a null rule fails, and a type without a rule converts to itself.
    """

    rules: dict[str, tuple[str, ...] | None] = {}
    source: Materializer | None = None
    target: Materializer | None = None
    first: tuple[TypeRule, ...] = ()

    def convert(self, type: Type, is_argument: bool | None = None) -> Converted:
        """`is_argument` is what a rule can see of the value, or None if there is only a type."""
        for rule in self.first:
            if rule.decides(type, is_argument):
                return rule.converted
        return self.rules.get(type, (type,))

    def convert_value(self, value: Value) -> Converted:
        return self.convert(value.type, value.defining_op is None)

    def conversions(self, type: Type) -> list[Converted]:
        """What the type may become, whatever value has it."""
        return list(dict.fromkeys(self.convert(type, each) for each in (None, True, False)))

    def all_conversions(self) -> list[tuple[Type, Converted]]:
        if not self.first:
            return list(self.rules.items())
        listed = dict.fromkeys([*self.rules, *(rule.type for rule in self.first)])
        return [(type, each) for type in listed for each in self.conversions(type)]

    def is_legal(self, type: Type) -> bool:
        return self.conversions(type) == [(type,)]

    def gives_legal_types(self) -> bool:
        return all(self.is_legal(new) for _, types in self.all_conversions() for new in types or ())

    def can_fail(self) -> bool:
        return any(types is None for _, types in self.all_conversions())

    def sees_values(self) -> bool:
        return any(rule.only for rule in self.first)
