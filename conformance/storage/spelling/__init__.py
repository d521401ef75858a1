"""The model compares types and attributes as text, so each gets one spelling when it is read."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from conformance.storage.spelling.builtin import Sort, SpellingError, spelling
from refmodel.case import Case, Legality
from refmodel.ir.core import Operation
from refmodel.ir.parser import parse
from refmodel.ir.printer import print_op
from refmodel.ir.traits import FUNC, MODULE

__all__ = [
    "Sort",
    "SpellingError",
    "respell",
    "respelled",
    "respelled_rules",
    "spelled",
    "spelling",
]

Spell = Callable[[str, Sort], str]

_SORT_OF_FIELD: dict[str, Sort] = {
    **dict.fromkeys(("types", "append", "left", "right", "like"), "type"),
    **dict.fromkeys(("rules", "type", "to", "declines"), "type"),
    **dict.fromkeys(("attributes", "properties", "value"), "attribute"),
}
_SYMBOL, _CALLABLE = ("sym_name", "sym_visibility"), ("arg_attrs", "res_attrs", "no_inline")
_INHERENT = {
    MODULE: _SYMBOL,
    FUNC: ("function_type", *_SYMBOL, *_CALLABLE),
    "func.call": ("callee", *_CALLABLE),
}
"""MLIR takes these attributes for properties, wherever they are written."""


def spelled(text: str, sort: Sort) -> str:
    """Raises `SpellingError`."""
    return spelling(text, sort).text


def respell(module: Operation, text: str) -> list[tuple[int, str]]:
    """Respell IR that was parsed from `text`. Returns the position of each fault, and a message."""
    faults = []
    for op in module.walk():
        try:
            respell_op(op)
        except SpellingError as error:
            start = max(op.offset, 0)
            found = re.compile(rf"(?<![\w.%\"]){re.escape(error.text)}").search(text, start)
            faults.append((found.start() if found else start, str(error)))
    return faults


def respelled(case: Case, spell: Spell) -> Case:
    module = parse(case.ir)
    for op in module.walk():
        respell_op(op, spell)
    return replace(respelled_rules(case, spell), ir=print_op(module, ids=True))


def respell_op(op: Operation, spell: Spell = spelled) -> None:
    """Respell its attributes, its properties, and the types of the values that it defines."""
    for name in _INHERENT.get(op.name, ()):
        if name in op.attributes:
            op.properties = op.properties | {name: op.attributes.pop(name)}
    op.attributes = {name: spell(text, "attribute") for name, text in op.attributes.items()}
    op.properties = {name: spell(text, "attribute") for name, text in op.properties.items()}
    blocks = [block for region in op.regions for block in region.blocks]
    for value in [*op.results, *(each for block in blocks for each in block.arguments)]:
        value.type = spell(value.type, "type")


def respelled_rules(case: Case, spell: Spell = spelled) -> Case:
    """The case with the types and attributes of its patterns and its converter respelled."""

    def visit(part: Any, sort: Sort | None) -> Any:
        if isinstance(part, str):
            return spell(part, sort) if sort else part
        if isinstance(part, tuple):
            new: Any = tuple(visit(member, sort) for member in part)
        elif isinstance(part, dict):
            keys = [visit(key, sort) for key in part] if sort == "type" else part
            new = dict(zip(keys, (visit(each, sort) for each in part.values()), strict=True))
        elif isinstance(part, Struct) and not isinstance(part, Legality):
            fields = asdict(part).items()
            new = replace(part, **{k: visit(v, _SORT_OF_FIELD.get(k)) for k, v in fields})
        else:
            return part
        return part if new == part else new  # JSON leaves out only the very default object.

    patterns, converter = visit((case.patterns, case.converter), None)
    return replace(case, patterns=patterns, converter=converter)
