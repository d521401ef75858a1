"""Rollback mode: every rewrite is an entry in one log, which in the end commits or rolls back."""

from collections.abc import Iterable, Sequence

from refmodel.conversion import log
from refmodel.conversion.commit import Commit
from refmodel.conversion.mapping import ValueMapping
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.ir.core import Block, InsertPoint, Operation, Region, Value
from refmodel.rewriting.parts import Context
from refmodel.rewriting.rewriter import Rewriter


class RollbackRewriter(ConversionRewriter):
    can_roll_back = True

    def __init__(self, context: Context) -> None:
        super().__init__(context, context.parts[ValueMapping]())
        self.parts = context.parts
        self.log: list[log.Entry] = []
        self.silent = self.parts[Rewriter](lambda event: None)  # The commit announces its changes.

    def checkpoint(self) -> int:
        return len(self.log)

    def roll_back(self, checkpoint: int) -> list[log.Entry]:
        undone = self.log[checkpoint:][::-1]
        del self.log[checkpoint:]
        for entry in undone:
            entry.rollback(self)
        return undone

    def commit(self) -> None:
        commit = self.parts[Commit](self)
        for entry in list(self.log):
            entry.commit(commit)
        commit.destroy_garbage()

    def note_new_op(self, op: Operation) -> None:
        self.products.created.append(op)
        self.log.append(self.parts[log.CreateOp](op))

    def note_new_block(self, block: Block) -> None:
        self.log.append(self.parts[log.CreateBlock](block))

    def note_cast(self, cast: Operation) -> None:
        if cast.operands:
            self.mapping.remember_cast(tuple(cast.operands), cast.results)
        self.log.append(self.parts[log.CreateCast](cast))

    def move_op(self, op: Operation, to: InsertPoint) -> None:
        self.log.append(self.parts[log.MoveOp](op, InsertPoint.after(op)))
        self.silent.move_op(op, to)

    def move_block(self, block: Block, region: Region, before: Block | None) -> None:
        assert block.region is not None
        self.log.append(self.parts[log.MoveBlock](block, block.region, block.next_block()))
        self.silent.move_block(block, region, before)

    def start_modification(self, op: Operation) -> None:
        saved = dict(op.attributes), dict(op.properties), list(op.operands), list(op.successors)
        self.log.append(self.parts[log.ModifyOp](op, *saved))

    def finalize_modification(self, op: Operation) -> None:
        self.products.modified[op] = None

    def cancel_modification(self, op: Operation) -> None:
        # Nothing else can be logged between the start of a modification and its end.
        self.log.pop().rollback(self)

    def replace_op_with_multiple(self, op: Operation, groups: Sequence[Sequence[Value]]) -> None:
        for result, group in zip(op.results, groups, strict=True):
            self.mapping.replace(result, group)
        self.log.append(self.parts[log.ReplaceOp](op, self.doom(op.walk()), self.converter))

    def replace_value(self, old: Value, new: Sequence[Value]) -> None:
        self.mapping.replace(old, new)
        self.log.append(self.parts[log.ReplaceValue](old, self.converter))

    def erase_block(self, block: Block) -> None:
        assert block.region is not None
        doomed = self.doom(block.walk())
        self.log.append(self.parts[log.EraseBlock](block, block.region, block.next_block(), doomed))
        block.detach()

    def redirect_branches(self, old: Block, new: Block) -> None:
        self.log.append(self.parts[log.RedirectBranches](old, new))
        old.replace_all_uses_with(new)

    def ignore(self, ops: Iterable[Operation]) -> None:
        fresh = [op for op in ops if op not in self.ignored]
        self.log.append(self.parts[log.IgnoreOps](fresh))
        super().ignore(fresh)

    def doom(self, ops: list[Operation]) -> list[Operation]:
        fresh = [op for op in ops if op not in self.erased]
        self.erased.update(fresh)
        return fresh
