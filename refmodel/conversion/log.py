"""The entries of the rewrite log. Each can be committed or rolled back.

Most rewrites happen at once, and committing only tells the listener. Replacements and erasures
are the other way round: they wait for the commit, so rolling back only forgets them.
"""

from __future__ import annotations

from dataclasses import dataclass

from refmodel.case import Converter
from refmodel.conversion.commit import Commit
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.ir.core import Attributes, Block, InsertPoint, Operation, Region, Value
from refmodel.rewriting import events


class Entry:
    def commit(self, commit: Commit) -> None: ...

    def rollback(self, rewriter: ConversionRewriter) -> None: ...


@dataclass
class CreateOp(Entry):
    op: Operation

    def commit(self, commit: Commit) -> None:
        commit.emit(events.OpInserted(self.op))

    def rollback(self, rewriter: ConversionRewriter) -> None:
        """What the op got while it was detached has older entries, which take it out again."""
        self.op.detach()
        self.op.drop_references()


@dataclass
class MoveOp(Entry):
    op: Operation
    origin: InsertPoint

    def commit(self, commit: Commit) -> None:
        commit.emit(events.OpMoved(self.op))

    def rollback(self, rewriter: ConversionRewriter) -> None:
        self.op.detach()
        self.origin.block.insert(self.op, self.origin.op)


@dataclass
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


@dataclass
class ReplaceOp(Entry):
    """An erasure is a replacement with nothing."""

    op: Operation
    doomed: list[Operation]  # The op, and those within it that were not yet gone.
    converter: Converter | None

    def commit(self, commit: Commit) -> None:
        values = [commit.final_value(result, self.converter) for result in self.op.results]
        commit.emit(events.OpReplaced(self.op))
        for result, value in zip(self.op.results, values, strict=True):
            if value is not None:
                commit.rewriter.plain.replace_all_uses(result, value)
        commit.announce_erasure(self.op)
        self.op.detach()
        commit.garbage.append(self.op)

    def rollback(self, rewriter: ConversionRewriter) -> None:
        for result in self.op.results:
            rewriter.mapping.forget_replacement(result)
        rewriter.erased.difference_update(self.doomed)


@dataclass
class ReplaceValue(Entry):
    value: Value
    converter: Converter | None

    def commit(self, commit: Commit) -> None:
        if (new := commit.final_value(self.value, self.converter)) is not None:
            commit.rewriter.replace_later_uses(self.value, new)

    def rollback(self, rewriter: ConversionRewriter) -> None:
        rewriter.mapping.forget_replacement(self.value)


@dataclass
class CreateCast(Entry):
    """The listener never hears of one: it is a placeholder."""

    op: Operation

    def rollback(self, rewriter: ConversionRewriter) -> None:
        rewriter.mapping.forget_cast(tuple(self.op.operands))
        del rewriter.casts.unresolved[self.op]
        self.op.erase()


@dataclass
class CreateBlock(Entry):
    block: Block

    def commit(self, commit: Commit) -> None:
        commit.emit(events.BlockInserted(self.block))

    def rollback(self, rewriter: ConversionRewriter) -> None:
        self.block.detach()


@dataclass
class MoveBlock(Entry):
    block: Block
    region: Region
    before: Block | None

    def commit(self, commit: Commit) -> None:
        commit.emit(events.BlockMoved(self.block))

    def rollback(self, rewriter: ConversionRewriter) -> None:
        self.block.detach()
        self.region.insert(self.block, self.before)


@dataclass
class EraseBlock(Entry):
    """The block leaves its region at once, but keeps its ops until the commit."""

    block: Block
    region: Region
    before: Block | None
    doomed: list[Operation]

    def commit(self, commit: Commit) -> None:
        for op in self.block.ops():
            commit.announce_erasure(op)
        commit.emit(events.BlockErased(self.block))
        commit.garbage.append(self.block)

    def rollback(self, rewriter: ConversionRewriter) -> None:
        self.region.insert(self.block, self.before)
        rewriter.erased.difference_update(self.doomed)


@dataclass
class RedirectBranches(Entry):
    old: Block
    new: Block

    def commit(self, commit: Commit) -> None:
        for branch in self.new.users():
            commit.emit(events.OpModified(branch))

    def rollback(self, rewriter: ConversionRewriter) -> None:
        self.new.replace_all_uses_with(self.old)


@dataclass
class IgnoreOps(Entry):
    ops: list[Operation]

    def rollback(self, rewriter: ConversionRewriter) -> None:
        rewriter.ignored.difference_update(self.ops)
