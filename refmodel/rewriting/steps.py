"""Runs a pattern: its guards, then one rewriter call for each step.

Adapters mirror this file.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise

from refmodel import dialect
from refmodel.dialect.builtin import function_type
from refmodel.errors import MisuseError
from refmodel.ir.core import (
    Attributes,
    Block,
    InsertPoint,
    Operation,
    Region,
    Value,
    clone,
    types_of,
)
from refmodel.ir.traits import segments, segments_attribute
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.matcher import Groups, Matcher, UnresolvedError, item, present
from refmodel.rewriting.events import PatternCalled, PatternReturned, ReplacementAsked
from refmodel.rewriting.parts import Context
from refmodel.rewriting.rewriter import Rewriter


class Rewrite:
    """One call of a pattern on a root."""

    def __init__(
        self,
        context: Context,
        rewriter: Rewriter,
        pattern: lang.Pattern,
        root: Operation,
        adaptor: Groups | None = None,
    ) -> None:
        self.context = context
        self.rewriter = rewriter
        self.pattern = pattern
        self.adaptor = adaptor
        self.find = Matcher(context.case.seen_by(pattern), root, adaptor)
        self.index = 0

    @property
    def new_id(self) -> str:
        return f"{self.find.root.id}/{self.pattern.name}.{self.index}"

    def run(self) -> bool:
        """Says whether the pattern applied."""
        self.context.emit(PatternCalled(self.find.root, self.pattern, self.adaptor))
        if not self.find.matches(self.pattern):
            self.context.emit(PatternReturned("no-match"))
            return False
        applied = self.run_steps()
        for op in self.find.detached:
            op.drop_references()
        self.context.emit(PatternReturned("applied" if applied else "failed"))
        return applied

    def run_steps(self) -> bool:
        return all(self.perform(step) for self.index, step in enumerate(self.pattern.steps))

    def perform(self, step: lang.Step) -> bool:
        """Run the method named after the step. Only a step that can fail returns anything."""
        rule = "only a conversion has this step"
        try:
            if method := getattr(self, step.tag(), None):
                return method(step) is not False
        except UnresolvedError:
            rule = "a reference names nothing, or an op that was already replaced or erased"
        raise MisuseError(misuse(self.pattern.name, (self.index, step), self.find.root, rule))

    def note(self, old: Sequence[Value], new: Groups) -> None:
        """Only the trace of a conversion records what its patterns ask to replace."""
        if self.adaptor is not None:
            self.context.emit(ReplacementAsked(old, new))

    def go_to(self, place: ref.Place) -> InsertPoint:
        self.find.here = self.find.place(place)
        return self.find.here

    def leaving(self, reference: ref.OpRef) -> Operation:
        """An op that is about to be removed. An insertion point before it moves on."""
        op = self.find.op(reference)
        if self.find.here and self.find.here == (op.block, op):
            self.find.here = InsertPoint.after(op)
        return op

    def create(self, step: lang.Create) -> None:
        like = self.find.op(step.like) if step.like else Operation("")
        successors = [self.find.block(block) for block in step.successors] or like.successors
        op = Operation(
            step.name,
            self.find.values(step.operands),
            self.find.types(step.types),
            attributes=like.attributes | step.attributes,
            properties=like.properties | step.properties,
            successors=successors,
            regions=step.regions,
            id=self.new_id,
        )
        if step.detached:
            self.find.detached.add(op)
        else:
            self.rewriter.insert_op(op, self.go_to(step.at))
        self.find.created_ops[self.index] = op

    def create_or_fold(self, step: lang.CreateOrFold) -> None:
        operands, types = self.find.values(step.operands), self.find.types(step.types)
        op, at = Operation(step.name, operands, types, id=self.new_id), self.go_to(step.at)
        self.find.produced[self.index] = self.rewriter.insert_or_fold(op, at)

    def insert(self, step: lang.Insert) -> None:
        op = self.find.op(step.op)
        self.rewriter.insert_detached(op, self.go_to(step.at))
        self.find.detached.discard(op)

    def clone(self, step: lang.Clone) -> None:
        copy = self._copy(self.find.op(step.op))
        self.rewriter.insert_op(copy, self.go_to(step.at))
        self.find.created_ops[self.index] = copy

    def clone_region(self, step: lang.CloneRegion) -> None:
        holder = self._copy(self.find.op(step.op))
        blocks = list(item(holder.regions, step.region).blocks)
        for block in blocks:
            block.detach()
        holder.erase()
        region, before = self._destination(step.into, step.into_region, step.before)
        self.rewriter.insert_cloned_blocks(blocks, region, before)

    def _copy(self, original: Operation) -> Operation:
        copy = clone(original)
        for op in copy.walk():
            op.id = self.new_id if op is copy else f"{self.new_id}/{op.id}"
            for block in (block for region in op.regions for block in region.blocks):
                for argument in block.arguments:
                    argument.id = f"{self.new_id}/{argument.id}"
        return copy

    def replace(self, step: lang.Replace) -> None:
        op, values = self.leaving(step.op), self.find.values(step.values)
        self.note(op.results, [[value] for value in values])
        self.rewriter.replace_op(op, values)

    def replace_uses(self, step: lang.ReplaceUses) -> None:
        old, new = item(self.find.values([step.value]), 0), self.find.values(step.values)
        self.rewriter.replace_all_uses(old, new[0])

    def replace_uses_if(self, step: lang.ReplaceUsesIf) -> None:
        old, new = item(self.find.values([step.value]), 0), self.find.values(step.values)
        self.rewriter.replace_uses_if(old, new, lambda user: user.name in step.users)

    def replace_uses_except(self, step: lang.ReplaceUsesExcept) -> None:
        old, new = item(self.find.values([step.value]), 0), item(self.find.values(step.values), 0)
        spared = self.find.op(step.op)
        self.rewriter.replace_uses_if(old, [new], lambda user: user is not spared)

    def erase(self, step: lang.Erase) -> None:
        op = self.leaving(step.op)
        self.note(op.results, [[] for _ in op.results])
        self.rewriter.erase_op(op)

    def erase_operands(self, step: lang.EraseOperands) -> None:
        """To a driver, this is one modification in place, unless there is nothing to erase."""
        op = self.find.op(step.op)
        if not step.indices:
            return
        for index in step.indices:
            item(op.operands, index)
        kept = [index for index in range(len(op.operands)) if index not in step.indices]
        attributes: Attributes = {}
        if dialect.kind_of(op.name) == "cond_br":
            ends = accumulate(segments(op), initial=0)
            sizes = [sum(start <= index < end for index in kept) for start, end in pairwise(ends)]
            attributes = segments_attribute(sizes)
        self.rewriter.start_modification(op)
        first = min(step.indices)  # The uses before it stay where they are.
        op.set_operands([op.operands[index] for index in kept[first:]], start=first)
        op.attributes = op.attributes | attributes
        self.rewriter.finalize_modification(op)

    def modify(self, step: lang.Modify) -> None:
        op = self.find.op(step.op)
        self.rewriter.start_modification(op)
        if step.operands is not None:
            op.set_operands(self.find.values(step.operands))
        for index, block in enumerate([self.find.block(each) for each in step.successors or ()]):
            op.set_successor(index, block)
        op.attributes = _updated(op.attributes, step.attributes)
        op.properties = _updated(op.properties, step.properties)
        if step.sync_function_type:
            entry = self.find.block(ref.Body(step.op))
            op.properties["function_type"] = function_type(types_of(entry.arguments))
        if step.cancel:
            self.rewriter.cancel_modification(op)
        else:
            self.rewriter.finalize_modification(op)

    def move_op(self, step: lang.MoveOp) -> None:
        self.rewriter.move_op(self.find.op(step.op), self.find.place(step.to))

    def create_block(self, step: lang.CreateBlock) -> None:
        where = step.op, step.region, step.before
        region, before = (Region(), None) if step.detached else self._destination(*where)
        block = Block()
        for type in self.find.types(step.types):
            block.add_argument(type, self.new_id)
        self.rewriter.insert_block(block, region, before)
        self.find.created_blocks[self.index], self.find.here = block, InsertPoint(block)

    def erase_block(self, step: lang.EraseBlock) -> None:
        self.rewriter.erase_block(self.find.block(step.block))

    def split_block(self, step: lang.SplitBlock) -> None:
        self.find.created_blocks[self.index] = self.rewriter.split_block(self.find.place(step.at))

    def inline_block(self, step: lang.InlineBlock) -> None:
        block, at = self.find.block(step.block), self.find.place(step.at)
        values = self.find.values(step.arguments)
        self.note(block.arguments, [[value] for value in values])
        self.rewriter.inline_block(block, at, values)
        if self.find.here and self.find.here.block is block:
            self.find.here = InsertPoint(at.block, self.find.here.op or at.op)

    def move_block(self, step: lang.MoveBlock) -> None:
        block, before = self.find.block(step.block), self.find.block(step.before)
        self.rewriter.move_block(block, present(before.region), before)

    def inline_region(self, step: lang.InlineRegion) -> None:
        source = item(self.find.op(step.op).regions, step.region)
        region, before = self._destination(step.into, step.into_region, step.before)
        self.rewriter.inline_region(source, region, before)

    def fail(self, step: lang.Fail) -> bool:
        return False

    def _destination(
        self, op: ref.OpRef, region: int, before: ref.BlockRef | None
    ) -> tuple[Region, Block | None]:
        if before is None:
            return item(self.find.op(op).regions, region), None
        block = self.find.block(before)
        return present(block.region), block


def misuse(pattern: str, step: tuple[int, lang.Step] | None, root: Operation, rule: str) -> str:
    where = f", step {step[0]} ({step[1].tag()})" if step else ""
    return f"pattern '{pattern}'{where}, on op '{root.id}': {rule}"


def _updated(attributes: Attributes, changes: dict[str, str | None]) -> Attributes:
    return {name: text for name, text in (attributes | changes).items() if text is not None}
