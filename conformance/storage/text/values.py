"""Reads a term as a value of the type that its place calls for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import NoneType
from typing import Any, NamedTuple, TypeVar

import msgspec

from conformance.storage.files import MAX_NESTING
from conformance.storage.text.schema import DEFINED, Field, Shape, fields_of, node_kinds
from conformance.storage.text.syntax import Term, TextError, either, none_of, quoted
from refmodel.patterns.references import Data, Member, Node, Pick

D = TypeVar("D", bound=Data)

_NUMBER = re.compile(r"-?[0-9]{1,19}")
_STEP_DEPTH = 4  # In JSON, a step lies within a case, its patterns, a pattern and its steps.


class NamedStep(NamedTuple):
    number: int
    defines: str


def text_of(term: Term) -> str:
    """The text of a word, of a string with JSON's escapes, or of `1 : i32`."""
    if term.kind == "typed":
        return " : ".join(part.text for part in term.parts)
    if term.kind == "WORD":
        return term.text
    try:
        return msgspec.json.decode(term.text, type=str)
    except msgspec.DecodeError:
        escapes = r"\", \\, \n, \t or \uXXXX"
        raise term.error(f"expected a string with JSON's escapes, such as {escapes}") from None


def put(entries: dict[str, Any], key: str, value: object, term: Term) -> None:
    if key in entries:
        raise term.error(f"{quoted(key)} is given twice")
    entries[key] = value


def build(cls: type[D], values: Mapping[str, Any], term: Term) -> D:
    for name, field in fields_of(cls).items():
        if field.required and name not in values:
            raise term.error(f"expected a value for '{name}'")
    return cls(**values)


class ValueReader:
    def __init__(self) -> None:
        self.steps: dict[str, NamedStep] = {}  # The current pattern's so far, by `$name`.
        self.places: dict[str, Term] = {}  # Where each string was first written.
        self.depth = _STEP_DEPTH

    def value(self, term: Term, shape: Shape) -> Any:
        if term.kind == "WORD" and term.text == "none" and shape.allows(NoneType):
            return None
        if item := shape.item:
            with self.nested(term):  # One member needs no brackets.
                members = term.parts if term.kind == "list" else [term]
                return tuple(self.value(member, item) for member in members)
        if term.kind == "map" and (entry := shape.entry):
            with self.nested(term):
                return self.map(term, entry)
        if term.kind == "arguments" and (cls := shape.record):
            with self.nested(term):
                return build(cls, self.options(term.parts, fields_of(cls)), term)
        if shape.nodes and _is_node(term, shape):
            with self.nested(term):
                return self.node(term, shape)
        if term.kind in ("WORD", "STRING", "typed"):
            return self.scalar(term, shape)
        raise term.error(f"expected {either(shape.describe())}")

    @contextmanager
    def nested(self, term: Term) -> Iterator[None]:
        """Levels count as in JSON, so that whatever is read here can be stored and sent."""
        if self.depth >= MAX_NESTING:
            raise term.error(f"the case is nested deeper than {MAX_NESTING} levels")
        self.depth += 1
        yield
        self.depth -= 1

    def scalar(self, term: Term, shape: Shape) -> Any:
        text = text_of(term)
        value: object = text
        if term.kind == "WORD" and shape.allows(int) and _NUMBER.fullmatch(text):
            value = int(text)
        elif term.kind == "WORD" and shape.allows(bool) and text in ("true", "false"):
            value = text == "true"
        elif not shape.allows(str) and text not in shape.words:
            raise term.error(none_of(shape.describe(), text))
        self.places.setdefault(text, term)
        try:
            return msgspec.convert(value, shape.annotation)
        except msgspec.ValidationError as error:  # Out of range, for example.
            wanted = str(error).replace("`int`", "a number").replace("`str`", "a name")
            raise term.error(f"e{wanted[1:]}, but found {quoted(text)}") from None

    def map(self, term: Term, shape: Shape) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for key, *written in (entry.parts for entry in term.parts):
            value = written[0] if written else Term("WORD", key.position, "unit")  # As in MLIR.
            put(entries, text_of(key), self.value(value, shape), key)
        return entries

    def node(self, term: Term, shape: Shape) -> Node:
        if term.kind == "WORD" and term.text.startswith("$") and "." not in term.text:
            return self.step_reference(term, shape)
        kind, arguments = _as_call(term)
        if not (cls := shape.nodes.get(kind.text)):
            raise kind.error(none_of(shape.describe(), kind.text))
        return build(cls, self.options(arguments, fields_of(cls), positional=True), kind)

    def step_reference(self, term: Term, shape: Shape) -> Node:
        if not (step := self.steps.get(term.text)):
            raise term.error(f"no earlier step of this pattern defines {quoted(term.text)}")
        cls = shape.step_reference
        if not cls or DEFINED.get(cls, step.defines) != step.defines:
            found = f"{quoted(term.text)} is the {step.defines} of a step"
            raise term.error(f"expected {either(shape.describe())}, but {found}")
        return build(cls, {"step": step.number}, term)

    def options(
        self, arguments: Sequence[Term], fields: Mapping[str, Field], *, positional: bool = False
    ) -> dict[str, Any]:
        """With `positional`, the leading arguments may leave out the names of their fields."""
        values: dict[str, Any] = {}
        unnamed = iter(fields.values() if positional else ())
        for argument in arguments:
            if named := _as_keyword(argument, fields):
                key, term = named
                if not (field := fields.get(key.text)):
                    raise key.error(none_of(fields, key.text))
                unnamed = iter(())
            elif field := next(unnamed, None):
                term = argument
            else:
                raise _stray(argument, fields)
            put(values, field.name, self.value(term, field.shape), argument)
        return values


