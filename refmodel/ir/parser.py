"""Reads MLIR's generic syntax. It keeps its own stack, so deep nesting needs no recursion."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from refmodel.dialect import MODULE
from refmodel.ir.core import Attributes, Block, Operation, Region, Type, Value
from refmodel.ir.scanner import STRING, ParseError, Scanner, split, unquote
from refmodel.ir.symbols import Aliases, OpenRegion, ValueNames

__all__ = ["MAX_DEPTH", "ParseError", "parse"]

MAX_DEPTH = 2000
"""How deep regions may nest."""

_NAME = r"[\w$.-]+"
_RESULT = re.compile(rf"(%{_NAME})(?:\s*:\s*([1-9]\d{{0,8}}))?\s*(,?)\s*")
_OP_NAME = re.compile(rf"({STRING})\s*")
_OPERAND = re.compile(rf"%{_NAME}(?:#\d{{1,9}})?")
_OPERANDS = re.compile(rf"\(\s*((?:{_OPERAND.pattern}(?:\s*,\s*{_OPERAND.pattern})*)?)\s*\)\s*")
_LABEL = re.compile(rf"(\^{_NAME})\s*")
_ARGUMENT = re.compile(rf"(%{_NAME})\s*:\s*")
_TYPE_NAME = re.compile(r"(!?[A-Za-z_][\w$.]*)\s*")
_ID = re.compile(rf"loc\(({STRING})\)\s*")
_LOCATION = re.compile(r"loc\s*(?=\()")
_ENTRY = re.compile(rf"(?:([A-Za-z_][\w$.]*)|({STRING}))\s*(?:=\s*(\S.*))?", re.DOTALL)
_ALIAS = re.compile(rf"([#!]{_NAME})\s*=\s*")
_RESOURCES = re.compile(r"(\{-#.*?#-\})\s*", re.DOTALL)


def parse(text: str) -> Operation:
    """The text's `builtin.module`, or a new one around its ops. Raises `ParseError`.

    A location of the form `loc("id")` gives an op or argument its id. Any other is dropped.
    """
    return _Parser(text).file()


@dataclass(slots=True)
class _Head:
    """What comes before an op's regions. The op is built after them, as its types come last."""

    results: list[tuple[str, int]]
    offset: int
    name: str
    operands: re.Match[str]
    successors: list[Block]
    properties: Attributes
    regions: list[Region] = field(default_factory=list)


