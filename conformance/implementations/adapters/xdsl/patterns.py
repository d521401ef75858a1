"""A case's pattern as an xDSL pattern: each step is one call of xDSL's rewriter."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.dialects.builtin import FunctionType
from xdsl.ir import Attribute, Operation, Region
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern
from xdsl.rewriter import BlockInsertPoint

from conformance.implementations.adapters.xdsl.dialects import (
    CONTEXT,
    attribute,
    id_of,
    location,
    name_of,
)
from conformance.implementations.adapters.xdsl.references import References
from refmodel.outcome import Attempt
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref

STEPS = (
    "create",
    "clone",
    "replace",
    "replace_uses",
    "erase",
    "modify",
    "create_block",
    "inline_block",
    "inline_region",
    "fail",
)
"""xDSL's rewriter has no call that moves an op, or that moves, splits or erases a block."""


@dataclass
class CasePattern(RewritePattern):
    pattern: lang.Pattern
    trace: list[Attempt]

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if self.pattern.root not in (None, name_of(op)):
            return
        attempt = Attempt(self.pattern.name, id_of(op), name_of(op), "no-match")
        self.trace.append(attempt)
        find = References(op)
        if not all(map(find.holds, self.pattern.guards)):
            return
        attempt.result = "failed"
        for index, step in enumerate(self.pattern.steps):
            if isinstance(step, lang.Fail):
                return
            new_id = f"{attempt.op}/{self.pattern.name}.{index}"
            getattr(Step(find, rewriter, index, new_id), step.tag())(step)
        attempt.result = "applied"


@dataclass
class Step:
    find: References
    rewriter: PatternRewriter
    index: int
    new_id: str

    def create(self, step: lang.Create) -> None:
        like = step.like and self.find.op(step.like)
        attributes = _changed(like.attributes if like else {}, dict(step.attributes))
        attributes.pop("op_name__", None)  # Where xDSL keeps an unregistered op's name.
        successors = [self.find.block(block) for block in step.successors]
        op = CONTEXT.get_op(step.name).create(
            operands=self.find.values(step.operands),
            result_types=self.find.types(step.types),
            attributes=attributes,
            properties=_changed(like.properties if like else {}, dict(step.properties)),
            successors=successors or (like.successors if like else ()),
            regions=[Region() for _ in range(step.regions)],
            location=location(self.new_id),
        )
        self.find.ops[self.index] = self.rewriter.insert(op, self.find.place(step.at))

    def clone(self, step: lang.Clone) -> None:
        copy = self.find.op(step.op).clone()
        arguments = [argument for block in copy.walk_blocks() for argument in block.args]
        for op in copy.walk():
            op.location = location(self.new_id if op is copy else f"{self.new_id}/{id_of(op)}")
        for argument in arguments:
            argument.location = location(f"{self.new_id}/{id_of(argument)}")
        self.find.ops[self.index] = self.rewriter.insert(copy, self.find.place(step.at))

    def replace(self, step: lang.Replace) -> None:
        self.rewriter.replace(self.find.op(step.op), (), self.find.values(step.values))

    def replace_uses(self, step: lang.ReplaceUses) -> None:
        old, new = self.find.values([step.value]), self.find.values(step.values)
        self.rewriter.replace_all_uses_with(old[0], new[0])

    def erase(self, step: lang.Erase) -> None:
        self.rewriter.erase(self.find.op(step.op))

    def modify(self, step: lang.Modify) -> None:
        op = self.find.op(step.op)
        if step.operands is not None:
            op.operands = self.find.values(step.operands)
        if step.successors is not None:
            op.successors = [self.find.block(block) for block in step.successors]
        op.attributes = _changed(op.attributes, step.attributes)
        op.properties = _changed(op.properties, step.properties)
        if step.sync_function_type:
            inputs = self.find.block(ref.Body(step.op)).arg_types
            op.properties["function_type"] = FunctionType.from_lists(inputs, ())
        if not step.cancel:
            self.rewriter.notify_op_modified(op)

    def create_block(self, step: lang.CreateBlock) -> None:
        at = self._destination(step.op, step.region, step.before)
        block = self.rewriter.create_block(at, self.find.types(step.types))
        for argument in block.args:
            argument.location = location(self.new_id)
        self.find.blocks[self.index] = block

    def inline_block(self, step: lang.InlineBlock) -> None:
        values = self.find.values(step.arguments)
        self.rewriter.inline_block(self.find.block(step.block), self.find.place(step.at), values)

    def inline_region(self, step: lang.InlineRegion) -> None:
        at = self._destination(step.into, step.into_region, step.before)
        self.rewriter.inline_region(self.find.op(step.op).regions[step.region], at)

    def _destination(
        self, op: ref.OpRef, region: int, before: ref.BlockRef | None
    ) -> BlockInsertPoint:
        if before is None:
            return BlockInsertPoint.at_end(self.find.op(op).regions[region])
        return BlockInsertPoint.before(self.find.block(before))


def _changed(entries: dict[str, Attribute], changes: dict[str, str | None]) -> dict[str, Attribute]:
    kept = {name: value for name, value in entries.items() if name not in changes}
    return kept | {name: attribute(text) for name, text in changes.items() if text is not None}
