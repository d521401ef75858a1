"""The preconditions of the rewriter.

Release builds of MLIR assert none of them: breaking one corrupts memory, and looks like a bug in
the driver. So the model checks each, and a case that breaks one is never blamed on anyone else.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from refmodel.checks.dominance import NearbyDominance
from refmodel.dialect import is_driver_cast
from refmodel.errors import MisuseError
from refmodel.ir.core import Block, InsertPoint, Operation, Region, Value, types_of
from refmodel.ir.dominance import reachable_blocks
from refmodel.ir.invariants import complaint
from refmodel.ir.traits import CAST, MODULE, traits
from refmodel.ir.verifier import Verifier
from refmodel.patterns.language import Modify, Step
from refmodel.patterns.matcher import Groups
from refmodel.rewriting.rewriter import Rewriter, UserFilter
from refmodel.rewriting.steps import misuse

Where = tuple[int, Step] | None


class Checker:
    """A method that has the name of one of the rewriter's holds the preconditions of that call."""

    def __init__(self, rewriter: Rewriter) -> None:
        self.rewriter = rewriter
        self.dominance = NearbyDominance()

    def start(self, pattern: str, root: Operation) -> None:
        self.pattern = pattern
        self.root = root
        self.step: Where = None
        self.mutated = False
        self.first_change: Where = None  # The step that set `mutated`.
        self.touched_root = False
        self.root_operands = list(root.operands)
        self.ends: dict[Block, Operation | None] = {}  # How each changed block used to end.
        # Dominance is judged last, as the control flow may be half built between two steps.
        self.users: list[tuple[Where, Operation]] = []

    def say(self, rule: str) -> str:
        return misuse(self.pattern, self.step, self.root, rule)

    def require(self, holds: object, rule: str) -> None:
        if not holds:
            raise MisuseError(self.say(rule))

    def change_op(self, op: Operation) -> None:
        if op.block:
            self.ends.setdefault(op.block, op.block.last)
        self.mutated = True
        self.require(not self.rewriter.is_gone(op), "the op was already replaced or erased")
        self.require(not is_driver_cast(op), "a cast of the driver's must be left alone")

    def change_region(self, region: Region) -> None:
        self.mutated = True
        gone = region.parent is not None and self.rewriter.is_gone(region.parent)
        self.require(not gone, "nothing may move into or out of a replaced or erased op")

    def change_block(self, block: Block) -> None:
        self.ends.setdefault(block, block.last)
        self.require(block.region, "the block was already converted or erased")
        assert block.region is not None
        self.change_region(block.region)

    def will_use(self, ops: Iterable[Operation]) -> None:
        self.users += ((self.step, op) for op in ops)

    def can_branch(self, op: Operation) -> None:
        if not self.rewriter.is_gone(op):
            self.require(all(b.region for b in op.successors), "a branch leads to an erased block")

    def clone(self, op: Operation) -> None:
        self.require(not self.rewriter.is_gone(op), "the op was already replaced or erased")

    def insert_op(self, op: Operation, at: InsertPoint) -> None:
        self.change_block(at.block)
        self.require(not is_driver_cast(op), "a pattern's own cast needs an attribute")
        is_sound_cast = op.results and not op.properties
        self.require(op.name != CAST or is_sound_cast, "a cast needs a result and no properties")
        whole = (complaint(op) or ("", ""))[0] != "count"
        self.require(
            whole and ("value" in op.properties or not traits(op).constant), "malformed op"
        )
        self.will_use(op.walk())

    def insert_or_fold(self, op: Operation, at: InsertPoint) -> None:
        self.insert_op(op, at)
        self.require(op.results, "the op needs a result")

    def never_inserted(self, op: Operation, applied: bool) -> None:
        """The op is the pattern's own, so nothing of the driver's may be in it or lead to it."""
        self.require(not any(result.uses for result in op.results), "a detached op stays in use")
        filled = any(region.blocks for region in op.regions)
        self.require(not (filled and applied), "a detached op keeps the blocks that it was given")

    def insert_detached(self, op: Operation, at: InsertPoint) -> None:
        self.require(op.block is None and op.name != MODULE, "the op is not detached")
        self.require(not _encloses(op, at.block), "an op cannot be inserted into itself")
        self.insert_op(op, at)

    def insert_cloned_blocks(
        self, blocks: Sequence[Block], region: Region, before: Block | None
    ) -> None:
        self.require(blocks, "an empty region cannot be cloned")
        self.change_region(region)
        self.will_use(op for block in blocks for op in block.walk())

    def modify(self, op: Operation, step: Modify) -> None:
        mutated = self.mutated
        self.change_op(op)
        if step.cancel:
            self.mutated = mutated
            self.cancel(step)
        self.touched_root |= op is self.root and not step.cancel
        self.require(not (step.properties and op.name == CAST), "a cast has no properties")
        same_count = step.successors is None or len(step.successors) == len(op.successors)
        self.require(same_count, "the number of successors cannot change")
        self.will_use([op])

    def cancel(self, step: Modify) -> None:
        unchanged = step == Modify(step.op, cancel=True)
        self.require(unchanged, "only rollback mode undoes a cancelled change")

    def move_op(self, op: Operation, to: InsertPoint) -> None:
        self.change_op(op)
        self.change_block(to.block)
        self.require(op.block and not _encloses(op, to.block), "an op cannot move into itself")
        self.will_use(op.walk())
        self.will_use(user for result in op.results for user in result.users())

    def replace_op(self, op: Operation, values: Sequence[Value]) -> None:
        self.replace_op_with_multiple(op, [[value] for value in values])

    def replace_op_with_multiple(self, op: Operation, groups: Groups) -> None:
        self.change_op(op)
        self.require(op.block, "the top op cannot be replaced")
        self.require(len(groups) == len(op.results), "one replacement is needed for each result")
        own = any(value.owner is op for group in groups for value in group)
        self.require(not own, "an op cannot be replaced with its own result")
        self.can_take_apart(op)
        self.touched_root |= op is self.root
        for result, group in zip(op.results, groups, strict=True):
            self.replace_uses(result, group)

    def replace_uses(self, old: Value, new: Sequence[Value]) -> None:
        self.mutated = True
        self.require(types_of(new) == [old.type], "a replacement must have the same type")
        self.will_use(old.users())

    def replace_uses_step(self, old: Value, new: Sequence[Value]) -> None:
        self.replace_uses(old, new)

    def replace_uses_if(self, old: Value, new: Sequence[Value], chosen: UserFilter) -> None:
        self.replace_uses(old, new)

    def erase_op(self, op: Operation) -> None:
        self.change_op(op)
        self.require(op.block, "the top op cannot be erased")
        self.touched_root |= op is self.root
        self.unused(op.results, op.walk())
        self.can_take_apart(op)

    def can_take_apart(self, op: Operation) -> None:
        """An erasure follows the branches within the op, to erase users before definitions."""
        self.stay_in_region(each for each in op.walk()[1:] if not self.rewriter.is_gone(each))

    def stay_in_region(self, ops: Iterable[Operation]) -> None:
        leaves = (block.region not in (op.region, None) for op in ops for block in op.successors)
        self.require(not any(leaves), "a branch leads out of its region")

    def unused(self, values: Iterable[Value], erased: list[Operation]) -> None:
        users = {user for value in values for user in value.users()}
        self.require(users.issubset(erased), "an erased value stays in use")

    def erase_block(self, block: Block) -> None:
        self.change_block(block)
        self.no_predecessors(block, besides=block)
        results = [result for op in block.ops() for result in op.results]
        self.unused(block.arguments + results, block.walk())
        self.erase_last_to_first(block)
        for op in block.ops():
            self.can_take_apart(op)

    def erase_last_to_first(self, block: Block) -> None:
        """Unlike `eraseOp` on its parent, `eraseBlock` drops no uses that a graph region allows."""
        erased: set[Operation] = set()
        for op in reversed(block.ops()):
            unused = all(erased.issuperset(result.users()) for result in op.results)
            self.require(unused, "a value in the block is used before its definition")
            erased.update(op.walk())

    def no_predecessors(self, block: Block, besides: Block | None = None) -> None:
        live = [op for op in block.users() if not self.rewriter.is_gone(op)]
        self.require(all(op.block is besides for op in live), "the block has predecessors")

    def inline_block(self, block: Block, at: InsertPoint, values: Sequence[Value]) -> None:
        self.change_block(block)
        self.change_block(at.block)
        self.no_predecessors(block)
        inside = at.block is block or any(_encloses(op, at.block) for op in block.ops())
        self.require(not inside, "a block cannot be inlined into itself")
        self.require(len(values) == len(block.arguments), "one value is needed for each argument")
        for argument, value in zip(block.arguments, values, strict=True):
            self.replace_uses(argument, [value])
        self.will_use(block.walk())

    def insert_block(self, block: Block, region: Region, before: Block | None) -> None:
        self.ends.setdefault(block, block.last)
        self.change_region(region)

    def split_block(self, at: InsertPoint) -> None:
        self.change_block(at.block)

    def move_block(self, block: Block, region: Region, before: Block | None) -> None:
        self.move_blocks([block], region)

    def move_blocks(self, blocks: Sequence[Block], to: Region) -> None:
        self.change_region(to)
        around = {op.block for op in to.parent.ancestors()} if to.parent else set()
        for block in blocks:
            self.change_block(block)
            self.require(block not in around, "a block cannot move into itself")
            self.will_use(block.walk())

    def inline_region(self, source: Region, to: Region, before: Block | None) -> None:
        self.require(source is not to, "a region cannot be inlined into itself")
        self.change_region(source)
        self.move_blocks(source.blocks, to)

    def failure(self) -> None:
        self.unchanged("this driver cannot undo a pattern that mutates and fails")

    def unchanged(self, rule: str) -> None:
        if self.mutated:
            raise MisuseError(misuse(self.pattern, self.first_change, self.root, rule))

    def success(self) -> None:
        self.step = None
        self.require(self.changed_root(), "a pattern that succeeds must replace or modify its root")
        self.terminated(Verifier(self.dominance))
        for self.step, user in self.users:  # noqa: B020
            self.can_branch(user)
            for operand in user.operands:
                self.can_use(operand, user)

    def changed_root(self) -> bool:
        """PatternRewriter.md requires the root to be "updated in-place, replaced, or erased".

        It is also updated when one of its operands is replaced, and erased with an op around it.
        """
        rewired = self.root.operands != self.root_operands
        return self.touched_root or rewired or self.rewriter.is_gone(self.root)

    def terminated(self, verifier: Verifier) -> None:
        """The driver reads the control flow between two patterns, so each must leave it whole.

        An unregistered op may be a terminator, but does not become one by being left last.
        """
        placed = {user for _, user in self.users}
        for block, end in self.ends.items():
            owner, region = block.parent, block.region
            branches = (*block.users(), block.last)
            self.stay_in_region(op for op in branches if op and op.parent)
            if owner and region and verifier.needs_terminators(owner, region):
                exposed = end and traits(end).terminator and block.last not in (end, *placed)
                known = block.last and traits(block.last).terminator
                whole = known or not (exposed or any(verifier.check_terminator(owner, block)))
                self.require(whole or self.rewriter.is_gone(owner), "a block has no terminator")

    def can_use(self, value: Value, user: Operation) -> None:
        if not self.rewriter.is_gone(user):
            ordered = self.dominance.dominates_use(value, user) or _is_unreachable(user)
            visible = ordered and _in_scope(value, user)
            self.require(visible, f"a value does not dominate its use by '{user.id}'")


def _encloses(op: Operation, block: Block) -> bool:
    return block.parent is not None and op in block.parent.ancestors()


def _is_unreachable(op: Operation) -> bool:
    return op.region is not None and op.block not in reachable_blocks(op.region)


def _in_scope(value: Value, user: Operation) -> bool:
    """Whether the value's region is around the user, with no isolated op between them."""
    home = value.block.region if value.block else None
    for op in user.ancestors():
        if op is not user and traits(op).isolated:
            return False
        if op.region is home:
            return home is not None
    return False
