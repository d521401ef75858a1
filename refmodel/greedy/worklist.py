"""The worklist: which ops it admits, and which changes put an op back on it."""

from refmodel.greedy.extent import Extent
from refmodel.ir.core import Operation, Value
from refmodel.rewriting.events import BlockMoved, OpErased, OpInserted, OpModified, OpMoved
from refmodel.rewriting.parts import Context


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


class Scheduler:
    """Hears of each change, and enqueues the ops that it concerns.

    A replacement needs no rule of its own: it modifies the op's users, and then erases the op.
    """

    def __init__(self, context: Context, extent: Extent) -> None:
        self.case = context.case
        self.worklist = context.parts[Worklist]()
        self.scope = extent.scope
        self.admitted = set(extent.ops)
        self.out_of_scope: set[Operation] = set()
        self.erased: set[Operation] = set()
        context.on(OpInserted, lambda event: self.op_inserted(event.op))
        context.on(OpMoved, lambda event: self.op_moved(event.op))
        context.on(OpModified, lambda event: self.op_modified(event.op))
        context.on(BlockMoved, lambda event: self.attached(event.block.walk()))
        context.on(OpErased, lambda event: self.op_erased(event.op))

    def op_inserted(self, op: Operation) -> None:
        self.admit_new(op)
        self.enqueue(op)
        self.attached(op.walk()[1:])

    def attached(self, ops: list[Operation]) -> None:
        """An op that changed while it was detached could not be enqueued until now."""
        for op in ops:
            if op in self.out_of_scope:
                self.enqueue(op)

    def op_moved(self, op: Operation) -> None:
        self.enqueue(op)

    def op_modified(self, op: Operation) -> None:
        self.enqueue(op)

    def op_erased(self, op: Operation) -> None:
        self.enqueue_definers(op)
        self.worklist.remove(op)
        self.erased.add(op)  # In a graph region, a user of it may be erased after it.

    def admits(self, op: Operation) -> bool:
        is_admitted = self.case.greedy.strictness == "any-op" or op in self.admitted
        return is_admitted and op not in self.erased

    def admit_new(self, op: Operation) -> None:
        if self.case.greedy.strictness == "existing-and-new-ops":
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
        chain = self.within_scope(op)
        if not chain and self.case.greedy.ops is not None:  # No later iteration would find it.
            self.out_of_scope.add(op)
        for each in chain:
            if self.admits(each):
                self.worklist.push(each)

    def enqueue_definers(self, erased: Operation) -> None:
        """A value left with no user may be dead, and one left with a single user may now match."""
        for operand in erased.operands:
            if (definer := operand.defining_op) and not self.has_two_other_users(operand, erased):
                self.enqueue(definer)

    def has_two_other_users(self, value: Value, op: Operation) -> bool:
        return len(set(value.users()) - {op}) >= 2
