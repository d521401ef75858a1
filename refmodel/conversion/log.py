"""The entries of the rewrite log. Each can be committed or rolled back.

Most rewrites happen at once, and committing only tells the listener. Replacements and erasures
are the other way round: they wait for the commit, so rolling back only forgets them.
"""

import msgspec

from refmodel.conversion.commit import Commit
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.ir.core import Attributes, Block, InsertPoint, Operation, Region, Value
from refmodel.patterns.converter import Converter
from refmodel.rewriting import events


class Entry(msgspec.Struct):
    def commit(self, commit: Commit) -> None: ...

    def rollback(self, rewriter: ConversionRewriter) -> None: ...


class CreateOp(Entry):
    op: Operation

    def commit(self, commit: Commit) -> None:
        commit.emit(events.OpInserted(self.op))

    def rollback(self, rewriter: ConversionRewriter) -> None:
        """Blocks that were moved into the op before its insertion return by their own entries."""
        self.op.detach()
        self.op.drop_references()


class MoveOp(Entry):
    op: Operation
    origin: InsertPoint

    def commit(self, commit: Commit) -> None:
        commit.emit(events.OpMoved(self.op))

    def rollback(self, rewriter: ConversionRewriter) -> None:
        self.op.detach()
        self.origin.block.insert(self.op, self.origin.op)


class ModifyOp(Entry):
    op: Operation
    attributes: Attributes
    properties: Attributes
    operands: list[Value]
    successors: list[Block]

    def commit(self, commit: Commit) -> None:
        commit.emit(events.OpModified(self.op))

    def rollback(self, rewriter: ConversionRewriter) -> None:
        self.op.attributes = self.attributes
        self.op.properties = self.properties
        self.op.set_operands(self.operands)
        for index, successor in enumerate(self.successors):
            self.op.set_successor(index, successor)


class ReplaceOp(Entry):
    """An erasure is a replacement with nothing."""

    op: Operation
    doomed: list[Operation]  # The op, and the ops within it that were not yet gone.
    converter: Converter | None

    def commit(self, commit: Commit) -> None:
        values = [commit.final_value(result, self.converter) for result in self.op.results]
        commit.emit(events.OpReplaced(self.op))
        for result, value in zip(self.op.results, values, strict=True):
            if value is not None:
                commit.rewriter.plain.replace_all_uses(result, value)
        commit.discard(self.op)

    def rollback(self, rewriter: ConversionRewriter) -> None:
        for result in self.op.results:
            rewriter.mapping.forget_replacement(result)
        rewriter.erased.difference_update(self.doomed)


class ReplaceValue(Entry):
    value: Value
    converter: Converter | None

    def commit(self, commit: Commit) -> None:
        if (new := commit.final_value(self.value, self.converter)) is not None:
            commit.rewriter.replace_later_uses(self.value, new)

    def rollback(self, rewriter: ConversionRewriter) -> None:
        rewriter.mapping.forget_replacement(self.value)


class CreateCast(Entry):
    """A cast is a placeholder, so the listener is not told of it."""

    op: Operation

    def rollback(self, rewriter: ConversionRewriter) -> None:
        rewriter.mapping.forget_cast(tuple(self.op.operands))
        del rewriter.casts.unresolved[self.op]
        self.op.erase()


class CreateBlock(Entry):
    block: Block

    def commit(self, commit: Commit) -> None:
        commit.emit(events.BlockInserted(self.block))

    def rollback(self, rewriter: ConversionRewriter) -> None:
        self.block.detach()


class MoveBlock(Entry):
    block: Block
    region: Region
    before: Block | None

    def commit(self, commit: Commit) -> None:
        commit.emit(events.BlockMoved(self.block))

    def rollback(self, rewriter: ConversionRewriter) -> None:
        self.block.detach()
        self.region.insert(self.block, self.before)


class EraseBlock(Entry):
    """The block leaves its region at once, but keeps its ops until the commit."""

    block: Block
    region: Region
    before: Block | None
    doomed: list[Operation]

    def commit(self, commit: Commit) -> None:
        commit.discard(self.block)

    def rollback(self, rewriter: ConversionRewriter) -> None:
        self.region.insert(self.block, self.before)
        rewriter.erased.difference_update(self.doomed)


class RedirectBranches(Entry):
    old: Block
    new: Block

    def commit(self, commit: Commit) -> None:
        for branch in self.new.users():
            commit.emit(events.OpModified(branch))

    def rollback(self, rewriter: ConversionRewriter) -> None:
        self.new.replace_all_uses_with(self.old)


class IgnoreOps(Entry):
    ops: list[Operation]

    def rollback(self, rewriter: ConversionRewriter) -> None:
        rewriter.ignored.difference_update(self.ops)
