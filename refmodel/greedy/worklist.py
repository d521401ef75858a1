"""The worklist: which ops it admits, and which changes put an op back on it."""

from __future__ import annotations

from collections.abc import Iterable

from refmodel.ir.core import Block, Operation, Region, Value
from refmodel.listener import Listener


class Worklist:
    """A stack without repeats: pushing an op that is already waiting leaves it where it is."""

    def __init__(self) -> None:
        self.ops: dict[Operation, None] = {}

    def push(self, op: Operation) -> None:
        self.ops[op] = None

    def pop(self) -> Operation:
        return self.ops.popitem()[0]

    def remove(self, op: Operation) -> None:
        self.ops.pop(op, None)

    def reverse(self) -> None:
        self.ops = dict.fromkeys(reversed(self.ops))

    def clear(self) -> None:
        self.ops = {}


class Scheduler(Listener):
    """Hears of every change, enqueues the ops that it concerns, and tells the user's listener."""

    def __init__(
        self, scope: Region, strictness: str, existing: Iterable[Operation], observer: Listener
    ) -> None:
        self.worklist = Worklist()
        self.scope = scope
        self.strictness = strictness
        self.admitted = set(existing)
        self.observer = observer

    def admits(self, op: Operation) -> bool:
        return self.strictness == "any-op" or op in self.admitted

    def admit_new(self, op: Operation) -> None:
        if self.strictness == "existing-and-new-ops":
            self.admitted.add(op)

    def within_scope(self, op: Operation) -> list[Operation]:
        """The op and the ops around it, as far as the scope. Nothing, for an op outside it."""
        chain, region = [op], op.region
        while region is not self.scope:
            if region is None or region.parent is None:
                return []
            chain.append(region.parent)
            region = region.parent.region
        return chain

    def enqueue(self, op: Operation) -> None:
        """A pattern may look inside its root, so the ops around `op` are enqueued too."""
        for each in self.within_scope(op):
            if self.admits(each):
                self.worklist.push(each)

    def enqueue_definers(self, erased: Operation) -> None:
        """A value left with no user may be dead, and one left with a single user may now match."""
        for operand in erased.operands:
            definer = operand.defining_op
            if definer is not None and not has_two_other_users(operand, erased):
                self.enqueue(definer)

    def op_inserted(self, op: Operation) -> None:
        self.observer.op_inserted(op)
        self.admit_new(op)
        self.enqueue(op)

    def op_moved(self, op: Operation) -> None:
        # MLIR 22 also admits the op as if it were new, which breaks `greedy.strictness`.
        self.observer.op_moved(op)
        self.enqueue(op)

    def op_modified(self, op: Operation) -> None:
        self.observer.op_modified(op)
        self.enqueue(op)

    def op_replaced(self, op: Operation) -> None:
        # Its users are about to be modified, which enqueues them.
        self.observer.op_replaced(op)

    def op_erased(self, op: Operation) -> None:
        self.observer.op_erased(op)
        self.enqueue_definers(op)
        self.worklist.remove(op)

    def block_inserted(self, block: Block) -> None:
        self.observer.block_inserted(block)

    def block_moved(self, block: Block) -> None:
        self.observer.block_moved(block)

    def block_erased(self, block: Block) -> None:
        self.observer.block_erased(block)


def has_two_other_users(value: Value, op: Operation) -> bool:
    users = {op}
    for user, _ in value.uses:
        users.add(user)
        if len(users) > 2:
            return True
    return False
