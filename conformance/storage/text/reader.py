"""From the text form to a case."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from conformance.errors import InputError
from conformance.storage import files, ids
from conformance.storage.source import Part, Source
from conformance.storage.spelling import SpellingError, respell, respelled_rules, spelled
from conformance.storage.text import schema, syntax
from conformance.storage.text.comments import (
    BLANK,
    check_format,
    directive_lines,
    first_word,
    first_words,
)
from conformance.storage.text.schema import fields_except, fields_of, shape_of
from conformance.storage.text.syntax import (
    MARKER,
    Directive,
    Term,
    TextError,
    none_of,
    quoted,
    suggestion,
)
from conformance.storage.text.values import NamedStep, ValueReader, build, put, text_of
from refmodel.case import FORMAT, Case, Legality
from refmodel.dialect import DIALECTS, dialect_of
from refmodel.ir.core import Operation, Value, id_of
from refmodel.ir.parser import ParseError, parse_with_names
from refmodel.ir.printer import print_op
from refmodel.ir.traits import TRAITS
from refmodel.ir.verifier import verify
from refmodel.patterns.converter import Materializer
from refmodel.patterns.language import Guard, Pattern, Step


def from_text(text: str, path: Path) -> Case:
    return read_source(text, path).case


def read_source(text: str, path: Path) -> Source:
    """Raises `InputError`, with a place in `path`."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        return _Reader().source(text)
    except TextError as error:
        place = files.locate(path, text[: error.position])
        raise InputError(f"{place}: error: {error.message}") from None
    except ParseError as error:
        raise InputError(f"{path}:{error.line}:{error.column}: error: {error.message}") from None


def with_options(case: Case, settings: Iterable[str]) -> Case:
    """The case with other options of its driver's config, each written as in `rollback=false`."""
    for setting in settings:
        fields = fields_of(type(case.config)) if case.config else {}
        try:
            parts = syntax.parse(Directive(0, f"driver {case.driver} ({setting})")).parts
            options = ValueReader().options(_arguments(parts), fields)
        except TextError as error:
            raise InputError(f"cannot set {quoted(setting)}: {error.message}") from None
        if case.config:
            case = replace(case, **{case.driver: replace(case.config, **options)})
    return case


def _arguments(parts: Sequence[Term]) -> Sequence[Term]:
    return next((part.parts for part in parts if part.kind == "arguments"), ())


def _type(term: Term) -> str:
    try:
        return spelled(text_of(term), "type")
    except SpellingError as error:
        raise term.error(f"{error}{suggestion(['failure', 'nothing'], term.text)}") from None


