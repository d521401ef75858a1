"""Rollback mode: every rewrite is an entry in one log, which in the end commits or rolls back."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from refmodel.case import Converter
from refmodel.conversion import log
from refmodel.conversion.mapping import ValueMapping
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.ir.core import Block, InsertPoint, Operation, Region, Value
from refmodel.listener import Listener
from refmodel.rewriter import Rewriter


class RollbackRewriter(ConversionRewriter):
    can_roll_back = True

    def __init__(self, listener: Listener) -> None:
        super().__init__(listener, ValueMapping())
        self.log: list[log.Entry] = []
        self.silent = Rewriter(Listener())  # For changes that are announced at the commit.
        self.plain = Rewriter(listener)  # For changes that are made at the commit.
        self.garbage: list[Operation | Block] = []
        self.committed: dict[
            Value | None, Value | None
        ] = {}  # What each value's users have been given.

    def checkpoint(self) -> int:
        return len(self.log)

    def roll_back(self, checkpoint: int) -> list[log.Entry]:
        undone = self.log[checkpoint:][::-1]
        del self.log[checkpoint:]
        for entry in undone:
            entry.rollback(self)
        return undone

    def commit(self) -> None:
        for entry in list(self.log):
            entry.commit(self)
        # Only now: until the last entry, the mapping may still lead through these ops.
        for part in self.garbage:
            for op in part.walk():
                self.casts.pop(op, None)
                op.drop_references()

    def final_value(self, old: Value, converter: Converter | None) -> Value | None:
        """What the remaining users of a replaced value get. None if there can be none."""
        new = self.find_or_build(old, converter)
        while new in self.committed:  # It is too late to use that one.
            new = self.committed[new]
        self.committed[old] = new
        return new

    def find_or_build(self, old: Value, converter: Converter | None) -> Value | None:
        found = self.mapping.lookup(old, [old.type])
        if found and found != (old,):
            return found[0]
        if old not in self.mapping.targets and all(map(self.is_gone, old.users())):
            return None
        newest = self.mapping.newest(old)
        if newest != (old,):
            return self.cast_back(old, newest, converter)
        # Other values may lead here, and must not stop at a value that is about to go.
        stand_in = self.cast_back(old, (), converter)
        self.mapping.replace(old, [stand_in])
        return stand_in

    def note_new_op(self, op: Operation) -> None:
        self.products.created.append(op)
        self.log.append(log.CreateOp(op))

    def note_new_block(self, block: Block) -> None:
        self.log.append(log.CreateBlock(block))

    def note_cast(self, cast: Operation) -> None:
        if cast.operands:
            self.mapping.remember_cast(tuple(cast.operands), cast.results)
        self.log.append(log.CreateCast(cast))

    def move_op(self, op: Operation, to: InsertPoint) -> None:
        self.log.append(log.MoveOp(op, InsertPoint.after(op)))
        self.silent.move_op(op, to)

    def move_block(self, block: Block, region: Region, before: Block | None) -> None:
        assert block.region is not None
        self.log.append(log.MoveBlock(block, block.region, block.next_block()))
        self.silent.move_block(block, region, before)

    def start_modification(self, op: Operation) -> None:
        self.log.append(
            log.ModifyOp(
                op, dict(op.attributes), dict(op.properties), list(op.operands), list(op.successors)
            )
        )

    def finalize_modification(self, op: Operation) -> None:
        self.products.modified[op] = None

    def cancel_modification(self, op: Operation) -> None:
        # Nothing else can be logged between the start of a modification and its end.
        self.log.pop().rollback(self)

    def replace_op_with_multiple(self, op: Operation, groups: Sequence[Sequence[Value]]) -> None:
        for result, group in zip(op.results, groups, strict=True):
            self.mapping.replace(result, group)
        self.log.append(log.ReplaceOp(op, self.doom(op.walk()), self.converter))

    def replace_value(self, old: Value, new: Sequence[Value]) -> None:
        self.mapping.replace(old, new)
        self.log.append(log.ReplaceValue(old, self.converter))

    def erase_block(self, block: Block) -> None:
        assert block.region is not None
        doomed = self.doom(block.walk())
        self.log.append(log.EraseBlock(block, block.region, block.next_block(), doomed))
        block.detach()

    def redirect_branches(self, old: Block, new: Block) -> None:
        self.log.append(log.RedirectBranches(old, new, old.users()))
        old.replace_all_uses_with(new)

    def ignore(self, ops: Iterable[Operation]) -> None:
        fresh = [op for op in ops if op not in self.ignored]
        self.log.append(log.IgnoreOps(fresh))
        super().ignore(fresh)

    def doom(self, ops: list[Operation]) -> list[Operation]:
        fresh = [op for op in ops if op not in self.erased]
        self.erased.update(fresh)
        return fresh
