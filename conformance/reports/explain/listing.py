"""The IR during a run, in which each value keeps one name: the user's, or else a new one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import count
from typing import NamedTuple

from conformance.storage.source import Source
from refmodel.dialect import is_driver_cast
from refmodel.ir.core import Operation, Value, id_of, types_of
from refmodel.ir.printer import Printer, print_with


class Row(NamedTuple):
    text: str
    line: int | None = None  # In the user's file.
    state: str = ""  # Of the op that starts here: "new", "gone" or neither.
    is_focus: bool = False


def _defined_by(op: Operation) -> list[Value]:
    blocks = (block for region in op.regions for block in region.blocks)
    return [*op.results, *(argument for block in blocks for argument in block.arguments)]


class Names:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.of: dict[Value, str] = {}
        self.originals: set[Operation] = set()
        self._taken = {name.partition("#")[0] for name in source.values.values()}
        self._numbers = count(1)

    def adopt(self, top: Operation) -> None:
        """`top` is the input, or a copy of it that nothing has changed yet."""
        self.originals.update(top.walk())
        for value in (value for op in top.walk() for value in _defined_by(op)):
            if name := self.source.values.get((id_of(value), value.index)):
                self.of[value] = name

    def value(self, value: Value) -> str:
        while value not in self.of:
            op = value.defining_op
            name = f"%{'cast' if is_driver_cast(op) else 'new'}{next(self._numbers)}"
            group = op.results if op else [value]
            for each in () if name in self._taken else group:
                self.of[each] = f"{name}#{each.index}" if len(group) > 1 else name
        return self.of[value]

    def values(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.value, values)) or "nothing"

    def op(self, op: Operation) -> str:
        if op not in self.originals and op.id in self.source.kinds:  # The driver built it.
            return f"a new {op.name} for{self.source.at('op', op.id) or ' the input'}"
        return self.source.op(op.id, op.name)

    def in_short(self, op: Operation) -> str:
        call = f"{op.name}({', '.join(map(self.value, op.operands))})"
        types = ", ".join(types_of(op.results))
        return f"{self.values(op.results)} = {call} : {types}" if op.results else call

    def rows(
        self, top: Operation, is_gone: Callable[[Operation], bool], focus: Operation | None = None
    ) -> list[Row]:
        printer, rows = _NamingPrinter(top, self), []
        for text in print_with(printer, top).splitlines():
            if not text.lstrip().startswith(_STARTS_OP):
                rows.append(Row(text))
                continue
            op = printer.ops.pop()
            is_old = op in self.originals
            line = self.source.lines.get(("op", op.id)) if is_old else None
            state = "gone" if is_gone(op) else "" if is_old else "new"
            rows.append(Row(text.replace(_STARTS_OP, "", 1), line, state, op is focus))
        return rows


_STARTS_OP = "\0"


class _NamingPrinter(Printer):
    def __init__(self, top: Operation, names: Names) -> None:
        super().__init__(top, ids=False)
        self.ops = top.walk()[::-1]
        for op in reversed(self.ops):
            self.values.update((each, names.value(each)) for each in op.operands + _defined_by(op))

    def head(self, op: Operation) -> str:
        text, names = super().head(op), [self.values[result] for result in op.results]
        if names and "#" not in names[0]:
            text = f"{', '.join(names)} = {text.partition(' = ')[2]}"
        return _STARTS_OP + text
