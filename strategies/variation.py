"""Cases around a given one: its patterns, target and converter, on other IR and another config.

We know nothing of a user's ops, so each op that an edit leaves has the name, attributes and types
of one that the user wrote. Only a bystander is new, which stands for the rest of a program.
"""

from __future__ import annotations

from itertools import count
from typing import TypeVar

from msgspec.structs import replace

from refmodel.case import Case
from refmodel.ir.core import Operation, Type, Value, clone
from refmodel.ir.parser import parse
from refmodel.ir.printer import print_op
from refmodel.ir.scanner import quote
from refmodel.ir.traits import inherent, traits
from refmodel.ir.verifier import verify
from strategies.choices import Choices, Stream

T = TypeVar("T")

BYSTANDER = "other.op"

_OPTIONS: dict[str, dict[str, tuple[object, ...]]] = {
    "conversion": {
        "rollback": (True, False),
        "folding": ("never", "before-patterns", "after-patterns"),
    },
    "greedy": {
        "top_down": (False, True),
        "fold": (False, True),
        "merge_constants": (False, True),
        "simplify": ("disabled", "normal", "aggressive"),
    },
}
"""The options that a pass may set without asking the author of the patterns."""


def varied(case: Case, choices: Choices) -> Case:
    editor = _Editor(case)
    for draw in choices.ops:
        editor.edit(draw)
    if not verify(editor.module):
        case = replace(case, ir=print_op(editor.module, ids=True))
    return _with_other_config(case, choices.named("config"))


def _with_other_config(case: Case, draw: Stream) -> Case:
    options = _OPTIONS.get(case.driver, {}).items()
    changes = {name: draw[name].pick(values) for name, values in options if draw.chance(50)}
    if ops := getattr(case.config, "ops", None):
        changes["ops"] = tuple(_shuffled(draw["ops"], list(ops)))
    case = replace(case, listener=draw["listener"].chance(50))
    return replace(case, **{case.driver: replace(case.config, **changes)}) if case.config else case


def _shuffled(draw: Stream, items: list[T]) -> list[T]:
    return sorted(items, key=lambda _: draw.below(256))


class _Editor:
    def __init__(self, case: Case) -> None:
        self.module = parse(case.ir)
        self.ids = (id for number in count() if quote(id := f"v{number}") not in case.ir)
        regions = (each.op for each in (case.greedy.region, case.greedy.scope) if each)
        self.named = {*(getattr(case.config, "ops", None) or ()), *regions}
        self.edits = [
            self.rewire,
            self.repeat,
            self.copy,
            self.drop,
            self.swap,
            self.shuffle_blocks,
        ]
        # A full conversion, or a rule for unknown ops, says that the program has nothing else.
        if case.driver != "conversion" or not (
            case.conversion.mode == "full" or case.target.unknown
        ):
            self.edits += [self.add_user, self.add_definer]

    def edit(self, draw: Stream) -> None:
        if ops := self.module.walk()[1:]:
            draw.pick(self.edits)(draw, ops[(draw.below(256) << 8 | draw.below(256)) % len(ops)])

    def rewire(self, draw: Stream, op: Operation) -> None:
        if op.operands:
            index = draw.below(len(op.operands))
            if others := _visible(op, op.operands[index].type):
                op.set_operand(index, draw.pick(others))

    def repeat(self, draw: Stream, op: Operation) -> None:
        """The copy comes first, and the op takes its results where the types allow."""
        if _is_movable(op):
            results = {each.type: each for each in self.insert(clone(op), op).results}
            if draw.chance(60):
                op.set_operands([results.get(each.type, each) for each in op.operands])

    def copy(self, draw: Stream, op: Operation) -> None:
        """Put an op from elsewhere before this one, with the operands that there are."""
        models = [each for each in self.module.walk() if _is_movable(each) and not each.regions]
        if models and not inherent(op, "sym_name"):
            copy = clone(draw.pick(models))
            options = [_visible(op, operand.type) for operand in copy.operands]
            copy.set_operands([draw.pick(each) for each in options] if all(options) else [])
            if all(options):
                self.insert(copy, op)

    def drop(self, draw: Stream, op: Operation) -> None:
        used = [result for result in op.results if result.uses]
        options = [_visible(op, result.type) for result in used]
        if (
            _is_movable(op)
            and all(options)
            and self.named.isdisjoint(each.id for each in op.walk())
        ):
            for result, others in zip(used, options, strict=True):
                result.replace_all_uses_with(draw.pick(others))
            op.erase()

    def swap(self, draw: Stream, op: Operation) -> None:
        block, later = op.block, op.next
        if block and later and (_is_movable(later) or inherent(later, "sym_name")):
            operands = {operand for each in later.walk() for operand in each.operands}
            if operands.isdisjoint(op.results):
                later.detach()
                block.insert(later, op)

    def shuffle_blocks(self, draw: Stream, op: Operation) -> None:
        if region := op.region:
            for block in _shuffled(draw, region.blocks[1:]):
                block.detach()
                region.insert(block)

    def add_user(self, draw: Stream, op: Operation) -> None:
        if op.operands:
            self.insert(Operation(BYSTANDER, [draw.pick(op.operands)]), op)

    def add_definer(self, draw: Stream, op: Operation) -> None:
        if op.operands:
            index = draw.below(len(op.operands))
            definer = self.insert(Operation(BYSTANDER, [], [op.operands[index].type]), op)
            op.set_operand(index, definer.results[0])

    def insert(self, new: Operation, before: Operation) -> Operation:
        assert before.block is not None
        before.block.insert(new, before)
        for op in new.walk():
            op.id = next(self.ids)
            for block in (block for region in op.regions for block in region.blocks):
                for argument in block.arguments:
                    argument.id = next(self.ids)
        return new


def _is_movable(op: Operation) -> bool:
    """An unregistered op that ends a block may be its terminator, except in a module."""
    may_end = not traits(op).registered and op.next is None and op.parent and op.parent.parent
    is_fixed = traits(op).terminator or op.successors or inherent(op, "sym_name") or may_end
    return op.block is not None and not is_fixed


def _visible(user: Operation, type: Type) -> list[Value]:
    """Values that the op may use, even if no region around it is a graph region."""
    found: list[Value] = []
    for op in user.ancestors():
        if not (op.block and op.region) or (op is not user and traits(op).isolated):
            break
        entry = op.region.blocks[0]
        for block in dict.fromkeys([entry, op.block]):
            ops = block.ops()
            earlier = ops[: ops.index(op) if block is op.block else -1]
            found += [*block.arguments, *(result for each in earlier for result in each.results)]
    return [value for value in found if value.type == type]
