"""The grammar of directives, and how to find them in a file."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from lark import Lark

MARKER = "//@"
SPLIT_MARKER = "// -----"
MAX_CHARACTERS = 2**18
"""How long the directives of a file may be, taken together."""

_IN_ANGLES = r"[\w ,.:?*!#-]"
_EXPONENT = r"(?:(?<=[0-9][eE])\+[0-9]+)?"
WORD = rf"[!#$@]?[\w-]+(?:\.[\w-]+)*{_EXPONENT}(?:<(?:{_IN_ANGLES}|<{_IN_ANGLES}*>)*>)?"
"""What needs no quotes: `lo.add`, `any-op`, `-3`, `$0`, `!ptr.raw`, `tuple<i32, i32>`."""

KEYWORDS = ("format", "driver", "type", "materialize", "pattern", "if")

_GRAMMAR = rf"""
?start: "format" WORD                                 -> format
      | "driver" WORD [arguments]                     -> driver
      | WORD [arguments] ":" names                    -> legality
      | "type" text "->" texts                        -> type_rule
      | "materialize" WORD [arguments]                -> materializer
      | "pattern" text "on" root [arguments] ":"?     -> pattern
      | "if" value                                    -> guard
      | WORD "=" call                                 -> named_step
      | call                                          -> step_or_settings

names: name ("," name)*
?name: text | text ".*" -> dialect
?root: text | "any" "op" -> any_op
texts: text ("," text)*
?text: WORD | STRING

?value: reference | negation | STRING | list | map | arguments
?reference: WORD | call | member | index
call: WORD arguments
member: reference "." WORD [arguments]
index: reference "[" WORD "]"
negation: "not" (reference | negation | arguments)
list: "[" _separated{{item}}? "]"
map: "{{" _separated{{entry}}? "}}"
entry: text ["=" item]
arguments: "(" _separated{{argument}}? ")"
?argument: item | WORD "=" item -> keyword | "no" WORD -> switched_off
?item: value | WORD ":" WORD -> typed
_separated{{x}}: x ("," x)* ","?

WORD: /(?!->){WORD}/
STRING: /"(?:[^"\\\n]|\\.)*"/
%ignore /\s+|\/\/[^\n]*/
"""
_TERMINALS = {"WORD": "a name", "STRING": "a string", "$END": "the end of the directive"}
_BRACKET = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"?|//.*|([(\[{])|([)\]}])')


class TextError(Exception):
    """What is wrong with a text, and at which character of it."""

    def __init__(self, position: int, message: str) -> None:
        super().__init__(message)
        self.position, self.message = position, message


class Term(NamedTuple):
    """A node of the syntax tree. Its kind is a rule of the grammar, or `WORD` or `STRING`."""

    kind: str
    position: int
    text: str = ""
    parts: tuple[Term, ...] = ()

    def error(self, message: str) -> TextError:
        return TextError(self.position, message)


class Directive(NamedTuple):
    """The text after a marker. Whatever lies between its lines in the file is blanked."""

    position: int
    text: str


def join_lines(lines: Iterable[Directive]) -> Iterator[Directive]:
    """A directive goes on in the next `//@` line as long as one of its brackets is open."""
    pieces: list[str] = []
    start = end = depth = length = 0
    for position, text in lines:
        if (length := length + len(text)) > MAX_CHARACTERS:
            raise TextError(position, f"the directives have over {MAX_CHARACTERS:,} characters")
        if pieces:
            pieces.append("\n".ljust(position - end))
        else:
            start = position
        pieces.append(text)
        end = position + len(text)
        depth += sum(bool(opens) - bool(closes) for opens, closes in _BRACKET.findall(text))
        if depth <= 0:
            yield Directive(start, "".join(pieces))
            pieces, depth = [], 0
    if pieces:
        yield Directive(start, "".join(pieces))


@cache
def _parser() -> Lark:
    from lark import Lark  # Most commands read no text case, and need not wait for it.

    return Lark(_GRAMMAR, parser="lalr", propagate_positions=True, maybe_placeholders=False)


def parse(directive: Directive) -> Term:
    from lark import Token, UnexpectedCharacters, UnexpectedToken

    try:
        tree = _parser().parse(directive.text)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        offset = len(directive.text.rstrip()) if ended else error.pos_in_stream or 0
        allowed = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
        raise TextError(
            directive.position + offset, _unexpected(directive.text[offset:], allowed)
        ) from None
    terms: dict[int, Term] = {}
    for node in tree.iter_subtrees():  # From the leaves up, so that depth needs no recursion.
        parts = tuple(
            Term(child.type, directive.position + (child.start_pos or 0), str(child))
            if isinstance(child, Token)
            else terms[id(child)]
            for child in node.children
        )
        terms[id(node)] = Term(str(node.data), directive.position + node.meta.start_pos, "", parts)
    return terms[id(tree)]


def _unexpected(rest: str, allowed: Iterable[str]) -> str:
    spelled = (
        _TERMINALS.get(name) or repr(_parser().get_terminal(name).pattern.value) for name in allowed
    )
    found = re.match(rf"{WORD}|\S", rest)
    ending = f"found {quoted(found[0])}" if found else "the directive ends"
    return f"expected {either(sorted(spelled))}, but {ending}"


def quoted(text: str) -> str:
    """A user's text within a message."""
    return f"'{text if len(text) <= 64 else text[:64] + '...'}'"


def either(options: Iterable[str]) -> str:
    *others, last = options
    return f"{', '.join(others)} or {last}" if others else last


def none_of(options: Iterable[str], found: str) -> str:
    """The message for a word that is not among the options."""
    options = list(options)
    advice = suggestion(options, found)
    return f"expected {either(options or ['nothing'])}, but found {quoted(found)}{advice}"


def suggestion(options: Iterable[str], found: str) -> str:
    close = difflib.get_close_matches(found[:64], list(options), n=1, cutoff=0.7)
    return f"; did you mean '{close[0]}'?" if close else ""
