"""From a case to the text form."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from itertools import groupby

from conformance.storage import ids
from conformance.storage.text import schema
from conformance.storage.text.schema import Field, Shape, fields_except, fields_of, shape_of
from conformance.storage.text.syntax import MARKER, WORD
from refmodel.case import Case, Legality, Target
from refmodel.dialect import DIALECTS, dialect_of, kind_of
from refmodel.ir.parser import parse
from refmodel.ir.printer import print_op
from refmodel.patterns.converter import Converter, Materializer
from refmodel.patterns.language import Guard, Not, Pattern, Step
from refmodel.patterns.references import Data, Member, Node, Pick, Place

_BARE = re.compile(rf"(?!\$){WORD}", re.ASCII)
_TYPED = re.compile(rf"-?[0-9][\w.]* : {_BARE.pattern}", re.ASCII)
_RESERVED = {"any", "failure", "false", "no", "none", "not", "nothing", "true"}


def to_text(case: Case, *, exact: bool = True) -> str:
    """The case as a `.mlir` file, which loads as the same case.

    Without `exact`, only the ids that the config names are written, and the rest may change.
    """
    module = parse(case.ir)
    ids.assign(module)
    named = set(schema.ids_in(case.config))
    ir = print_op(module, ids=ids.to_write(module, named) if exact else named)
    return "\n".join([f"{MARKER} format {case.format}", *directives(case), ir])


def directives(case: Case) -> list[str]:
    """The lines for all of a case but its format and its IR."""
    lines = [*_settings(case), *(line for each in case.patterns for line in _pattern(each))]
    return [f"{MARKER} {line}" for line in lines]


def guard_text(guard: Guard) -> str:
    return f"if {_TermWriter().value(guard, shape_of(Guard))}"


def rule_text(rule: Legality) -> str:
    return _heading(rule.action, _TermWriter().options(rule, fields_except(Legality, "action")))


def _settings(case: Case) -> Iterator[str]:
    terms = _TermWriter()
    options = terms.options(case.config, fields_of(type(case.config))) if case.config else []
    yield _heading(f"driver {case.driver}", options + terms.options(case, schema.case_options()))
    yield from _target(case.target)
    yield from _converter(case.converter)
    written = {"target": ("ops", "dialects"), "converter": ("rules", *schema.materializers())}
    for name, cls in schema.sections().items():
        rest = terms.options(getattr(case, name), fields_except(cls, *written.get(name, ())))
        if rest and name != case.driver:
            yield _heading(name, rest)


def _heading(title: str, options: list[str]) -> str:
    return f"{title} ({', '.join(options)})" if options else title


def _target(target: Target) -> Iterator[str]:
    rules = [(f"{_text(name)}.*", rule) for name, rule in target.dialects.items()]
    rules += [(_op_name(name), rule) for name, rule in target.ops.items()]
    for rule, run in groupby(rules, key=lambda entry: entry[1]):  # This keeps their order.
        yield f"{rule_text(rule)}: {', '.join(name for name, _ in run)}"


def _converter(converter: Converter) -> Iterator[str]:
    for source, types in converter.rules.items():
        results = "failure" if types is None else ", ".join(map(_text, types)) or "nothing"
        yield f"type {_text(source)} -> {results}"
    for name in schema.materializers():
        if materializer := getattr(converter, name):
            options = _TermWriter().options(materializer, fields_of(Materializer))
            yield _heading(f"materialize {name}", options)


def _pattern(pattern: Pattern) -> Iterator[str]:
    terms = _TermWriter()
    root = "any op" if pattern.root is None else _op_name(pattern.root)
    options = terms.options(pattern, schema.pattern_options())
    yield _heading(f"pattern {_text(pattern.name)} on {root}", options) + ":"
    for guard in pattern.guards:
        yield f"  {guard_text(guard)}"
    for number, step in enumerate(pattern.steps):
        name = f"${number} = " if step.defines else ""
        yield f"  {name}{terms.value(step, shape_of(Step))}"
        if step.defines:
            terms.defined[number] = step.defines


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _text(text: str) -> str:
    return text if _BARE.fullmatch(text) and text not in _RESERVED else _string(text)


def _op_name(name: str) -> str:
    """A bare name that is more likely to be a slip than an op may be refused."""
    is_odd = "." not in name or (dialect_of(name) in DIALECTS and not kind_of(name))
    return _string(name) if is_odd else _text(name)


class _TermWriter:
    def __init__(self) -> None:
        self.defined: dict[int, str] = {}  # What each step so far defines, by its number.

    def options(self, data: Data, fields: Mapping[str, Field]) -> list[str]:
        """An option for each of the fields that does not have its default value."""
        options = []
        for name, field in fields.items():
            if (value := getattr(data, name)) == field.default:
                continue
            if isinstance(value, bool):
                options.append(name if value else f"no {name}")
            else:
                options.append(f"{name}={self.value(value, field.shape)}")
        return options

    def value(self, value: object, shape: Shape) -> str:
        match value:
            case Node():
                return self.node(value, shape)
            case Data():
                return f"({', '.join(self.options(value, fields_of(type(value))))})"
            case tuple() if item := shape.item:
                members = ", ".join(self.value(member, item) for member in value)
                is_single = len(value) == 1 and value[0] is not None and not item.item
                return members if is_single else f"[{members}]"
            case dict() if entry := shape.entry:
                pairs = (f"{_text(key)} = {self.value(each, entry)}" for key, each in value.items())
                return f"{{{', '.join(pairs)}}}"
            case str() if shape.allows(int) or (shape.nodes and _looks_like_node(value)):
                return _string(value)
            case str():
                return value if _TYPED.fullmatch(value) else _text(value)
        return str(value).lower()

    def node(self, node: Node, shape: Shape) -> str:
        cls, fields = type(node), fields_of(type(node))
        if cls is shape.step_reference:
            number = getattr(node, "step")  # noqa: B009 (mypy does not know the class)
            if (defines := self.defined.get(number)) and schema.DEFINED.get(cls) in (defines, None):
                return f"${number}"
        if not fields:
            return f"{node.tag()}()" if node.tag() in shape_of(Step).nodes else node.tag()
        first = next(iter(fields.values()))
        subject = self.value(getattr(node, first.name), first.shape)
        rest = self.options(node, fields_except(cls, first.name))
        if isinstance(node, Not) and not rest:
            return f"not {subject}"
        if isinstance(node, Pick | Member) and isinstance(node, Member) == subject.endswith("]"):
            return f"{subject}[{node.index}]"
        if _is_part_of_subject(node, first):
            return f"{subject}.{node.tag()}" + (f"({', '.join(rest)})" if rest else "")
        if (
            first.shape.allows(bool)
            or subject in fields
            or getattr(node, first.name) == first.default
        ):
            return f"{node.tag()}({', '.join(self.options(node, fields))})"
        return f"{node.tag()}({', '.join([subject, *rest])})"


def _looks_like_node(text: str) -> bool:
    return text.partition(".")[0] in schema.node_kinds()


def _is_part_of_subject(node: Node, first: Field) -> bool:
    """Such a reference reads best after its op or block, as in `root.body.arguments`."""
    is_reference = not isinstance(node, Step | Guard | Place)
    return (
        is_reference
        and isinstance(getattr(node, first.name), Node)
        and first.name in ("op", "block")
    )
