"""The end of a successful conversion in rollback mode, where the delayed replacements happen."""

from __future__ import annotations

from refmodel.case import Converter
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.ir.core import Block, Operation, Value
from refmodel.rewriting.events import BlockErased, OpErased


class Commit:
    def __init__(self, rewriter: ConversionRewriter) -> None:
        self.rewriter = rewriter
        self.mapping = rewriter.mapping
        self.emit = rewriter.emit
        self.garbage: list[Operation | Block] = []
        self.given: dict[Value | None, Value | None] = {}  # What each value's users have got.

    def final_value(self, old: Value, converter: Converter | None) -> Value | None:
        """What the remaining users of a replaced value get. None if there can be no such user."""
        new = self.given[old] = self.moved_on(self.find_or_build(old, converter))
        return new

    def moved_on(self, value: Value | None) -> Value | None:
        """It is too late to use a value whose own users have already been given another."""
        while value in self.given:
            value = self.given[value]
        return value

    def find_or_build(self, old: Value, converter: Converter | None) -> Value | None:
        found = self.mapping.lookup(old, [old.type])
        if found and found != (old,):
            return found[0]
        if old not in self.mapping.targets and all(map(self.rewriter.is_gone, old.users())):
            return None
        newest = self.mapping.chain([old])[-1]
        if newest != (old,):
            return self.rewriter.cast_back(old, newest, converter)
        return self.stand_in_for_dropped(old, converter)

    def stand_in_for_dropped(self, old: Value, converter: Converter | None) -> Value:
        """Other values may lead to this one, and must not stop at a value that is about to go."""
        stand_in = self.rewriter.cast_back(old, (), converter)
        self.mapping.replace(old, [stand_in])
        return stand_in

    def announce_erasure(self, root: Operation) -> None:
        """Each op or block is announced after all that it holds."""
        order: list[Operation | Block] = []
        pending: list[Operation | Block] = [root]
        while pending:
            order.append(part := pending.pop())
            if isinstance(part, Block):
                pending += part.ops()
            else:
                pending += (block for region in part.regions for block in region.blocks)
        for part in reversed(order):
            self.emit(BlockErased(part) if isinstance(part, Block) else OpErased(part))

    def destroy_garbage(self) -> None:
        """This comes last: until the last entry, the mapping may still lead through these ops."""
        for part in self.garbage:
            for op in part.walk():
                self.rewriter.casts.unresolved.pop(op, None)
                op.drop_references()
