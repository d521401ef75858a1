"""The entries of the rewrite log. Each can be committed or rolled back.

Most rewrites happen at once, and committing only tells the listener. Replacements and erasures
are the other way round: they wait for the commit, so rolling back only forgets them.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from refmodel.case import Converter
from refmodel.conversion.rewriter import replace_later_uses
from refmodel.ir.core import Attributes, Block, InsertPoint, Operation, Region, Value
from refmodel.listener import Listener

if TYPE_CHECKING:
    from refmodel.conversion.rollback import RollbackRewriter


class Entry:
    def commit(self, rewriter: RollbackRewriter) -> None: ...

    def rollback(self, rewriter: RollbackRewriter) -> None:
        raise NotImplementedError


@dataclass(slots=True)
class CreateOp(Entry):
    op: Operation

    def commit(self, rewriter: RollbackRewriter) -> None:
        rewriter.listener.op_inserted(self.op)

    def rollback(self, rewriter: RollbackRewriter) -> None:
        self.op.erase()


@dataclass(slots=True)
class MoveOp(Entry):
    op: Operation
    origin: InsertPoint

    def commit(self, rewriter: RollbackRewriter) -> None:
        rewriter.listener.op_moved(self.op)

    def rollback(self, rewriter: RollbackRewriter) -> None:
        self.op.detach()
        self.origin.block.insert(self.op, self.origin.op)


@dataclass(slots=True)
class ModifyOp(Entry):
    op: Operation
    attributes: Attributes
    properties: Attributes
    operands: list[Value]
    successors: list[Block]

    def commit(self, rewriter: RollbackRewriter) -> None:
        rewriter.listener.op_modified(self.op)

    def rollback(self, rewriter: RollbackRewriter) -> None:
        self.op.attributes = self.attributes
        self.op.properties = self.properties
        self.op.set_operands(self.operands)
        for index, successor in enumerate(self.successors):
            self.op.set_successor(index, successor)


@dataclass(slots=True)
class ReplaceOp(Entry):
    """An erasure is a replacement with nothing."""

    op: Operation
    doomed: list[Operation]  # The op, and those within it that were not yet gone.
    converter: Converter | None

    def commit(self, rewriter: RollbackRewriter) -> None:
        values = [rewriter.final_value(result, self.converter) for result in self.op.results]
        rewriter.listener.op_replaced(self.op)
        for result, value in zip(self.op.results, values, strict=True):
            if value is not None:
                rewriter.plain.replace_all_uses(result, value)
        _announce_erasure(self.op, rewriter.listener)
        self.op.detach()
        rewriter.garbage.append(self.op)

    def rollback(self, rewriter: RollbackRewriter) -> None:
        for result in self.op.results:
            del rewriter.mapping.replacements[result]
        rewriter.erased.difference_update(self.doomed)


@dataclass(slots=True)
class ReplaceValue(Entry):
    value: Value
    converter: Converter | None

    def commit(self, rewriter: RollbackRewriter) -> None:
        if (new := rewriter.final_value(self.value, self.converter)) is not None:
            replace_later_uses(self.value, new, rewriter.listener)

    def rollback(self, rewriter: RollbackRewriter) -> None:
        del rewriter.mapping.replacements[self.value]


@dataclass(slots=True)
class CreateCast(Entry):
    """The listener never hears of one: it is a placeholder."""

    op: Operation

    def rollback(self, rewriter: RollbackRewriter) -> None:
        rewriter.mapping.casts.pop(tuple(self.op.operands), None)
        del rewriter.casts[self.op]
        self.op.erase()


@dataclass(slots=True)
class CreateBlock(Entry):
    block: Block

    def commit(self, rewriter: RollbackRewriter) -> None:
        rewriter.listener.block_inserted(self.block)

    def rollback(self, rewriter: RollbackRewriter) -> None:
        self.block.detach()


@dataclass(slots=True)
class MoveBlock(Entry):
    block: Block
    region: Region
    before: Block | None

    def commit(self, rewriter: RollbackRewriter) -> None:
        rewriter.listener.block_moved(self.block)

    def rollback(self, rewriter: RollbackRewriter) -> None:
        self.block.detach()
        self.region.insert(self.block, self.before)


@dataclass(slots=True)
class EraseBlock(Entry):
    """The block leaves its region at once, but keeps its ops until the commit."""

    block: Block
    region: Region
    before: Block | None
    doomed: list[Operation]

    def commit(self, rewriter: RollbackRewriter) -> None:
        for op in self.block.ops():
            _announce_erasure(op, rewriter.listener)
        rewriter.listener.block_erased(self.block)
        rewriter.garbage.append(self.block)

    def rollback(self, rewriter: RollbackRewriter) -> None:
        self.region.insert(self.block, self.before)
        rewriter.erased.difference_update(self.doomed)


@dataclass(slots=True)
class RedirectBranches(Entry):
    old: Block
    new: Block
    branches: list[Operation]

    def commit(self, rewriter: RollbackRewriter) -> None:
        for branch in self.branches:
            if branch.block is not None:
                rewriter.listener.op_modified(branch)

    def rollback(self, rewriter: RollbackRewriter) -> None:
        self.new.replace_all_uses_with(self.old)


@dataclass(slots=True)
class IgnoreOps(Entry):
    ops: list[Operation]

    def rollback(self, rewriter: RollbackRewriter) -> None:
        rewriter.ignored.difference_update(self.ops)


def _announce_erasure(root: Operation, listener: Listener) -> None:
    for op in root.walk_postorder():
        for region in op.regions:
            for block in region.blocks:
                listener.block_erased(block)
        listener.op_erased(op)
