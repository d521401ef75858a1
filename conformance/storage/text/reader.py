"""From the text form to a case."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from conformance.errors import InputError
from conformance.storage import files, ids
from conformance.storage.text import schema, syntax
from conformance.storage.text.schema import fields_except, fields_of, shape_of
from conformance.storage.text.syntax import MARKER, Directive, Term, TextError, none_of, quoted
from conformance.storage.text.values import NamedStep, ValueReader, build, put, text_of
from refmodel.case import FORMAT, Case, Converter, Legality, Materializer
from refmodel.ir.parser import ParseError, parse
from refmodel.ir.printer import print_op
from refmodel.ir.scanner import comments
from refmodel.ir.verifier import verify
from refmodel.patterns.language import Guard, Pattern, Step

_FIRST_WORD = re.compile(r"\s*(\$?[\w-]*)")
_FORMAT = re.compile(r"\s*format\s+([0-9]{1,9})\b")
_SPOILT_MARKER = re.compile(r"//+[^\w$/]*")
_BLANK = re.compile(r"(?:\s++|//[^\n\r]*+)*+")


def from_text(text: str, path: Path) -> Case:
    """Raises `InputError`, with a place in `path`."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        return _Reader().case(text)
    except TextError as error:
        place = files.locate(path, text[: error.position])
        raise InputError(f"{place}: error: {error.message}") from None
    except ParseError as error:
        raise InputError(f"{path}:{error.line}:{error.column}: error: {error.message}") from None


@cache
def _first_words() -> list[str]:
    actions = fields_of(Legality)["action"].shape.words
    return [*syntax.KEYWORDS, *actions, *schema.sections(), *shape_of(Step).nodes]


def _directive_lines(text: str) -> Iterator[Directive]:
    for start, end in comments(text):
        if not text.startswith(MARKER, start):
            _refuse_if_directive(start, text[start:end])
        elif not _BLANK.fullmatch(text, start + len(MARKER), end):
            yield Directive(start + len(MARKER), text[start + len(MARKER) : end])


def _refuse_if_directive(position: int, comment: str) -> None:
    """A directive whose marker is missing or mistyped must not pass for a comment."""
    marker = _SPOILT_MARKER.match(comment)
    rest = Directive(position, comment[marker.end() if marker else 0 :][:1000])
    word = _first_word(rest).text
    if word.startswith("$") or word in _first_words():
        term = None
        with suppress(TextError):
            term = syntax.parse(rest)
        if term and not _is_prose(term):
            advice = f"begin it with '{MARKER}', or with '// {MARKER}' to switch it off"
            raise TextError(position, f"this comment reads as a directive: {advice}")


def _is_prose(term: Term) -> bool:
    """Comments such as "if possible" and "driver bug" fit the grammar by chance."""
    first = term.parts[0]
    if term.kind == "legality":
        return not any("." in name.text or name.kind == "dialect" for name in term.parts[-1].parts)
    meaningful = {
        "format": first.text.isdigit(),
        "driver": first.text in fields_of(Case)["driver"].shape.words,
        "materializer": first.text in fields_of(Converter),
        "guard": first.kind != "WORD",
    }
    return not meaningful.get(term.kind, True)


def _first_word(directive: Directive) -> Term:
    found = _FIRST_WORD.match(directive.text)
    assert found
    return Term("WORD", directive.position + found.start(1), found[1])


def _check_format(lines: Sequence[Directive]) -> None:
    """This comes first, as a newer format may have directives that we cannot read."""
    for line in lines:
        if (found := _FORMAT.match(line.text)) and (format := int(found[1])) != FORMAT:
            advice = "; upgrade mlir-conformance" if format > FORMAT else ""
            message = f"this case has format {format}, and only format {FORMAT} can be read"
            raise TextError(line.position + found.start(1), message + advice)


def _arguments(parts: Sequence[Term]) -> Sequence[Term]:
    return next((part.parts for part in parts if part.kind == "arguments"), ())


class _Reader:
    """It has a method for each kind of directive in the grammar, which adds to the case."""

    def __init__(self) -> None:
        self.values = ValueReader()
        self.fields: dict[str, Any] = {}
        self.sections: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        self.places: dict[str, Term] = {}  # Where each section's options were last given.
        self.patterns: dict[str, dict[str, Any]] = {}
        self.current: dict[str, Any] | None = None  # The pattern that takes guards and steps.

    def case(self, text: str) -> Case:
        lines = list(_directive_lines(text))
        _check_format(lines)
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
        return Case(ir=self.ir(text), patterns=patterns, **self.fields)

    def ir(self, text: str) -> str:
        if _BLANK.fullmatch(text):
            raise TextError(len(text.rstrip()), "expected IR in generic form, but the file ends")
        module, driver = parse(text), self.fields["driver"]
        for fault in verify(module) if driver != "verify" else ():
            message = f"{fault.message} (the {driver} driver needs valid IR)"
            raise TextError(max(fault.op.offset, 0), message)
        ids.assign(module)
        present = {op.id for op in module.walk()}
        for id in schema.ids_in(self.fields.get(driver)):
            if id not in present:
                advice = f'end one with loc("{id}")'
                raise self.values.places[id].error(f"no op has the id {quoted(id)}: {advice}")
        return print_op(module, ids=True)

    def directive(self, directive: Directive) -> Term:
        word = _first_word(directive)
        if not word.text.startswith("$") and word.text not in _first_words():
            raise word.error(none_of(_first_words(), word.text or directive.text.strip()))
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

    def type_rule(self, source: Term, results: Term) -> None:
        special: dict[object, tuple[str, ...] | None] = {("failure",): None, ("nothing",): ()}
        written = tuple(part.text for part in results.parts)
        types = special.get(written, tuple(map(text_of, results.parts)))
        put(self.sections["converter"].setdefault("rules", {}), text_of(source), types, source)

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
        steps: list[Step] = self.within_pattern(call)["steps"]
        steps.append(self.values.value(call, shape_of(Step)))
        return steps

    def named_step(self, name: Term, call: Term) -> None:
        if not re.fullmatch(r"\$[\w-]+", name.text):
            raise name.error(none_of(["a name such as '$new'"], name.text))
        steps = self.step(call)
        if not (defines := steps[-1].defines):
            raise name.error(f"'{steps[-1].tag()}' defines nothing that could be named")
        put(self.values.steps, name.text, NamedStep(len(steps) - 1, defines), name)