def _is_node(term: Term, shape: Shape) -> bool:
    """Where a type may stand too, `root.results` is a reference and `i32` is not."""
    if term.kind == "WORD":
        first = term.text.partition(".")[0]
        return not shape.allows(str) or first.startswith("$") or first in node_kinds()
    return term.kind in ("call", "member", "index", "negation")


def _as_call(term: Term) -> tuple[Term, Sequence[Term]]:
    """`a.f(b)` is `f(a, b)`, `a.f` is `f(a)`, and `not a` is `not(a)`.

    `a[1]` is `pick(a, 1)`, and a second index names a `member` of that group.
    """
    if term.kind == "index":
        cls = Member if term.parts[0].kind == "index" else Pick
        return Term("WORD", term.position, cls.tag()), term.parts
    if term.kind == "negation":
        operands = term.parts[0].parts if term.parts[0].kind == "arguments" else term.parts
        return Term("WORD", term.position, "not"), operands
    parts = list(term.parts or [term])
    arguments = parts.pop().parts if parts[-1].kind == "arguments" else ()
    word = parts.pop()
    before, dot, last = word.text.rpartition(".")  # A word takes in all the dots that it can.
    if dot:
        inner = word._replace(text=before)
        parts = [Term("member", term.position, "", (*parts, inner)) if parts else inner]
    return Term("WORD", word.position + len(before + dot), last), [*parts, *arguments]


def _as_keyword(argument: Term, fields: Mapping[str, Field]) -> tuple[Term, Term] | None:
    """`fold` is `fold=true`, and `no fold` is `fold=false`."""
    if argument.kind == "keyword":
        return argument.parts[0], argument.parts[1]
    if argument.kind == "switched_off":
        return argument.parts[0], Term("WORD", argument.position, "false")
    field = fields.get(argument.text)
    if field and field.shape.allows(bool):
        return argument, argument._replace(text="true")
    return None


def _stray(argument: Term, fields: Mapping[str, Field]) -> TextError:
    if argument.text in fields:
        return argument.error(f"expected '=' and a value after '{argument.text}'")
    for name, field in fields.items():
        if argument.text in field.shape.words:
            return argument.error(f"expected '{name}={argument.text}'")
    if argument.kind == "WORD":
        return argument.error(none_of(fields, argument.text))
    return argument.error(f"expected the name of a field: {either(list(fields) or ['none'])}")
