"""Folding an op, and merging and hoisting constants."""

from collections.abc import Hashable, Sequence

from refmodel.dialect.folders import fold, materialize
from refmodel.ir.core import InsertPoint, Operation, Region, Value
from refmodel.ir.traits import traits
from refmodel.rewriting.events import ConstantHoisted, FolderApplied
from refmodel.rewriting.rewriter import Rewriter


class Folder:
    def __init__(self, rewriter: Rewriter) -> None:
        self.rewriter = rewriter

    def fold(self, op: Operation) -> bool:
        """Run the op's folder, and carry out what it asks for. Says whether the IR changed."""
        results = fold(op)
        if results is None:
            return False
        self.rewriter.emit(FolderApplied(op))
        return self.replace(op, results) if results else self.folded_in_place(op)

    def folded_in_place(self, op: Operation) -> bool:
        self.rewriter.finalize_modification(op)
        return True

    def replace(self, op: Operation, results: Sequence[Value | str]) -> bool:
        values = materialize(op, results)
        if values is None or self.stays_in_use(op, values):
            return False
        for result, value in zip(results, values, strict=True):
            if isinstance(result, str) and value.defining_op:
                self.rewriter.insert_op(value.defining_op, InsertPoint.before(op))
        self.rewriter.replace_op(op, values)
        return True

    def stays_in_use(self, op: Operation, values: Sequence[Value]) -> bool:
        """Whether another op would still use `op` once each result in turn is replaced.

        In a graph region, `%0 = cast %0` folds to `%0`, and so cannot go while `%0` has a user.
        """
        used = {result for result in op.results if any(user is not op for user, _ in result.uses)}
        for result, value in zip(op.results, values, strict=True):
            if result in used:
                used.remove(result)
                used.add(value)
        return any(value.owner is op for value in used)


class ConstantPool:
    """Keeps one of each constant at the start of its home: the closest region it may not leave.

    A constant that leaves its block, or stands for several, loses its location, and with it its id.
    """

    def __init__(self, rewriter: Rewriter) -> None:
        self.rewriter = rewriter
        self.known: dict[Hashable, Operation] = {}
        self.placed: set[Operation] = set()
        self.changed = False

    def clear(self) -> None:
        """Start a new sweep over the IR, as patterns may have erased or moved the constants."""
        self.known, self.placed, self.changed = {}, set(), False

    def keeps(self, op: Operation) -> bool:
        """Merge the op into an equal constant, or else hoist it. Says whether the op remains."""
        home = self.home(op)
        kept = self.known.setdefault((home, self.identity(op)), op)
        if kept is not op:
            self.merge(op, kept)
            return False
        if not self.is_in_place(op, home):
            self.hoist(op, home)
        self.placed.add(op)
        return True

    def identity(self, constant: Operation) -> Hashable:
        """Constants that differ only in their other attributes count as equal."""
        return constant.name, constant.properties["value"], constant.results[0].type

    def home(self, constant: Operation) -> Region:
        """The closest region of an op that is a barrier, or that is unregistered and might be."""
        op = constant
        while op.parent and (kind := traits(op.parent)).registered and not kind.is_barrier:
            op = op.parent
        assert op.region is not None
        return op.region

    def merge(self, op: Operation, kept: Operation) -> None:
        self.rewriter.replace_op(op, kept.results)
        kept.id = ""
        self.changed = True

    def is_in_place(self, op: Operation, home: Region) -> bool:
        return op.block is home.blocks[0] and (op.previous is None or op.previous in self.placed)

    def hoist(self, op: Operation, home: Region) -> None:
        old, entry = op.block, home.blocks[0]
        op.detach()
        entry.insert(op, entry.first)
        self.rewriter.emit(ConstantHoisted(op))
        if old is not entry:
            op.id = ""
        self.changed = True
