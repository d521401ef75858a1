"""Folding an op, and merging and hoisting constants."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from refmodel import dialect
from refmodel.ir.core import InsertPoint, Operation, Region, Value
from refmodel.listener import Listener
from refmodel.outcome import Attempt
from refmodel.rewriter import Rewriter


def try_fold(rewriter: Rewriter, op: Operation, trace: list[Attempt]) -> bool:
    results = dialect.fold(op)
    if results is None:
        return False
    if op.name != dialect.CAST:
        trace.append(Attempt(None, op.id, op.name, "applied"))
    if not results:
        rewriter.finalize_modification(op)
        return True
    values = materialize(op, results)
    if values is None or stays_in_use(op, values):
        return False
    for result, value in zip(results, values, strict=True):
        if isinstance(result, str) and value.defining_op:
            rewriter.insert_op(value.defining_op, InsertPoint.before(op))
    rewriter.replace_op(op, values)
    return True


def materialize(op: Operation, results: Sequence[Value | str]) -> list[Value] | None:
    """A value for each fold result, with new constants detached. None if the dialect declines."""
    values = []
    for result, old in zip(results, op.results, strict=True):
        if isinstance(result, Value):
            values.append(result)
            continue
        home = dialect.dialect_of(op.name)
        constant = dialect.materialize_constant(home, result, old.type, op.id)
        if constant is None:
            return None
        values += constant.results
    return values


def stays_in_use(op: Operation, values: Sequence[Value]) -> bool:
    """Whether another op would still use `op` once each result in turn is replaced.

    In a cycle, a cast can fold to its own results. MLIR 22 erases it all the same.
    """
    used = {result for result in op.results if any(user is not op for user, _ in result.uses)}
    for result, value in zip(op.results, values, strict=True):
        if result in used:
            used.remove(result)
            used.add(value)
    return any(value.owner is op for value in used)


class ConstantPool:
    """The constants met in one sweep over the IR, one of each in each barrier region.

    A constant that leaves its block, or stands for several, loses its location, and with it its id.
    """

    def __init__(self, rewriter: Rewriter, observer: Listener) -> None:
        self.rewriter = rewriter
        self.observer = observer
        self.known: dict[Hashable, Operation] = {}
        self.placed: set[Operation] = set()
        self.changed = False

    def keeps(self, op: Operation) -> bool:
        """Merge a constant into an equal one, or else hoist it and say that it stays."""
        home = barrier(op)
        kept = self.known.setdefault((home, identity(op)), op)
        if kept is not op:
            self.merge(op, kept)
            return False
        if not self.is_in_place(op, home):
            self.hoist(op, home)
        self.placed.add(op)
        return True

    def merge(self, op: Operation, kept: Operation) -> None:
        self.rewriter.replace_op(op, kept.results)
        kept.id = ""
        self.changed = True

    def is_in_place(self, op: Operation, home: Region) -> bool:
        return op.block is home.blocks[0] and (op.previous is None or op.previous in self.placed)

    def hoist(self, op: Operation, home: Region) -> None:
        """The move enqueues nothing. MLIR 22 does not report it to the listener either."""
        old, entry = op.block, home.blocks[0]
        op.detach()
        entry.insert(op, entry.first)
        self.observer.op_moved(op)
        if old is not entry:
            op.id = ""
        self.changed = True


def identity(constant: Operation) -> Hashable:
    """Its other attributes do not tell one constant from another."""
    return constant.name, constant.properties["value"], constant.results[0].type


def is_barrier(op: Operation) -> bool:
    """An unregistered op may be isolated, for all that anyone knows."""
    kind = dialect.traits(op)
    return kind.isolated or not kind.registered


def barrier(constant: Operation) -> Region:
    """The closest region that a constant may not leave."""
    inner = next(op for op in constant.ancestors() if op.parent and is_barrier(op.parent))
    assert inner.region is not None
    return inner.region
