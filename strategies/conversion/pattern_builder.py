"""Collects the guards and steps of one pattern, for ops that look like an example from the IR.

Every pattern must be safe in any visiting order. So it reads only its root, the root's regions and
the adaptor, and has a guard for whatever it assumes of them.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from refmodel import dialect
from refmodel.ir.core import Operation, Value, types_of
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.converter import Converter
from strategies.choices import Stream
from strategies.conversion.features import Features

DONE = "ok"
"""The attribute that patterns leave on an op that they update in place."""
CYCLIC = "cyclic"
"""The attribute of an input op that is part of a use-def cycle, so cannot forward an operand."""
BOUND = "bound"
"""The attribute of an op that had the uses of a block argument replaced, which works only once."""

RESULTS, OPERANDS, ADAPTOR = ref.Results(), ref.Operands(), ref.Adaptor()


def exists(values: ref.Values) -> lang.Guard:
    return lang.Overlap(values, values)


def lacks(attribute: str) -> lang.Guard:
    return lang.Not(lang.HasAttribute(attribute))


def width(values: list[Value]) -> int:
    return sum(dialect.WIDTHS[value.type] for value in values)


@dataclass
class PatternBuilder:
    example: Operation
    lowered: str  # The name that the root is to get.
    draw: Stream
    features: Features
    rules: Converter
    converter: bool
    keep_meaning: bool
    general: bool  # Whether it must match every op of the example's name.
    guards: list[lang.Guard] = field(default_factory=list)
    steps: list[lang.Step] = field(default_factory=list)
    bounded: bool = False

    @property
    def kind(self) -> str | None:
        return dialect.kind_of(self.example.name)

    @property
    def is_plain(self) -> bool:
        """Whether the root has no regions, and is no terminator."""
        return not self.example.regions and self.example.next is not None

    @property
    def has_fixed_arity(self) -> bool:
        return self.kind in ("const", "br", "cond_br", *dialect.ADDERS)

    def guard(self, *guards: lang.Guard) -> None:
        self.guards += (guard for guard in guards if guard not in self.guards)

    def guard_types(self, values: ref.Values, like: list[Value]) -> None:
        self.guard(lang.SameTypes((ref.TypesOf(values),), tuple(types_of(like))))

    def add(self, step: lang.Step) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def create(self, step: lang.Create | lang.Clone) -> ref.Created:
        return ref.Created(self.add(step))

    def operands(self) -> ref.Values:
        """Mostly the adaptor's values; the originals where their number or types must stay."""
        if self.draw.chance(10) or self.has_fixed_arity:
            return OPERANDS
        if self._may_remap() and self.draw["remap"].chance(60):
            return ref.Produced(self.add(lang.GetRemapped((OPERANDS,))))
        return ADAPTOR

    def _may_remap(self) -> bool:
        """`getRemappedValues` asserts that each value has become exactly one."""
        sizes = {len(types) for _, types in self.rules.all_conversions() if types is not None}
        is_one = sizes <= {1} if self.converter else "one-to-n" not in self.features
        return is_one and "remapping" in self.features

    def result_types(self) -> ref.Types:
        """Converted, if the pattern has the converter and the op can take the new types."""
        if not self.converter or not self.rules.all_conversions():
            return ref.TypesOf(RESULTS)
        if self.has_fixed_arity and self.example.results:
            if len(self.rules.convert_value(self.example.results[0]) or ()) != 1:
                return ref.TypesOf(RESULTS)
            self.guard_types(RESULTS, self.example.results)
        return self.converted(RESULTS)

    def converted(self, values: ref.Values) -> ref.Types:
        types = ref.Converted(values)
        if self.rules.can_fail():
            self.guard(lang.SameTypes((types,), (types,)))
        return types

    def replace_root(self, values: ref.Values, types: ref.Types) -> None:
        if "one-to-n" in self.features and isinstance(types, ref.Converted):
            self.add(lang.ReplaceWithMultiple((ref.Regroup(values, types),)))
        else:
            self.add(lang.Replace((values,)))

    def lower_root(
        self, operands: ref.Values, types: ref.Types, at: ref.Place = ref.BEFORE_ROOT
    ) -> ref.Created:
        regions = len(self.example.regions)
        return self.create(
            lang.Create(self.lowered, (operands,), (types,), ref.ROOT, regions=regions, at=at)
        )

    def copy(
        self, values: ref.Values, types: ref.Types | None = None, at: ref.Place = ref.BEFORE_ROOT
    ) -> ref.Created:
        return self.create(
            lang.Create("lo.copy", (values,), (types or ref.TypesOf(values),), at=at)
        )

    def mark_done(self, operands: ref.Values | None = None) -> None:
        """Update the root in place. It must not match again, unless the pattern is bounded."""
        if not self.bounded:
            self.guard(lacks(DONE))
        new = None if operands is None else (operands,)
        self.add(lang.Modify(attributes={DONE: "unit"}, operands=new))
