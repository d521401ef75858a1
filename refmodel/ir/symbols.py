"""The names that the parser has met: of values, of blocks, and aliases."""

from __future__ import annotations

import re

from refmodel.ir.core import Block, Region, Type, Value
from refmodel.ir.scanner import STRING, Scanner, same_types

MAX_EXPANSION = 64 * 2**20
"""How many characters aliases may add to a text. Each alias can double the one before it."""

_ALIAS_USE = re.compile(rf"{STRING}|([#!][A-Za-z_][\w$.-]*)(<?)")


class ValueNames:
    """A name is visible until its region closes. It may be used before it is defined."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.visible: dict[str, list[Value]] = {}
        self.placeholders: dict[str, dict[int, tuple[Value, int]]] = {}

    def use(self, reference: re.Match[str], type: Type) -> Value:
        """The groups of `reference` are a name and perhaps a result number."""
        name, index, position = reference[1], int(reference[2] or 0), reference.start()
        if (group := self.visible.get(name)) is None:
            waiting = self.placeholders.setdefault(name, {})
            value, _ = waiting.setdefault(index, (Value(type, Block(), 0), position))
        else:
            value = self._pick(name, group, index, position)
        if value.type != type:
            self._check_type(name, value, type, position)
        return value

    def define(self, name: str, group: list[Value], position: int) -> None:
        if name in self.visible:
            raise self.scanner.error(f"redefinition of SSA value '{name}'", position)
        self.visible[name] = group
        if name in self.placeholders:
            self._resolve(name, group)

    def _resolve(self, name: str, group: list[Value]) -> None:
        for index, (placeholder, used_at) in self.placeholders.pop(name).items():
            value = self._pick(name, group, index, used_at)
            self._check_type(name, value, placeholder.type, used_at)
            placeholder.replace_all_uses_with(value)

    def finish(self) -> None:
        for name, waiting in self.placeholders.items():
            for _, position in waiting.values():
                raise self.scanner.error(f"use of undeclared SSA value name '{name}'", position)

    def _pick(self, name: str, group: list[Value], index: int, position: int) -> Value:
        if index >= len(group):
            raise self.scanner.error(f"'{name}' has no result number {index}", position)
        return group[index]

    def _check_type(self, name: str, value: Value, type: Type, position: int) -> None:
        if not same_types(value.type, type):
            message = f"'{name}' is used as '{type}', but has the type '{value.type}' elsewhere"
            raise self.scanner.error(message, position)


class OpenRegion:
    """A region being parsed, with its labels and the value names that are visible only in it."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.region = Region()
        self.labels: dict[str, tuple[Block, int]] = {}
        self.value_names: list[str] = []

    def block(self, label: str, position: int) -> Block:
        return self.labels.setdefault(label, (Block(), position))[0]

    def start_block(self, label: str, position: int) -> Block:
        block = self.block(label, position)
        if block.region is not None:
            raise self.scanner.error(f"redefinition of block '{label}'", position)
        self.region.insert(block)
        return block

    def current_block(self) -> Block:
        """The entry block needs no label."""
        if not self.region.blocks:
            self.region.insert(Block())
        return self.region.blocks[-1]

    def close(self, values: ValueNames) -> Region:
        for label, (block, position) in self.labels.items():
            if block.region is None:
                raise self.scanner.error(f"reference to an undefined block '{label}'", position)
        for name in self.value_names:
            del values.visible[name]
        return self.region


class Aliases:
    """`#name = ...` and `!name = ...`. Uses are expanded, so that equal types have equal text."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.definitions: dict[str, str] = {}
        self.added = 0

    def define(self, name: str, text: str) -> None:
        self.definitions[name] = self.expand(text)

    def expand(self, text: str) -> str:
        return _ALIAS_USE.sub(self._definition, text) if self.definitions else text

    def _definition(self, use: re.Match[str]) -> str:
        if use[2] or use[1] not in self.definitions:
            return use[0]
        self.added += len(self.definitions[use[1]])
        if self.added > MAX_EXPANSION:
            raise self.scanner.error(f"aliases expand to more than {MAX_EXPANSION:,} characters")
        return self.definitions[use[1]]
