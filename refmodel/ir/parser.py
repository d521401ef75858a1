"""Reads MLIR's generic syntax. It keeps its own stack, so deep nesting needs no recursion."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from refmodel.ir.core import Attributes, Block, Operation, Region, Type, Value
from refmodel.ir.parts import PartParser
from refmodel.ir.scanner import STRING, ParseError, Scanner, unquote
from refmodel.ir.symbols import OpenRegion, ValueNames
from refmodel.ir.traits import MODULE

__all__ = ["MAX_DEPTH", "ParseError", "parse", "parse_with_names"]

MAX_DEPTH = 2000
"""How deep regions may nest."""

_NAME = r"(?:[0-9]++|[A-Za-z_$.-][A-Za-z0-9_$.-]*+)"
_RESULT = re.compile(rf"(%{_NAME})(?:\s*:\s*([1-9][0-9]{{0,8}}))?")
_RESULTS = re.compile(rf"(?P<results>{_RESULT.pattern}(?>(?:\s*,\s*{_RESULT.pattern})*))\s*=\s*")
_OP_NAME = re.compile(rf'(?!"")(?P<name>{STRING})\s*')
_OPERAND = re.compile(rf"(%{_NAME})(?:\s*#([0-9]{{1,9}}))?")
_OPERANDS = rf"\(\s*(?P<operands>(?:{_OPERAND.pattern}(?>(?:\s*,\s*{_OPERAND.pattern})*))?)\s*\)\s*"
_OP_START = re.compile(f"(?:{_RESULTS.pattern})?{_OP_NAME.pattern}{_OPERANDS}")
_LABEL = re.compile(rf"(\^{_NAME})\s*")
_ARGUMENT = re.compile(rf"(%{_NAME})\s*:\s*")
_ID = re.compile(rf"loc\(({STRING})\)\s*")
_LOCATION = re.compile(r"loc\s*(?=\()")
_ALIAS = re.compile(rf"([#!]{_NAME})\s*=\s*")
_RESOURCES = re.compile(r"(\{-#.*?#-\})\s*", re.DOTALL)


def parse(text: str) -> Operation:
    """The text's `builtin.module`, or a new one around its ops. Raises `ParseError`.

    A location of the form `loc("id")` gives an op or argument its id. Any other is dropped.
    """
    return _Parser(text).file()


def parse_with_names(text: str) -> tuple[Operation, dict[Value, tuple[str, int]]]:
    """Also gives the name of each named value, and the position of its definition."""
    parser = _Parser(text)
    module, names = parser.file(), {}
    for name, values, position in parser.definitions:
        for index, value in enumerate(values):
            names[value] = (f"{name}#{index}" if len(values) > 1 else name), position
    return module, names


@dataclass(slots=True)
class _Head:
    """What comes before an op's regions. The op is built after them, as its types come last."""

    start: re.Match[str]  # Its results, name and operands.
    successors: list[Block]
    properties: Attributes
    regions: list[Region]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """All that a parser builds stays alive, so each search for garbage would be in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _Parser:
    def __init__(self, text: str) -> None:
        self.scanner = Scanner(text)
        self.values = ValueNames(self.scanner)
        self.parts = PartParser(self.scanner)
        self.open_regions = [OpenRegion(self.scanner)]
        self.open_ops: list[_Head] = []
        self.resources = ""
        self.definitions: list[tuple[str, list[Value], int]] = []

    @_collector_paused()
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
            self.parts.aliases.define(alias[1], self.scanner.rest_of_line())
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
        if not (start := scanner.match(_OP_START)):
            raise self.bad_start()
        head = _Head(start, [], {}, [])
        if scanner.peek() in "[<(":
            if scanner.accept("["):
                head.successors += self.successors()
            if scanner.peek() == "<":
                head.properties = self.parts.properties()
            if scanner.accept("("):
                self.open_ops.append(head)
                self.open_region()
                return
        self.finish_op(head)

    def bad_start(self) -> ParseError:
        if self.scanner.peek() == "%" and not self.scanner.match(_RESULTS):
            return self.scanner.error("expected the names of results, then '='")
        if not self.scanner.match(_OP_NAME):
            return self.not_an_op()
        return self.scanner.error("expected a list of operands in parentheses")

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
            argument = block.add_argument(self.parts.type(), self.id())
            self.define(name[1], [argument], name.start())
            if not (more := scanner.accept(",")):
                scanner.expect(")", "after the block's arguments")
        scanner.expect(":", "after the name of a block")

    def finish_op(self, head: _Head) -> None:
        attributes, operand_types, result_types = self.parts.tail()
        op = Operation(
            unquote(head.start["name"]),
            self.operands(head.start, operand_types),
            result_types,
            attributes=dict(attributes),
            properties=head.properties,
            successors=head.successors,
            id=self.id(),
        )
        op.offset, op.regions = head.start.start("name"), head.regions
        for region in op.regions:
            region.parent = op
        self.open_regions[-1].current_block().insert(op)
        if results := head.start["results"]:
            self.name_results(op, results)

    def operands(self, start: re.Match[str], types: tuple[Type, ...]) -> list[Value]:
        names = list(_OPERAND.finditer(self.scanner.text, *start.span("operands")))
        if len(names) != len(types):
            message = f"expected {len(names)} operand types, but had {len(types)}"
            raise self.scanner.error(message, start.start("name"))
        return list(map(self.values.use, names, types))

    def name_results(self, op: Operation, names: str) -> None:
        named = 0
        for name, count in _RESULT.findall(names):
            first, named = named, named + int(count or 1)
            self.define(name, op.results[first:named], op.offset)
        if named != len(op.results):
            message = f"operation defines {len(op.results)} results, but {named} are named"
            raise self.scanner.error(message, op.offset)

    def define(self, name: str, values: list[Value], position: int) -> None:
        self.values.define(name, values, position)
        self.definitions.append((name, values, position))
        self.open_regions[-1].value_names.append(name)

    def id(self) -> str:
        if found := self.scanner.match(_ID):
            return unquote(found[1])
        if self.scanner.match(_LOCATION):
            self.scanner.group()
        return ""


def _as_module(body: Block) -> Operation:
    if (only := body.first) is not None and only is body.last and only.name == MODULE:
        only.detach()
        return only
    module = Operation(MODULE, regions=1)
    body.detach()
    module.regions[0].insert(body)
    return module