class _Parser:
    def __init__(self, text: str) -> None:
        self.scanner = Scanner(text)
        self.values = ValueNames(self.scanner)
        self.aliases = Aliases(self.scanner)
        self.open_regions = [OpenRegion(self.scanner)]
        self.open_ops: list[_Head] = []
        self.resources = ""

    def file(self) -> Operation:
        while (first := self.scanner.peek()) or self.open_ops:
            if first in ("%", '"'):
                self.start_op()
            elif not self.open_ops:
                self.definition()
            elif first == "^":
                self.start_block()
            elif self.scanner.accept("}"):
                self.close_region()
            else:
                raise self.not_an_op()
        body = self.open_regions[0].current_block()
        self.open_regions[0].close(self.values)
        self.values.finish()
        module = _as_module(body)
        module.resources = self.resources
        return module

    def definition(self) -> None:
        if alias := self.scanner.match(_ALIAS):
            self.aliases.definitions[alias[1]] = self.aliases.expand(self.scanner.rest_of_line())
        elif resources := self.scanner.match(_RESOURCES):
            self.resources += resources[1]
        else:
            raise self.not_an_op()

    def not_an_op(self) -> ParseError:
        if self.scanner.peek().isalpha():
            return self.scanner.error(
                "custom assembly is not supported: "
                "convert it with `mlir-opt --mlir-print-op-generic`"
            )
        ended = "" if self.scanner.peek() else ", but the text ends"
        return self.scanner.error(f"expected an operation name in quotes{ended}")

    def start_op(self) -> None:
        scanner = self.scanner
        results = self.result_names() if scanner.peek() == "%" else []
        offset = scanner.position
        if not (name := scanner.match(_OP_NAME)) or name[1] == '""':
            raise self.not_an_op()
        if not (operands := scanner.match(_OPERANDS)):
            raise scanner.error("expected a list of operands in parentheses")
        successors = self.successors() if scanner.accept("[") else []
        properties = self.properties() if scanner.peek() == "<" else {}
        head = _Head(results, offset, unquote(name[1]), operands, successors, properties)
        if scanner.accept("("):
            self.open_ops.append(head)
            self.open_region()
        else:
            self.finish_op(head)

    def result_names(self) -> list[tuple[str, int]]:
        names = []
        while result := self.scanner.match(_RESULT):
            names.append((result[1], int(result[2] or 1)))
            if not result[3]:
                self.scanner.expect("=", "after the names of the results")
                return names
        raise self.scanner.error("expected the name of a result")

    def successors(self) -> list[Block]:
        blocks = []
        while label := self.scanner.match(_LABEL):
            blocks.append(self.open_regions[-1].block(label[1], label.start()))
            if not self.scanner.accept(","):
                self.scanner.expect("]", "after the successors")
                return blocks
        raise self.scanner.error("expected the name of a block")

    def open_region(self) -> None:
        if len(self.open_regions) > MAX_DEPTH:
            raise self.scanner.error(f"regions nest more than {MAX_DEPTH:,} deep")
        self.scanner.expect("{", "to begin a region")
        self.open_regions.append(OpenRegion(self.scanner))

    def close_region(self) -> None:
        self.open_ops[-1].regions.append(self.open_regions.pop().close(self.values))
        if self.scanner.accept(","):
            self.open_region()
        else:
            self.scanner.expect(")", "after the regions")
            self.finish_op(self.open_ops.pop())

    def start_block(self) -> None:
        scanner = self.scanner
        if not (label := scanner.match(_LABEL)):
            raise scanner.error("expected the name of a block")
        block = self.open_regions[-1].start_block(label[1], label.start())
        more = scanner.accept("(") and not scanner.accept(")")
        while more:
            if not (name := scanner.match(_ARGUMENT)):
                raise scanner.error("expected a block argument, as in '%name: type'")
            self.define(name[1], [block.add_argument(self.type(), self.id())], name.start())
            if not (more := scanner.accept(",")):
                scanner.expect(")", "after the block's arguments")
        scanner.expect(":", "after the name of a block")

    def finish_op(self, head: _Head) -> None:
        scanner = self.scanner
        attributes = self.dictionary() if scanner.peek() == "{" else {}
        scanner.expect(":", "and the operation's type")
        operands = self.operands(head.operands)
        scanner.expect("->", "and the types of the results")
        op = Operation(
            head.name,
            operands,
            self.type_list() if scanner.peek() == "(" else [self.type()],
            attributes=attributes,
            properties=head.properties,
            successors=head.successors,
            id=self.id(),
        )
        op.offset, op.regions = head.offset, head.regions
        for region in op.regions:
            region.parent = op
        self.open_regions[-1].current_block().insert(op)
        if head.results:
            self.name_results(op, head.results)

    def operands(self, listed: re.Match[str]) -> list[Value]:
        position, types = self.scanner.position, self.type_list()
        names = list(_OPERAND.finditer(self.scanner.text, *listed.span(1)))
        if len(names) != len(types):
            message = f"expected {len(names)} operand types, but had {len(types)}"
            raise self.scanner.error(message, position)
        use = self.values.use
        return [use(name[0], type, name.start()) for name, type in zip(names, types, strict=True)]

    def name_results(self, op: Operation, names: list[tuple[str, int]]) -> None:
        start = 0
        for name, count in names:
            self.define(name, op.results[start : start + count], op.offset)
            start += count
        if start != len(op.results):
            message = f"operation defines {len(op.results)} results, but {start} are named"
            raise self.scanner.error(message, op.offset)

    def define(self, name: str, values: list[Value], position: int) -> None:
        self.values.define(name, values, position)
        self.open_regions[-1].value_names.append(name)

    def type_list(self) -> tuple[Type, ...]:
        position = self.scanner.position
        if self.scanner.peek() != "(" or "" in (types := split(self.group())):
            raise self.scanner.error("expected a list of types in parentheses", position)
        return types

    def type(self) -> Type:
        """A function type's result is a list, or else no function type, so one level is enough."""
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
        """An unregistered op's properties may be any attribute. That is kept under no name."""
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

    def id(self) -> str:
        if found := self.scanner.match(_ID):
            return unquote(found[1])
        if self.scanner.match(_LOCATION):
            self.scanner.group()
        return ""

    def group(self) -> str:
        return self.aliases.expand(self.scanner.group())


def _as_module(body: Block) -> Operation:
    if (only := body.first) is not None and only is body.last and only.name == MODULE:
        only.detach()
        return only
    module = Operation(MODULE, regions=1)
    body.detach()
    module.regions[0].insert(body)
    return module
