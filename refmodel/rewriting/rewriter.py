"""The plain rewriter: it changes the IR at once, and emits an event for each change.

The compound rewrites are built from the primitive ones, so a subclass that logs or delays the
primitives gets the rest for free.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from refmodel.dialect.folders import fold, materialize
from refmodel.ir.core import Block, InsertPoint, Operation, Region, Value
from refmodel.ir.traversal import postorder, successors_first
from refmodel.rewriting import events

UserFilter = Callable[[Operation], bool]


class Rewriter:
    def __init__(self, emit: events.Emit) -> None:
        self.emit = emit
        self.erased: set[Operation] = set()

    def is_gone(self, op: Operation) -> bool:
        """Whether the op was erased or replaced, itself or with an op around it."""
        return op in self.erased

    # Primitive rewrites.

    def insert_op(self, op: Operation, at: InsertPoint) -> None:
        """Insert a new op. If it is a clone, all that it holds is new too."""
        at.block.insert(op, at.op)
        self.note_clone(op)

    def insert_detached(self, op: Operation, at: InsertPoint) -> None:
        """Insert an op whose contents the rewriter already knows, as it put them there."""
        at.block.insert(op, at.op)
        self.note_new_op(op)

    def insert_cloned_blocks(
        self, blocks: Sequence[Block], region: Region, before: Block | None
    ) -> None:
        for block in blocks:
            region.insert(block, before)
        for block in blocks:
            self.note_new_block(block)
            for op in block.ops():
                self.note_clone(op)

    def note_clone(self, op: Operation) -> None:
        for new in op.walk():
            self.note_new_op(new)
            for region in new.regions:
                for block in region.blocks:
                    self.note_new_block(block)

    def insert_block(self, block: Block, region: Region, before: Block | None) -> None:
        region.insert(block, before)
        self.note_new_block(block)

    def note_new_op(self, op: Operation) -> None:
        self.emit(events.OpInserted(op))

    def note_new_block(self, block: Block) -> None:
        self.emit(events.BlockInserted(block))

    def move_op(self, op: Operation, to: InsertPoint) -> None:
        if to.op is not op:
            op.detach()
            to.block.insert(op, to.op)
        self.emit(events.OpMoved(op))

    def move_block(self, block: Block, region: Region, before: Block | None) -> None:
        if before is not block:
            block.detach()
            region.insert(block, before)
        self.emit(events.BlockMoved(block))

    def start_modification(self, op: Operation) -> None:
        """Only a rewriter that can roll back has anything to prepare."""

    def finalize_modification(self, op: Operation) -> None:
        self.emit(events.OpModified(op))

    def cancel_modification(self, op: Operation) -> None:
        """Only a rewriter that can roll back undoes the changes."""

    def replace_all_uses(self, old: Value, new: Value) -> None:
        for user, index in list(reversed(old.uses)):
            user.set_operand(index, new)
            self.emit(events.OpModified(user))

    def replace_uses_if(self, old: Value, new: Sequence[Value], chosen: UserFilter) -> None:
        """Only a conversion takes other than one new value."""
        for user, index in list(reversed(old.uses)):
            if chosen(user):
                user.set_operand(index, new[0])
                self.emit(events.OpModified(user))

    def replace_op(self, op: Operation, values: Sequence[Value]) -> None:
        self.emit(events.OpReplaced(op))
        for result, value in zip(op.results, values, strict=True):
            self.replace_all_uses(result, value)
        self.erase_op(op)

    def erase_op(self, op: Operation) -> None:
        for part in erasure_order(op) if op.regions else [op]:
            if isinstance(part, Block):
                self.emit(events.BlockErased(part))
            else:
                self.emit(events.OpErased(part))
                self.erased.add(part)
                part.drop_references()
            part.detach()

    def erase_block(self, block: Block) -> None:
        for op in reversed(block.ops()):
            self.erase_op(op)
        self.emit(events.BlockErased(block))
        block.detach()

    # Compound rewrites.

    def insert_or_fold(self, op: Operation, at: InsertPoint) -> list[Value]:
        """If the new op folds away, nobody hears of it, but only of the constants in its place."""
        while (folded := fold(op)) == []:
            pass
        if not folded or (values := materialize(op, folded)) is None:
            self.insert_op(op, at)
            return op.results
        for result, value in zip(folded, values, strict=True):
            if isinstance(result, str) and value.defining_op:
                self.insert_op(value.defining_op, at)
        op.drop_references()
        return values

    def split_block(self, at: InsertPoint) -> Block:
        assert at.block.region is not None
        tail = Block()
        self.insert_block(tail, at.block.region, at.block.next_block())
        while at.op and at.op.block is not tail and at.block.last:
            self.move_op(at.block.last, InsertPoint.start(tail))
        return tail

    def inline_block(self, block: Block, at: InsertPoint, values: Sequence[Value]) -> None:
        for argument, value in zip(block.arguments, values, strict=True):
            self.replace_all_uses(argument, value)
        for op in block.ops():
            self.move_op(op, at)
        self.erase_block(block)

    def inline_region(self, source: Region, region: Region, before: Block | None) -> None:
        for block in list(source.blocks):
            self.move_block(block, region, before)


def erasure_order(root: Operation) -> list[Operation | Block]:
    """All within `root`, then `root`, with users before definitions wherever dominance holds."""

    def inside(part: Operation | Block) -> list[Operation | Block]:
        regions = reversed(part.regions) if isinstance(part, Operation) else ()
        return [each for region in regions for each in _backwards(region)]

    return [*postorder(inside(root), inside), root]


def _backwards(region: Region) -> Iterator[Operation | Block]:
    """Each block's ops from last to first, successors first; then the emptied blocks."""
    seen: set[Block] = set()
    for start in region.blocks:
        blocks = successors_first([start], seen)
        for block in blocks:
            yield from reversed(block.ops())
        yield from blocks
