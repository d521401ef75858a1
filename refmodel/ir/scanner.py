"""The lexical side of MLIR's generic syntax.

Types and attributes are never interpreted. Their extent is found by balancing brackets.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

# A group is made atomic with `(?>...)`, as Python before 3.11.5 gets a possessive group wrong.
STRING = r'"(?>(?:[^"\\\n]++|\\.)*)"'

_DIALECT_BODY = r"[#!][\w$.-]++<"
_NEXT_COMMENT = re.compile(
    rf'(?>(?:[^"/#!]++|{STRING}?|/(?!/)|(?!{_DIALECT_BODY})[#!])*)'
    rf"(?:(//[^\n\r]*+)|{_DIALECT_BODY})"
)
_SPACE = re.compile(r"\s*")
_PUNCTUATION = re.compile(rf'{STRING}|->|<=|[<>()\[\]{{}},"\n]')
_FLAT_GROUP = re.compile(r'(?:\(([^()"]*)\)|\{([^{}"]*)\}|<(\{[^{}"]*\})>)\s*')
_ESCAPE = re.compile(rb'\\([0-9A-Fa-f]{2}|[nt"\\])')
_NEEDS_ESCAPE = re.compile(r"[^ !#-\[\]-~]")
_CLOSER = {"(": ")", "[": "]", "{": "}", "<": ">"}


class ParseError(ValueError):
    """Text that is not IR in generic form. Lines and columns count from 1."""

    def __init__(self, line: int, column: int, message: str) -> None:
        super().__init__(line, column, message)
        self.line, self.column, self.message = line, column, message

    def __str__(self) -> str:
        return f"{self.line}:{self.column}: {self.message}"


class Scanner:
    """A position in a text. It always rests on a token, never on white space or a comment."""

    def __init__(self, text: str) -> None:
        self.text = _without_comments(text) if "//" in text else text
        self.move_to(int(text.startswith("\ufeff")))

    def move_to(self, position: int) -> None:
        space = _SPACE.match(self.text, position)
        self.position = space.end() if space else position

    def error(self, message: str, position: int | None = None) -> ParseError:
        before = self.text[: self.position if position is None else position]
        return ParseError(before.count("\n") + 1, len(before) - before.rfind("\n"), message)

    def peek(self) -> str:
        return self.text[self.position : self.position + 1]

    def accept(self, token: str) -> bool:
        if found := self.text.startswith(token, self.position):
            self.move_to(self.position + len(token))
        return found

    def expect(self, token: str, purpose: str) -> None:
        if not self.accept(token):
            raise self.error(f"expected '{token}' {purpose}")

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Consume a pattern, which must end in `\\s*`."""
        if found := pattern.match(self.text, self.position):
            self.position = found.end()
        return found

    def group(self) -> str:
        """Consume the bracket here and its partner, and return what is between them."""
        flat = _FLAT_GROUP.match(self.text, self.position)
        if flat and _is_balanced(flat[0].rstrip()):
            self.position = flat.end()
            return flat[1] or flat[2] or flat[3] or ""
        start = self.position
        for token, depth in self._balanced():
            if depth == 0:
                self.move_to(token.end())
                return self.text[start + 1 : token.start()]
        raise self.error(f"this '{self.peek()}' is never closed")

    def rest_of_line(self) -> str:
        """Consume up to the first line break outside brackets."""
        breaks = (t for t, depth in self._balanced() if (t[0], depth) == ("\n", 0))
        start, end = self.position, next((token.start() for token in breaks), len(self.text))
        self.move_to(end)
        return self.text[start:end].strip()

    def _balanced(self) -> Iterator[tuple[re.Match[str], int]]:
        for token, depth in _nesting(self.text, self.position):
            if depth < 0:
                raise self.error(f"unbalanced '{token[0]}'", token.start())
            yield token, depth


def comments(text: str) -> Iterator[tuple[int, int]]:
    """Where each comment starts and ends.

    The body of a dialect's type or attribute has none: `#foo.url<http://x>` is all one attribute.
    """
    position = 0
    while found := _NEXT_COMMENT.match(text, position):
        position = found.end()
        if found[1]:
            yield found.span(1)
        else:
            ends = (token.end() for token, depth in _nesting(text, position - 1) if depth <= 0)
            position = next(ends, len(text))


def _without_comments(text: str) -> str:
    """Spaces take their place, so that every position stays as it is."""
    pieces: list[str] = []
    position = 0
    for start, end in comments(text):
        pieces += text[position:start], " " * (end - start)
        position = end
    return "".join([*pieces, text[position:]])


def _nesting(text: str, start: int) -> Iterator[tuple[re.Match[str], int]]:
    """Each piece of punctuation, with the number of open brackets after it, or -1 if stray."""
    closers: list[str] = []
    for token in _PUNCTUATION.finditer(text, start):
        mark = token[0]
        if mark in _CLOSER:
            closers.append(_CLOSER[mark])
        elif closers and mark == closers[-1]:
            closers.pop()
        elif mark in (")", "]", "}", '"'):  # A stray `>` is a comparison, as in an affine set.
            yield token, -1
        yield token, len(closers)


@lru_cache(maxsize=4096)
def _is_balanced(text: str) -> bool:
    depths = [depth for _, depth in _nesting(text, 0)]
    return min(depths) == depths[-1] == 0


@lru_cache(maxsize=4096)
def split(text: str) -> tuple[str, ...]:
    """The items of a list, cut at the commas outside brackets and strings."""
    if not text.strip():
        return ()
    cuts = [token.start() for token, depth in _nesting(text, 0) if (token[0], depth) == (",", 0)]
    bounds = zip([-1, *cuts], [*cuts, len(text)], strict=True)
    return tuple(text[start + 1 : end].strip() for start, end in bounds)


def unquote(literal: str) -> str:
    def byte(escape: re.Match[bytes]) -> bytes:
        code = escape[1]
        return (
            bytes([int(code, 16)]) if len(code) == 2 else {b"n": b"\n", b"t": b"\t"}.get(code, code)
        )

    if "\\" not in literal:
        return literal[1:-1]
    return _ESCAPE.sub(byte, literal[1:-1].encode()).decode(errors="replace")


def quote(text: str) -> str:
    def escape(character: re.Match[str]) -> str:
        if character[0] == "\\":
            return "\\\\"
        return "".join(f"\\{byte:02X}" for byte in character[0].encode())

    return f'"{_NEEDS_ESCAPE.sub(escape, text)}"'


def same_types(first: str, second: str) -> bool:
    """Whether two spellings differ in white space at most."""
    return first == second or "".join(first.split()) == "".join(second.split())
