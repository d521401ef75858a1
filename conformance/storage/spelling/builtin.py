"""Reads a type or an attribute, and spells it as MLIR prints it.

What only MLIR can normalize, such as an affine map or a dialect's attribute, stays as written.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Literal, NamedTuple

from conformance.storage.spelling import numbers
from refmodel.dialect.builtin import function_type
from refmodel.ir.printer import print_dictionary, print_name
from refmodel.ir.scanner import STRING, ParseError, Scanner, unquote

Sort = Literal["type", "attribute"]

MAX_LENGTH = 2_000
"""A longer text stays as written. It is data, such as a tensor of weights."""

_WORD = re.compile(r"([A-Za-z_][\w$.]*)\s*", re.ASCII)
_NUMBER = re.compile(r"(-?(?:0x[0-9A-Fa-f]+|[0-9]+(?:\.[0-9]*(?:[eE][-+]?[0-9]+)?)?))\s*")
_STRING = re.compile(rf"({STRING})\s*")
_OF_DIALECT = re.compile(r"[!#][\w$.-]+", re.ASCII)
_DIMENSION = re.compile(r"(?:([0-9]+)|([?*])|\[\s*([0-9]+)\s*\])\s*x\s*")
_ESCAPE = re.compile(rb'\\([0-9A-Fa-f]{2})|\\([nt"\\])|([^ !#-\[\]-~])')
_PLAIN_TYPE = re.compile(r"index|none|bf16|tf32|f(16|32|64|80|128)|f[468]E\dM\d\w*")
_LEFT_TO_MLIR = (
    *("affine_map", "affine_set", "dense", "dense_resource", "distinct", "loc", "sparse"),
    "strided",
)


class SpellingError(ValueError):
    """The text is not what MLIR takes for a type or an attribute."""

    def __init__(self, text: str, message: str) -> None:
        super().__init__(message)
        self.text = text


class Spelling(NamedTuple):
    text: str
    is_exact: bool  # Whether no part of it was left as written.


@lru_cache(maxsize=4096)
def spelling(text: str, sort: Sort) -> Spelling:
    """Raises `SpellingError`."""
    if len(text) > MAX_LENGTH:
        return Spelling(text, is_exact=False)
    reader = _Reader(text)
    try:
        spelled = reader.type() if sort == "type" else reader.attribute()
        if reader.scanner.peek():
            raise reader.expected("nothing more")
    except RecursionError:
        return Spelling(text, is_exact=False)
    except ValueError as error:
        why = error.message if isinstance(error, ParseError) else error
        raise SpellingError(text, f"'{text[:64]}' is no {sort}: {why}") from None
    return Spelling(spelled, reader.is_exact)


class _Reader:
    def __init__(self, text: str) -> None:
        self.scanner = Scanner(text)
        self.is_exact = True

    def expected(self, what: str) -> ValueError:
        rest = self.scanner.text[self.scanner.position :]
        return ValueError(f"expected {what}" + f" at '{rest[:20]}'" * bool(self.scanner.position))

    def expect(self, token: str) -> None:
        if not self.scanner.accept(token):
            raise self.expected(f"'{token}'")

    def listed(self, item: Callable[[], str], closer: str) -> list[str]:
        items: list[str] = []
        while not self.scanner.accept(closer):
            if items and not self.scanner.accept(","):
                raise self.expected(f"',' or '{closer}'")
            items.append(item())
        return items

    def type(self) -> str:
        scanner = self.scanner
        if scanner.peek() == "!":
            return self.of_dialect()
        if scanner.accept("("):
            inputs = self.listed(self.type, ")")
            self.expect("->")
            results = self.listed(self.type, ")") if scanner.accept("(") else [self.type()]
            return function_type(inputs, results)
        start = scanner.position
        name = word[1] if (word := scanner.match(_WORD)) else ""
        if found := numbers.INTEGER_TYPE.fullmatch(name):
            return f"{found[1]}i{int(found[2])}"
        if _PLAIN_TYPE.fullmatch(name):
            return name
        if name in ("tuple", "complex", "vector", "tensor", "memref"):
            self.expect("<")
            return f"{name}<{', '.join(self.parameters(name))}>"
        scanner.move_to(start)
        raise self.expected("a builtin type such as i32, or a dialect's such as !my.type")

    def parameters(self, name: str) -> list[str]:
        if name == "tuple":
            return self.listed(self.type, ">")
        shape = ""
        while name != "complex" and (size := self.scanner.match(_DIMENSION)):
            shape += f"{size[2] or (int(size[1]) if size[1] else [int(size[3])])}x"
        parameters = [shape + self.type()]
        while name in ("tensor", "memref") and self.scanner.accept(","):
            parameters.append(self.attribute(elide_type=name == "memref"))
        self.expect(">")
        is_default_space = name == "memref" and parameters[-1].partition(" ")[0] == "0"
        return parameters[:-1] if is_default_space else parameters

    def of_dialect(self) -> str:
        scanner = self.scanner
        if not (name := scanner.match(_OF_DIALECT)):
            raise self.expected("the name of a dialect")
        scanner.move_to(scanner.position)
        self.is_exact = False
        if scanner.peek() == "<":
            return f"{name[0]}<{scanner.group()}>"
        if "." not in name[0]:
            raise ValueError(f"the alias {name[0]} is not defined")
        return name[0]

    def attribute(self, elide_type: bool = False) -> str:
        """Within a list, MLIR leaves out the types `i64` and `f64`."""
        scanner = self.scanner
        if number := scanner.match(_NUMBER):
            type = self.type() if scanner.accept(":") else "f64" if "." in number[1] else "i64"
            text = self.number(number[1], type)
            is_implied = type == "i1" or (elide_type and type in ("i64", "f64") and "x" not in text)
            return text if is_implied else f"{text} : {type}"
        if string := scanner.match(_STRING):
            return self.with_type(_escaped(string[1]))
        if scanner.peek() == "#":
            return self.with_type(self.of_dialect())
        if scanner.accept("["):
            return f"[{', '.join(self.listed(lambda: self.attribute(elide_type=True), ']'))}]"
        if scanner.accept("{"):
            return self.dictionary()
        if scanner.accept("@"):
            name = f"@{self.name()}"
            return f"{name}::{self.attribute()}" if scanner.accept("::") else name
        return self.keyword_attribute()

    def keyword_attribute(self) -> str:
        scanner, start = self.scanner, self.scanner.position
        name = word[1] if (word := scanner.match(_WORD)) else ""
        if name in ("unit", "true", "false"):
            return name
        if name == "array":
            return self.dense_array()
        if name in _LEFT_TO_MLIR:
            self.is_exact = False
            while scanner.peek() in ("<", "(", "["):
                scanner.group()
            return self.with_type(scanner.text[start : scanner.position].rstrip())
        scanner.move_to(start)
        try:
            return self.type()
        except ValueError:
            if scanner.position > start:
                raise
            raise self.expected("a number, a string in quotes, a type or the like") from None

    def with_type(self, text: str) -> str:
        type = self.type() if self.scanner.accept(":") else "none"
        return text if type == "none" else f"{text} : {type}"

    def number(self, literal: str, type: str) -> str:
        if type in numbers.FLOATS:
            return numbers.floating(literal, type)
        if type == "index" or numbers.INTEGER_TYPE.fullmatch(type):
            return numbers.integer(literal, type)
        if not type.startswith(("f", "tf")):
            raise ValueError(f"a number cannot have the type {type}")
        self.is_exact = False
        return literal

    def dense_array(self) -> str:
        self.expect("<")
        type = self.type()
        self.scanner.accept(":")

        def element() -> str:
            if number := self.scanner.match(_NUMBER):
                return self.number(number[1], type)
            if type == "i1" and (word := self.scanner.match(_WORD)):
                return word[1]
            raise self.expected("a number")

        elements = self.listed(element, ">")
        return f"array<{type}: {', '.join(elements)}>" if elements else f"array<{type}>"

    def dictionary(self) -> str:
        entries: dict[str, str] = {}

        def entry() -> str:
            name = self.key()
            entries[name] = self.attribute() if self.scanner.accept("=") else "unit"
            return name

        if len(self.listed(entry, "}")) > len(entries):
            raise ValueError("a key is given twice")
        return print_dictionary(entries)

    def name(self) -> str:
        return print_name(self.key())

    def key(self) -> str:
        if word := self.scanner.match(_WORD):
            return word[1]
        if string := self.scanner.match(_STRING):
            return unquote(string[1])
        raise self.expected("a name")


def _escaped(literal: str) -> str:
    """A string is bytes, which need not be UTF-8. MLIR writes all but plain ASCII in hex."""

    def escape(found: re.Match[bytes]) -> bytes:
        named = {b"n": b"\n", b"t": b"\t"}.get(found[2], found[2])
        byte = bytes.fromhex(found[1].decode()) if found[1] else named or found[3]
        if byte == b"\\":
            return b"\\\\"
        return b"\\%02X" % byte[0] if _ESCAPE.fullmatch(byte) else byte

    return f'"{_ESCAPE.sub(escape, literal[1:-1].encode(errors="replace")).decode()}"'
