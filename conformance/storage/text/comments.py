"""Finds the directives among a file's comments, and refuses a comment that was meant as one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from conformance.storage.text import schema, syntax
from conformance.storage.text.schema import fields_of, shape_of
from conformance.storage.text.syntax import MARKER, SPLIT_MARKER, Directive, Term, TextError
from refmodel.case import FORMAT, Case, Legality
from refmodel.ir.scanner import comments
from refmodel.patterns.converter import Converter
from refmodel.patterns.language import Step

_FIRST_WORD = re.compile(r"\s*(\$?[\w-]*)")
_FORMAT = re.compile(r"\s*format\s+([0-9]{1,9})\b")
_SPOILT_MARKER = re.compile(r"//+[^\w$/]*")
BLANK = re.compile(r"(?>(?:\s++|//[^\n\r]*+)*)")


@cache
def first_words() -> list[str]:
    actions = fields_of(Legality)["action"].shape.words
    return [*syntax.KEYWORDS, *actions, *schema.sections(), *shape_of(Step).nodes]


def directive_lines(text: str) -> Iterator[Directive]:
    for start, end in comments(text):
        if text.startswith(SPLIT_MARKER, start) and _splits(text, start):
            raise TextError(start, "a file holds one case: give the next part a file of its own")
        if not text.startswith(MARKER, start):
            _refuse_if_directive(start, text[start:end])
        elif not BLANK.fullmatch(text, start + len(MARKER), end):
            yield Directive(start + len(MARKER), text[start + len(MARKER) : end])


def _splits(text: str, position: int) -> bool:
    """Above the IR, or at the end of the file, a line of dashes is only a decoration."""
    before, after = BLANK.fullmatch(text, 0, position), BLANK.fullmatch(text, position)
    return not before and (not after or MARKER in after[0])


def _refuse_if_directive(position: int, comment: str) -> None:
    """A directive whose marker is missing or mistyped must not pass for a comment."""
    marker = _SPOILT_MARKER.match(comment)
    rest = Directive(position, comment[marker.end() if marker else 0 :][:1000])
    word = first_word(rest).text
    if word.startswith("$") or word in first_words():
        term = None
        with suppress(TextError):
            term = syntax.parse(rest)
        is_marked = bool(marker and re.search(r"@\s", marker[0]))
        if is_marked or (term and not _is_prose(term)):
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


def first_word(directive: Directive) -> Term:
    found = _FIRST_WORD.match(directive.text)
    assert found
    return Term("WORD", directive.position + found.start(1), found[1])


def check_format(lines: Sequence[Directive]) -> None:
    """This comes first, as a newer format may have directives that we cannot read."""
    for line in lines:
        if (found := _FORMAT.match(line.text)) and (format := int(found[1])) != FORMAT:
            advice = "; upgrade mlir-conformance" if format > FORMAT else ""
            message = f"this case has format {format}, and only format {FORMAT} can be read"
            raise TextError(line.position + found.start(1), message + advice)
