"""A small conversion driver and its adapter. Copy it, and swap in your own IR and driver.

    mlir-conformance run --impl py:examples.conversion_adapter:ADAPTER

It borrows the model's IR, and the model's `Matcher` to resolve references and test guards.
"""

from __future__ import annotations

from collections.abc import Callable

import refmodel
from refmodel.case import Case
from refmodel.ir.core import Block, Operation, Region, Value
from refmodel.ir.printer import print_op
from refmodel.outcome import Outcome
from refmodel.patterns import language as lang
from refmodel.patterns.matcher import Matcher

GUARDS = "named", "has_attribute", "has_blocks", "same_types", "overlap", "not"
STEPS = "create", "replace", "erase", "inline_region", "fail"


class Adapter:
    """All that the suite sees."""

    name = "example"
    version = "1"
    capabilities = frozenset(
        {"conversion", "conversion:full", "conversion:rollback", "conversion:fold-never"}
        | {"benefit", "any-op"}
        | {f"guard:{kind}" for kind in GUARDS}
        | {f"step:{kind}" for kind in STEPS}
    )

    def run(self, case: Case) -> Outcome:
        module = refmodel.parse(case.ir)
        failure = Driver(case).convert(module)
        status = "failure" if failure else "success"
        return Outcome(status, print_op(module, ids=True), failure)


ADAPTER = Adapter()


def apply(case: Case, pattern: lang.Pattern, root: Operation, rewriter: Driver) -> bool:
    """The pattern interpreter: the guards, then one rewriter call for each step."""
    find = Matcher(case, root, [rewriter.lookup(operand) for operand in root.operands])
    if not find.matches(pattern):
        return False
    for index, step in enumerate(pattern.steps):
        match step:
            case lang.Create():
                op = find.created_ops[index] = build(step, find)
                op.id = f"{root.id}/{pattern.name}.{index}"
                rewriter.insert(op, *find.place(step.at))
            case lang.Replace():
                rewriter.replace(find.op(step.op), find.values(step.values))
            case lang.Erase():
                rewriter.replace(find.op(step.op), [])
            case lang.InlineRegion():
                before = step.before and find.block(step.before)
                into = before.region if before else find.op(step.into).regions[step.into_region]
                rewriter.inline_region(find.op(step.op).regions[step.region], into, before)
            case lang.Fail():
                return False
    return True


def build(step: lang.Create, find: Matcher) -> Operation:
    like = find.op(step.like) if step.like else Operation("")
    return Operation(
        step.name,
        find.values(step.operands),
        find.types(step.types),
        attributes=like.attributes | step.attributes,
        properties=like.properties | step.properties,
        successors=[find.block(block) for block in step.successors] or like.successors,
        regions=step.regions,
    )


def is_legal(case: Case, op: Operation) -> bool | None:
    """The conversion target. None for an unknown op. Without type rules, all types are legal."""
    rule = case.target.ops.get(op.name) or case.target.dialects.get(op.name.partition(".")[0])
    if rule is None:
        return None
    if rule.action == "dynamic":
        return rule.attribute is None or rule.attribute in op.attributes
    return rule.action == "legal"


def is_recursively_legal(case: Case, op: Operation) -> bool:
    rule = case.target.ops.get(op.name)
    return bool(rule and rule.recursive and is_legal(case, op))


class Driver:
    """The part under test. Replacements wait for the end, and all else is logged to be undone."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.patterns = sorted(case.patterns, key=lambda pattern: -pattern.benefit)
        self.created: list[Operation] = []
        self.replaced: dict[Operation, list[Value]] = {}
        self.undo: list[Callable[[], object]] = []

    def convert(self, module: Operation) -> str | None:
        """The class of the failure, if it fails."""
        full = self.case.conversion.mode == "full"
        for op in module.walk():
            if not self.legalize(op) and (full or is_legal(self.case, op) is False):
                self.roll_back(0)
                return "illegal-op"
        return self.commit()

    def legalize(self, op: Operation, active: tuple[lang.Pattern, ...] = ()) -> bool:
        exempt = (o in self.replaced or is_recursively_legal(self.case, o) for o in op.ancestors())
        if is_legal(self.case, op) or any(exempt):
            return True
        for pattern in self.patterns:
            if pattern in active and not pattern.bounded:
                continue
            checkpoint, first = len(self.undo), len(self.created)
            if apply(self.case, pattern, op, self) and all(
                self.legalize(new, (*active, pattern)) for new in self.created[first:]
            ):
                return True
            self.roll_back(checkpoint)
        return False

    def lookup(self, value: Value) -> list[Value]:
        """The latest replacement. The result of an erased op has none, and stands for itself."""
        while values := self.replaced.get(value.defining_op):
            value = values[value.index]
        return [value]

    def insert(self, op: Operation, block: Block, before: Operation | None) -> None:
        block.insert(op, before)
        self.created.append(op)
        self.undo.append(lambda: self.created.pop().erase())

    def replace(self, op: Operation, values: list[Value]) -> None:
        self.replaced[op] = values
        self.undo.append(self.replaced.popitem)

    def inline_region(self, source: Region, into: Region, before: Block | None) -> None:
        blocks = list(source.blocks)
        move(blocks, into, before)
        self.undo.append(lambda: move(blocks, source, None))

    def roll_back(self, checkpoint: int) -> None:
        while len(self.undo) > checkpoint:
            self.undo.pop()()

    def commit(self) -> str | None:
        for op in self.replaced:
            op.erase()
        for old in (result for op in self.replaced for result in op.results if result.uses):
            [new] = self.lookup(old)
            if new.type != old.type or new.defining_op in self.replaced:
                return "materialization"
            old.replace_all_uses_with(new)
        return None


def move(blocks: list[Block], into: Region, before: Block | None) -> None:
    for block in blocks:
        block.detach()
        into.insert(block, before)
