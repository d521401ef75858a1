"""Whatever the rewriter does, rolling back to any checkpoint undoes it."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

import refmodel
from refmodel.conversion.rewriter import Signature
from refmodel.conversion.rollback import RollbackRewriter
from refmodel.ir.core import Block, InsertPoint, Operation, clone
from refmodel.observers.listener import Listener
from refmodel.patterns.converter import Converter
from refmodel.rewriting.parts import Context, Parts
from strategies import Profile, seeded_case

picks = st.integers(0, 255)
types = st.lists(st.sampled_from(["i16", "i32", "i64"]), max_size=2)
CONVERTER = Converter({"i32": ("i64",), "i64": ("i16", "i16"), "i16": ()})


def pick(options, number):
    return options[number % len(options)]


def blocks_of(op):
    return [block for each in op.walk() for region in each.regions for block in region.blocks]


def values_of(op):
    arguments = [argument for block in blocks_of(op) for argument in block.arguments]
    return arguments + [result for each in op.walk() for result in each.results]


class RollbackMachine(RuleBasedStateMachine):
    """The IR need not stay valid: rollback may not depend on that."""

    @initialize(seed=st.integers(0, 50))
    def start(self, seed):
        profile = Profile(on=frozenset({"regions", "blocks"}), off=frozenset({"top-level"}))
        self.module = refmodel.parse(seeded_case("conversion", seed, profile).ir)
        context = Context(refmodel.Case(driver="conversion", ir="", listener=True), Parts())
        self.listener = Listener(context)
        self.rewriter = RollbackRewriter(context)
        self.checkpoints = []
        self.checkpoint()

    def snapshot(self):
        """Ops, blocks and values compare by identity."""
        rewriter, ops = self.rewriter, self.module.walk()
        return (
            str(self.module),
            [(op, op.block, list(op.operands), list(op.successors)) for op in ops],
            [(part, set(part.uses)) for part in blocks_of(self.module) + values_of(self.module)],
            dict(rewriter.mapping.replacements),
            (set(rewriter.erased), set(rewriter.ignored), set(rewriter.casts.unresolved)),
        )

    @rule()
    def checkpoint(self):
        casts = dict(self.rewriter.mapping.casts)
        self.checkpoints.append((self.rewriter.checkpoint(), self.snapshot(), casts))

    @rule(number=picks)
    def roll_back(self, number):
        del self.checkpoints[number % len(self.checkpoints) + 1 :]
        mark, snapshot, casts = self.checkpoints[-1]
        self.rewriter.roll_back(mark)
        assert self.snapshot() == snapshot
        # As in MLIR, a cast on offer for reuse is forgotten when another displaces it.
        assert self.rewriter.mapping.casts.items() <= casts.items()
        assert not self.listener.events

    def teardown(self):
        if hasattr(self, "checkpoints"):
            self.roll_back(0)

    def ops(self):
        mine = (op for op in self.module.walk()[1:] if op not in self.rewriter.casts.unresolved)
        return [op for op in mine if not self.rewriter.is_gone(op)]

    def blocks(self):
        return [b for b in blocks_of(self.module) if not self.rewriter.is_gone(b.parent)]

    def inner_blocks(self):
        return self.blocks()[1:]

    def place(self, number, outside=()):
        block = pick([block for block in self.blocks() if block not in outside], number)
        return InsertPoint(block, pick([None, *block.ops()], number // 7))

    def fresh(self, types, number):
        op = Operation("lo.op", (), types)
        self.rewriter.insert_op(op, self.place(number))
        return op.results

    def is_replaced(self, values):
        return any(value in self.rewriter.mapping.replacements for value in values)

    @rule(types=types, at=picks, operand=picks, regions=st.integers(0, 1))
    def create(self, types, at, operand, regions):
        operands = values_of(self.module)[operand % 8 :][:2]
        self.rewriter.insert_op(
            Operation("lo.op", operands, types, regions=regions), self.place(at)
        )

    @precondition(ops)
    @rule(number=picks, at=picks)
    def clone_op(self, number, at):
        self.rewriter.insert_op(clone(pick(self.ops(), number)), self.place(at))

    @precondition(ops)
    @rule(number=picks, types=types, at=picks)
    def replace_or_erase(self, number, types, at):
        op = pick(self.ops(), number)
        if not self.is_replaced(op.results):
            self.rewriter.replace_op_with_multiple(op, [self.fresh(types, at) for _ in op.results])

    @precondition(ops)
    @rule(number=picks, other=picks, cancel=st.booleans())
    def modify(self, number, other, cancel):
        op = pick(self.ops(), number)
        self.rewriter.start_modification(op)
        op.attributes["a"] = op.properties["p"] = f"{other} : i32"
        op.set_operands(values_of(self.module)[other % 8 :][: other % 3])
        if op.successors:
            op.set_successor(0, pick(self.blocks(), other))
        (self.rewriter.cancel_modification if cancel else self.rewriter.finalize_modification)(op)

    @precondition(ops)
    @rule(number=picks, to=picks)
    def move_op(self, number, to):
        op = pick(self.ops(), number)
        self.rewriter.move_op(op, self.place(to, outside=blocks_of(op)))

    @precondition(ops)
    @rule(number=picks)
    def materialize(self, number):
        op = pick(self.ops(), number)
        stand_ins = self.rewriter.mapping.resolve(op.operands)
        if set(values_of(self.module)).issuperset([*op.operands, *stand_ins]):
            self.rewriter.converter = CONVERTER
            self.rewriter.adaptor(op)

    @precondition(ops)
    @rule(number=picks)
    def ignore(self, number):
        self.rewriter.ignore(pick(self.ops(), number).walk())

    @precondition(lambda self: values_of(self.module))
    @rule(number=picks, types=types, at=picks)
    def replace_value(self, number, types, at):
        value = pick(values_of(self.module), number)
        if not self.is_replaced([value]):
            self.rewriter.replace_value(value, self.fresh(types, at))

    @rule(types=types, before=picks)
    def create_block(self, types, before):
        block = pick(self.blocks(), before)
        self.rewriter.insert_block(Block(types), block.region, block.next_block())

    @rule(at=picks)
    def split_block(self, at):
        self.rewriter.split_block(self.place(at))

    @precondition(inner_blocks)
    @rule(number=picks)
    def erase_block(self, number):
        self.rewriter.erase_block(pick(self.inner_blocks(), number))

    def block_and_place_outside(self, number, at):
        block = pick(self.inner_blocks(), number)
        return block, self.place(at, outside=blocks_of(block.parent)[block.parent is self.module :])

    @precondition(inner_blocks)
    @rule(number=picks, at=picks)
    def inline_block(self, number, at):
        block, place = self.block_and_place_outside(number, at)
        if not self.is_replaced(block.arguments):
            values = self.fresh(["i32"] * len(block.arguments), at)
            self.rewriter.inline_block(block, place, values)

    @precondition(inner_blocks)
    @rule(number=picks, to=picks, whole_region=st.booleans())
    def move_blocks(self, number, to, whole_region):
        block, place = self.block_and_place_outside(number, to)
        if whole_region and block.parent is not self.module:
            self.rewriter.inline_region(block.region, place.block.region, None)
        else:
            self.rewriter.move_block(block, place.block.region, place.block.next_block())

    @precondition(inner_blocks)
    @rule(number=picks, types=types, appended=types, remap=st.booleans())
    def convert_signature(self, number, types, appended, remap):
        block = pick(self.inner_blocks(), number)
        if not self.is_replaced(block.arguments):
            fates = [((), self.fresh(types, 0)) if remap else (types, ()) for _ in block.arguments]
            self.rewriter.convert_signature(block, Signature(fates, appended), CONVERTER)


TestRollback = RollbackMachine.TestCase
TestRollback.settings = settings(max_examples=60, stateful_step_count=30, derandomize=True)
