"""Writes MLIR's generic syntax, with the names and layout that `mlir-opt` gives it."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from itertools import count

from refmodel.ir.core import Attributes, Block, Operation, Value
from refmodel.ir.scanner import quote

DEEPEST_INDENT = 50
"""Deeper levels are indented no further, or the text would grow with the square of the depth."""

_BARE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$.]*")


def print_op(op: Operation, *, ids: bool | Container[str] = False) -> str:
    """With `ids`, each op and block argument has its id as its location; or only those listed."""
    return print_with(Printer(op, ids), op)


def print_with(printer: Printer, op: Operation) -> str:
    lines: list[str] = []
    pending: list[Iterator[str | Operation]] = [iter([op])]
    while pending:
        part = next(pending[-1], None)
        indent = "  " * min(len(pending) - 1, DEEPEST_INDENT)
        if part is None:
            pending.pop()
        elif isinstance(part, str):
            lines.append(part)
        elif part.regions:
            pending.append(printer.op_with_regions(part, indent))
        else:
            lines.append(f"{indent}{printer.head(part)}{printer.tail(part)}")
    return "\n".join([*lines, op.resources] if op.resources else lines) + "\n"


Operation.printer = print_op


class Printer:
    def __init__(self, top: Operation, ids: bool | Container[str]) -> None:
        self.ids = ids
        self.values: dict[Value, str] = {}
        self.labels: dict[Block, int] = {}
        self.numbers, self.argument_numbers = count(), count()
        self.name_results(top)
        regions = list(top.regions)
        while regions:
            for label, block in enumerate(regions.pop().blocks):
                self.name_block(block, label)
                for op in block.ops():
                    self.name_results(op)
                    regions += op.regions

    def name_block(self, block: Block, label: int) -> None:
        self.labels[block] = label
        prefix, numbers = ("%", self.numbers) if label else ("%arg", self.argument_numbers)
        for argument in block.arguments:
            self.values[argument] = f"{prefix}{next(numbers)}"

    def name_results(self, op: Operation) -> None:
        if len(op.results) == 1:
            self.values[op.results[0]] = f"%{next(self.numbers)}"
        elif op.results:
            number = next(self.numbers)
            self.values.update((result, f"%{number}#{result.index}") for result in op.results)

    def op_with_regions(self, op: Operation, indent: str) -> Iterator[str | Operation]:
        for index, region in enumerate(op.regions):
            yield f"{indent}}}, {{" if index else f"{indent}{self.head(op)} ({{"
            for block in region.blocks:
                if self.labels[block] or block.arguments or block.uses or block.first is None:
                    yield indent + self.block_header(block)
                yield from block.ops()
        yield f"{indent}}}){self.tail(op)}"

    def head(self, op: Operation) -> str:
        names = [self.values.get(operand, "<<UNKNOWN SSA VALUE>>") for operand in op.operands]
        text = f"{quote(op.name)}({', '.join(names)})"
        if op.results:
            group, several, _ = self.values[op.results[0]].partition("#")
            text = f"{group}:{len(op.results)} = {text}" if several else f"{group} = {text}"
        if op.successors:
            text += f"[{', '.join(map(self.label, op.successors))}]"
        if op.properties:
            text += f" <{op.properties.get('') or print_dictionary(op.properties)}>"
        return text

    def tail(self, op: Operation) -> str:
        attributes = f" {print_dictionary(op.attributes)}" if op.attributes else ""
        inputs = ", ".join([operand.type for operand in op.operands])
        results = ", ".join([result.type for result in op.results])
        if len(op.results) != 1 or results.startswith("("):
            results = f"({results})"
        return f"{attributes} : ({inputs}) -> {results}{self.location(op.id)}"

    def block_header(self, block: Block) -> str:
        arguments = [f"{self.values[a]}: {a.type}{self.location(a.id)}" for a in block.arguments]
        listed = f"({', '.join(arguments)})" if arguments else ""
        return f"{self.label(block)}{listed}:{self.predecessors(block)}"

    def predecessors(self, block: Block) -> str:
        labels = sorted(self.labels[op.block] for op in block.users() if op.block in self.labels)
        if not labels:
            return "  // no predecessors" if self.labels[block] else ""
        how_many = f"{len(labels)} preds" if len(labels) > 1 else "pred"
        return f"  // {how_many}: {', '.join(f'^bb{label}' for label in labels)}"

    def label(self, block: Block) -> str:
        return f"^bb{self.labels[block]}" if block in self.labels else "^INVALIDBLOCK"

    def location(self, id: str) -> str:
        shown = self.ids if isinstance(self.ids, bool) else id in self.ids
        return f" loc({quote(id) if id else 'unknown'})" if shown else ""


def print_name(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) else quote(name)


def print_dictionary(attributes: Attributes) -> str:
    entries = (
        print_name(name) + ("" if text == "unit" else f" = {text}")
        for name, text in sorted(attributes.items())
    )
    return f"{{{', '.join(entries)}}}"
