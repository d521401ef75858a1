"""Reads the parts of an op that stay text: its types, attributes and properties."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from refmodel.ir.core import Attributes, Type
from refmodel.ir.scanner import STRING, ParseError, Scanner, split, unquote
from refmodel.ir.symbols import Aliases

_TYPE_NAME = re.compile(r"(!?[A-Za-z_][A-Za-z0-9_$.]*)\s*")
_ENTRY = re.compile(rf"(?:([A-Za-z_][A-Za-z0-9_$.]*)|({STRING}))\s*(?:=\s*(\S.*))?", re.DOTALL)
_SHORT_TAIL = re.compile(r'((?>(?:[^\n"l]{1,200}+|l(?!oc\()){1,8}))\s*+(?=loc\(|[%"^}])')
"""A guess at an op's tail: a short line without strings, up to a location or the next op."""


class Tail(NamedTuple):
    """The part of an op's text that follows its regions."""

    attributes: Attributes
    operand_types: tuple[Type, ...]
    result_types: tuple[Type, ...]


class PartParser:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.aliases = Aliases(scanner)

    def tail(self) -> Tail:
        """Many ops have the same tail, so a tail's text is parsed once and then cached."""
        guess = _SHORT_TAIL.match(self.scanner.text, self.scanner.position)
        if guess and not self.aliases.definitions and (tail := _whole_tail(guess[1])):
            self.scanner.position = guess.end()
            return tail
        return self.read_tail()

    def read_tail(self) -> Tail:
        scanner = self.scanner
        attributes = self.dictionary() if scanner.peek() == "{" else {}
        scanner.expect(":", "and the operation's type")
        operand_types = self.type_list()
        scanner.expect("->", "and the types of the results")
        result_types = self.type_list() if scanner.peek() == "(" else (self.named_type(),)
        return Tail(attributes, operand_types, result_types)

    def type_list(self) -> tuple[Type, ...]:
        position = self.scanner.position
        if self.scanner.peek() != "(" or "" in (types := split(self.group())):
            raise self.scanner.error("expected a list of types in parentheses", position)
        return types

    def type(self) -> Type:
        """This needs no recursion: a function type within another is always in parentheses."""
        if self.scanner.peek() != "(":
            return self.named_type()
        inputs = self.group()
        self.scanner.expect("->", "in a function type")
        results = f"({self.group()})" if self.scanner.peek() == "(" else self.named_type()
        return f"({inputs}) -> {results}"

    def named_type(self) -> Type:
        if not (name := self.scanner.match(_TYPE_NAME)):
            raise self.scanner.error("expected a type")
        if self.scanner.peek() == "<":
            return f"{name[1]}<{self.group()}>"
        return self.aliases.expand(name[1])

    def properties(self) -> Attributes:
        """An unregistered op may have any attribute as its properties. That gets the name ''."""
        position = self.scanner.position
        text = self.group().strip()
        return self.entries(text[1:-1], position) if text.startswith("{") else {"": text}

    def dictionary(self) -> Attributes:
        position = self.scanner.position
        return self.entries(self.group(), position)

    def entries(self, text: str, position: int) -> Attributes:
        entries: Attributes = {}
        for item in split(text):
            if not (entry := _ENTRY.fullmatch(item)):
                raise self.scanner.error("expected 'name' or 'name = value' entries", position)
            name = entry[1] or unquote(entry[2])
            if name in entries:
                raise self.scanner.error(f"duplicate key '{name}' in a dictionary", position)
            entries[name] = entry[3] or "unit"
        return entries

    def group(self) -> str:
        return self.aliases.expand(self.scanner.group())


@lru_cache(maxsize=4096)
def _whole_tail(text: str) -> Tail | None:
    """Parse a text that is exactly one tail. Any other text gives None."""
    scanner = Scanner(text)
    try:
        tail = PartParser(scanner).read_tail()
    except ParseError:
        return None
    return None if scanner.peek() else tail