class _Reader:
    """Has a method for each kind of directive in the grammar, which adds to the case."""

    def __init__(self) -> None:
        self.values = ValueReader()
        self.fields: dict[str, Any] = {}
        self.sections: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        self.places: dict[str, Term] = {}  # Where each section's options were last given.
        self.patterns: dict[str, dict[str, Any]] = {}
        self.current: dict[str, Any] | None = None  # The pattern that takes guards and steps.
        self.positions: dict[Part, int] = {}
        self.bare_roots: list[Term] = []

    def source(self, text: str) -> Source:
        case = self.rules(text)
        module, names = self.ir(text)
        self.check_roots(case, module)
        source = Source(replace(case, ir=print_op(module, ids=True)))
        for op in module.walk():
            source.kinds[op.id] = op.name
            if op.offset >= 0:
                self.positions["op", op.id] = op.offset
        for value, (name, position) in names.items():
            source.values[id_of(value), value.index] = name
            if value.defining_op is None:
                source.kinds[value.id], self.positions["op", value.id] = name, position
        ends = [found.start() for found in re.finditer("\n", text)]
        source.lines = {part: bisect_left(ends, at) + 1 for part, at in self.positions.items()}
        return source

    def rules(self, text: str) -> Case:
        """All of the case but its IR."""
        lines = list(directive_lines(text))
        check_format(lines)
        terms = [self.directive(each) for each in syntax.join_lines(lines)]
        if "driver" not in self.fields:
            for term in terms:
                if term.kind != "format":
                    example = f"{MARKER} driver conversion"
                    raise term.error(f"expected the file to name its driver, as in '{example}'")
            self.fields["driver"] = "verify"
        for name, options in self.sections.items():
            try:
                self.fields[name] = schema.sections()[name](**options)
            except ValueError as error:
                raise self.places[name].error(str(error)) from None
        for fields in self.patterns.values():
            fields.update(guards=tuple(fields["guards"]), steps=tuple(fields["steps"]))
        patterns = tuple(Pattern(**fields) for fields in self.patterns.values())
        try:
            return respelled_rules(Case(ir="", patterns=patterns, **self.fields))
        except SpellingError as error:
            term = self.values.places[error.text]
            advice = r'. A string is written "\"text\""' * (term.kind == "STRING")
            raise term.error(f"{error}{advice * ('attribute' in str(error))}") from None

    def ir(self, text: str) -> tuple[Operation, dict[Value, tuple[str, int]]]:
        if BLANK.fullmatch(text):
            raise TextError(len(text.rstrip()), "expected IR in generic form, but the file ends")
        (module, names), driver = parse_with_names(text), self.fields["driver"]
        for position, message in respell(module, text):
            raise TextError(position, message)
        for fault in verify(module) if driver != "verify" else ():
            message = f"{fault.message} (the {driver} driver needs valid IR)"
            raise TextError(max(fault.op.offset, 0), message)
        ids.assign(module)
        present = {op.id for op in module.walk()}
        for id in schema.ids_in(self.fields.get(driver)):
            if id not in present:
                advice = f'end one with loc("{id}")'
                raise self.values.places[id].error(f"no op has the id {quoted(id)}: {advice}")
        return module, names

    def check_roots(self, case: Case, module: Operation) -> None:
        """The test dialects are closed, so a kind that nothing else mentions is a slip."""
        steps = (step for pattern in case.patterns for step in pattern.steps)
        names = {*TRAITS, *(op.name for op in module.walk())}
        names.update(getattr(step, "name", "") for step in steps)
        for root in self.bare_roots:
            if root.text not in names and dialect_of(root.text) in DIALECTS:
                hint = suggestion(sorted(names), root.text) or ". Put it in quotes if it is meant"
                raise root.error(f"no op {quoted(root.text)} exists, or is ever created{hint}")

    def directive(self, directive: Directive) -> Term:
        word = first_word(directive)
        if not word.text.startswith("$") and word.text not in first_words():
            raise word.error(none_of(first_words(), word.text or directive.text.strip()))
        term = syntax.parse(directive)
        if term.kind not in ("guard", "named_step", "step_or_settings"):
            self.current = None
        getattr(self, term.kind)(*term.parts)
        return term

    def format(self, number: Term) -> None:
        put(self.fields, "format", self.values.value(number, shape_of(int)), number)
        if self.fields["format"] != FORMAT:
            raise number.error(none_of([str(FORMAT)], number.text))

    def driver(self, name: Term, *rest: Term) -> None:
        put(self.fields, "driver", self.values.value(name, fields_of(Case)["driver"].shape), name)
        config = fields_of(cls) if (cls := schema.sections().get(name.text)) else {}
        options = self.values.options(_arguments(rest), schema.case_options() | config)
        for key, value in options.items():
            put(self.sections[name.text] if key in config else self.fields, key, value, name)

    def settings(self, name: Term, arguments: Term) -> None:
        self.current, self.places[name.text] = None, name
        fields = fields_of(schema.sections()[name.text])
        for key, value in self.values.options(arguments.parts, fields).items():
            put(self.sections[name.text], key, value, name)

    def legality(self, action: Term, *rest: Term) -> None:
        options = self.values.options(_arguments(rest), fields_except(Legality, "action"))
        options["action"] = self.values.value(action, fields_of(Legality)["action"].shape)
        rule = build(Legality, options, action)
        for name in rest[-1].parts:
            table, word = ("dialects", name.parts[0]) if name.kind == "dialect" else ("ops", name)
            if table == "ops" and word.kind == "WORD" and "." not in word.text:
                dialect = quoted(f"{word.text}.*")
                raise word.error(f"expected an op such as 'lo.add', or a dialect: {dialect}")
            put(self.sections["target"].setdefault(table, {}), text_of(word), rule, word)
            self.positions["rule", text_of(word)] = word.position

    def type_rule(self, source: Term, results: Term) -> None:
        special: dict[object, tuple[str, ...] | None] = {("failure",): None, ("nothing",): ()}
        written = tuple(part.text for part in results.parts)
        types = special[written] if written in special else tuple(map(_type, results.parts))
        put(self.sections["converter"].setdefault("rules", {}), _type(source), types, source)

    def materializer(self, name: Term, *rest: Term) -> None:
        if name.text not in schema.materializers():
            raise name.error(none_of(schema.materializers(), name.text))
        options = self.values.options(_arguments(rest), fields_of(Materializer))
        put(self.sections["converter"], name.text, build(Materializer, options, name), name)

    def pattern(self, name: Term, root: Term, *rest: Term) -> None:
        self.current = self.values.options(_arguments(rest), schema.pattern_options()) | {
            "name": self.values.value(name, fields_of(Pattern)["name"].shape),
            "root": None if root.kind == "any_op" else text_of(root),
            "guards": [],
            "steps": [],
        }
        if root.kind == "WORD" and "." not in root.text:
            raise root.error(none_of(["an op such as 'hi.add'", "any op"], root.text))
        if text_of(name) in self.patterns:
            raise name.error(f"two patterns are named {text_of(name)}")
        self.patterns[text_of(name)] = self.current
        self.positions["pattern", text_of(name)] = name.position
        self.bare_roots += [root] * (root.kind == "WORD")
        self.values.steps = {}

    def within_pattern(self, term: Term) -> dict[str, Any]:
        if self.current is None:
            raise term.error("expected 'pattern NAME on OP:' before guards and steps")
        return self.current

    def guard(self, term: Term) -> None:
        pattern = self.within_pattern(term)
        if pattern["steps"]:
            raise term.error("expected a step: a pattern's guards come before its steps")
        pattern["guards"].append(self.values.value(term, shape_of(Guard)))

    def step_or_settings(self, call: Term) -> None:
        if call.parts[0].text in schema.sections():
            self.settings(*call.parts)
        else:
            self.step(call)

    def step(self, call: Term) -> list[Step]:
        pattern = self.within_pattern(call)
        steps: list[Step] = pattern["steps"]
        self.positions["step", pattern["name"], len(steps)] = call.position
        steps.append(self.values.value(call, shape_of(Step)))
        return steps

    def named_step(self, name: Term, call: Term) -> None:
        if not re.fullmatch(r"\$[\w-]+", name.text):
            raise name.error(none_of(["a name such as '$new'"], name.text))
        steps = self.step(call)
        if not (defines := steps[-1].defines):
            raise name.error(f"'{steps[-1].tag()}' defines nothing that could be named")
        put(self.values.steps, name.text, NamedStep(len(steps) - 1, defines), name)
