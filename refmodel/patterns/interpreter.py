"""Runs a pattern: its guards, then one rewriter call for each step.

Adapters mirror this file, less the calls to `check`, which catch misuse.
"""

from __future__ import annotations

from refmodel import dialect
from refmodel.case import Case
from refmodel.errors import MisuseError
from refmodel.ir.core import Attributes, Block, Operation, Region, clone, types_of
from refmodel.outcome import Attempt
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.matcher import Matcher, UnresolvedError, item, present
from refmodel.patterns.misuse import Checker
from refmodel.rewriter import Rewriter


class Interpreter:
    """Applies a case's patterns through one rewriter, and adds each attempt to `trace`."""

    def __init__(self, case: Case, rewriter: Rewriter, trace: list[Attempt]) -> None:
        self.case = case
        self.rewriter = rewriter
        self.trace = trace

    def apply(self, pattern: lang.Pattern, op: Operation) -> bool:
        attempt = Attempt(pattern.name, op.id, op.name, "no-match")
        self.trace.append(attempt)
        matcher = Matcher(self.case, op)
        if matcher.matches(pattern):
            Rewrite(pattern, matcher, self.rewriter, Checker(self.rewriter), attempt).run()
        return attempt.result == "applied"


class Rewrite:
    """The steps of one pattern at one root."""

    def __init__(
        self,
        pattern: lang.Pattern,
        find: Matcher,
        rewriter: Rewriter,
        check: Checker,
        attempt: Attempt,
    ) -> None:
        self.pattern = pattern
        self.find = find
        self.rewriter = rewriter
        self.check = check
        self.attempt = attempt
        self.index = 0

    @property
    def new_id(self) -> str:
        return f"{self.attempt.op}/{self.pattern.name}.{self.index}"

    def run(self) -> None:
        self.check.start(self.pattern.name, self.find.root)
        self.attempt.result = "failed"
        for index, step in enumerate(self.pattern.steps):
            self.index = index
            self.check.step = index, step
            try:
                if not self.perform(step):
                    self.check.failure()
                    return
            except UnresolvedError:
                rule = "a reference names nothing, or an op that was already replaced or erased"
                raise MisuseError(self.check.say(rule)) from None
        self.check.success()
        self.attempt.result = "applied"

    def perform(self, step: lang.Step) -> bool:
        """Run the method named after the step. Only a step that can fail returns anything."""
        method = getattr(self, step.tag(), None)
        if method is None:
            raise MisuseError(self.check.say("only a conversion has this step"))
        return method(step) is not False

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
        self._insert(op, step.at)

    def clone(self, step: lang.Clone) -> None:
        original = self.find.op(step.op)
        self.check.clone(original)
        copy = clone(original)
        for op in copy.walk():
            op.id = self.new_id if op is copy else f"{self.new_id}/{op.id}"
            for block in (block for region in op.regions for block in region.blocks):
                for argument in block.arguments:
                    argument.id = f"{self.new_id}/{argument.id}"
        self._insert(copy, step.at)

    def _insert(self, op: Operation, place: ref.Place) -> None:
        at = self.find.place(place)
        self.check.insert_op(op, at)
        self.rewriter.insert_op(op, at)
        self.find.created_ops[self.index] = op

    def replace(self, step: lang.Replace) -> None:
        op, values = self.find.op(step.op), self.find.values(step.values)
        self.check.replace_op(op, [[value] for value in values])
        self.rewriter.replace_op(op, values)

    def replace_uses(self, step: lang.ReplaceUses) -> None:
        old, new = item(self.find.values([step.value]), 0), self.find.values(step.values)
        self.check.replace_uses(old, new)
        self.rewriter.replace_all_uses(old, new[0])

    def erase(self, step: lang.Erase) -> None:
        op = self.find.op(step.op)
        self.check.erase_op(op)
        self.rewriter.erase_op(op)

    def modify(self, step: lang.Modify) -> None:
        op = self.find.op(step.op)
        self.check.modify(op, step)
        self.rewriter.start_modification(op)
        if step.operands is not None:
            op.set_operands(self.find.values(step.operands))
        for index, block in enumerate([self.find.block(each) for each in step.successors or ()]):
            op.set_successor(index, block)
        op.attributes = _updated(op.attributes, step.attributes)
        op.properties = _updated(op.properties, step.properties)
        if step.sync_function_type:
            entry = self.find.block(ref.Body(step.op))
            op.properties["function_type"] = dialect.function_type(types_of(entry.arguments))
        if step.cancel:
            self.rewriter.cancel_modification(op)
        else:
            self.rewriter.finalize_modification(op)

    def move_op(self, step: lang.MoveOp) -> None:
        op, to = self.find.op(step.op), self.find.place(step.to)
        self.check.move_op(op, to)
        self.rewriter.move_op(op, to)

    def create_block(self, step: lang.CreateBlock) -> None:
        region, before = self._destination(step.op, step.region, step.before)
        block = Block()
        for type in self.find.types(step.types):
            block.add_argument(type, self.new_id)
        self.check.change_region(region)
        self.rewriter.insert_block(block, region, before)
        self.find.created_blocks[self.index] = block

    def erase_block(self, step: lang.EraseBlock) -> None:
        block = self.find.block(step.block)
        self.check.erase_block(block)
        self.rewriter.erase_block(block)

    def split_block(self, step: lang.SplitBlock) -> None:
        at = self.find.place(step.at)
        self.check.change_block(at.block)
        self.find.created_blocks[self.index] = self.rewriter.split_block(at)

    def inline_block(self, step: lang.InlineBlock) -> None:
        block, at = self.find.block(step.block), self.find.place(step.at)
        values = self.find.values(step.arguments)
        self.check.inline_block(block, at, values)
        self.rewriter.inline_block(block, at, values)

    def move_block(self, step: lang.MoveBlock) -> None:
        block, before = self.find.block(step.block), self.find.block(step.before)
        region = present(before.region)
        self.check.move_blocks([block], region)
        self.rewriter.move_block(block, region, before)

    def inline_region(self, step: lang.InlineRegion) -> None:
        source = item(self.find.op(step.op).regions, step.region)
        region, before = self._destination(step.into, step.into_region, step.before)
        self.check.inline_region(source, region)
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


def _updated(attributes: Attributes, changes: dict[str, str | None]) -> Attributes:
    return {name: text for name, text in (attributes | changes).items() if text is not None}
