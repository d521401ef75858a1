"""What the classes of a case allow in each place, for reading and for writing."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from refmodel.case import Case
from refmodel.patterns.converter import Converter, Materializer
from refmodel.patterns.language import Pattern
from refmodel.patterns.references import Created, CreatedBlock, Data, Node, Produced

DEFINED = {Created: "op", CreatedBlock: "block", Produced: "values"}
"""What a step must define for these references to name it."""


@dataclass(frozen=True)
class Shape:
    """A field's type, taken apart into the alternatives that it allows."""

    annotation: Any
    alternatives: tuple[Any, ...]

    def allows(self, kind: type) -> bool:
        return kind in self.alternatives

    @property
    def words(self) -> list[str]:
        """The strings that its `Literal`s list."""
        return [word for each in self._generic(Literal) for word in get_args(each)]

    @property
    def nodes(self) -> dict[str, type[Node]]:
        """References, guards and steps, by their kinds."""
        return {each.tag(): each for each in self._classes() if issubclass(each, Node)}

    @property
    def record(self) -> type[Data] | None:
        """A class without a kind, such as a config."""
        return next((each for each in self._classes() if not issubclass(each, Node)), None)

    @property
    def step_reference(self) -> type[Node] | None:
        """The class that `$name` stands for here: the one whose only field is `step`."""
        found = [each for each in self.nodes.values() if each.__struct_fields__ == ("step",)]
        return found[0] if len(found) == 1 else None

    @property
    def item(self) -> Shape | None:
        """The shape of a list's members, if this shape allows a list."""
        return next((shape_of(get_args(each)[0]) for each in self._generic(tuple)), None)

    @property
    def entry(self) -> Shape | None:
        """The shape of a map's values, if this shape allows a map."""
        return next((shape_of(get_args(each)[1]) for each in self._generic(dict)), None)

    def _generic(self, origin: object) -> list[Any]:
        return [each for each in self.alternatives if get_origin(each) is origin]

    def _classes(self) -> list[type[Data]]:
        classes = (each for each in self.alternatives if isinstance(each, type))
        return [each for each in classes if issubclass(each, Data)]

    def describe(self) -> list[str]:
        """The shape's alternatives, as a message lists them."""
        plain = {str: "a name or a string", int: "a number", bool: "true, false"}
        options = [*self.words, *self.nodes]
        options += [text for kind, text in plain.items() if self.allows(kind)]
        options += ["the $name of a step"] * bool(self.step_reference)
        options += ["options in parentheses"] * bool(self.record)
        options += ["a list in brackets"] * bool(self.item)
        options += ["a map in braces"] * bool(self.entry)
        return options + ["none"] * self.allows(NoneType)


@dataclass(frozen=True)
class Field:
    name: str
    shape: Shape
    required: bool
    default: object


@cache
def shape_of(annotation: Any) -> Shape:
    return Shape(annotation, tuple(_alternatives(annotation)))


def _alternatives(annotation: Any) -> Iterator[Any]:
    if get_origin(annotation) is Annotated:
        yield from _alternatives(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        for member in get_args(annotation):
            yield from _alternatives(member)
    else:
        yield annotation


@cache
def fields_of(cls: type[Data]) -> dict[str, Field]:
    fields = {}
    for each in msgspec.structs.fields(cls):
        default = each.default_factory() if callable(each.default_factory) else each.default
        fields[each.name] = Field(each.name, shape_of(each.type), each.required, default)
    return fields


def fields_except(cls: type[Data], *names: str) -> dict[str, Field]:
    return {name: field for name, field in fields_of(cls).items() if name not in names}


@cache
def node_kinds() -> frozenset[str]:
    """The kind of every reference, guard and step."""
    return frozenset(each.tag() for each in Node.__subclasses__())


def sections() -> dict[str, type[Data]]:
    """The parts of a case that have options of their own: configs, target and converter."""
    return {name: cls for name, field in fields_of(Case).items() if (cls := field.shape.record)}


def case_options() -> dict[str, Field]:
    """The fields of a case that are written among its driver's options, such as `listener`."""
    return fields_except(Case, "format", "driver", "ir", "patterns", *sections())


def pattern_options() -> dict[str, Field]:
    """The fields of a pattern that are written in parentheses, such as `benefit`."""
    return fields_except(Pattern, "name", "root", "guards", "steps")


def materializers() -> list[str]:
    fields = fields_of(Converter).items()
    return [name for name, field in fields if field.shape.record is Materializer]


def ids_in(config: object, is_id: bool = False) -> list[str]:
    """The ids by which a config names ops: the strings in its fields `op` and `ops`."""
    if isinstance(config, Data):
        fields = msgspec.structs.asdict(config).items()
        return [id for name, value in fields for id in ids_in(value, name in ("op", "ops"))]
    if isinstance(config, tuple):
        return [id for member in config for id in ids_in(member, is_id)]
    return [config] if is_id and isinstance(config, str) else []
