"""The end of a successful conversion in rollback mode, where the delayed replacements happen."""

from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.ir.core import Block, Operation, Value
from refmodel.ir.traversal import contents, postorder
from refmodel.patterns.converter import Converter
from refmodel.rewriting.events import BlockErased, OpErased


class Commit:
    """Each remaining user of a replaced value gets a value of the same type that stays."""

    def __init__(self, rewriter: ConversionRewriter) -> None:
        self.rewriter = rewriter
        self.mapping = rewriter.mapping
        self.emit = rewriter.emit
        self.targets = self.mapping.targets()
        self.final: dict[Value, Value] = {}  # For each committed value, what its users got.
        self.garbage: list[Operation | Block] = []

    def final_value(self, old: Value, converter: Converter | None) -> Value | None:
        """A value from the mapping, or else a new cast. None if nothing needs either."""
        if (new := self.stand_in(old)) is not old:
            self.final[old] = new
        elif self.is_needed(old):
            self.final[old] = self.cast_back(old, converter)
        return self.final.get(old)

    def stand_in(self, old: Value) -> Value:
        """The newest value of the same type that stands for `old`, and is not yet committed."""
        value, *_ = self.mapping.lookup(old, [old.type]) or [old]
        while value in self.final:
            value = self.final[value]
        return value

    def is_needed(self, old: Value) -> bool:
        """Whether an op that stays uses the value, or the mapping leads another value to it."""
        return old in self.targets or not all(map(self.rewriter.is_gone, old.users()))

    def cast_back(self, old: Value, converter: Converter | None) -> Value:
        """A cast of the newest values. A dropped value is replaced with a cast out of nothing."""
        if (newest := self.mapping.chain([old])[-1]) != (old,):
            return self.rewriter.cast_back(old, newest, converter)
        self.mapping.replace(old, [cast := self.rewriter.cast_back(old, (), converter)])
        return cast

    def discard(self, root: Operation | Block) -> None:
        """The listener hears of each op or block after all that it holds."""
        for part in postorder([root], contents):
            self.emit(BlockErased(part) if isinstance(part, Block) else OpErased(part))
        root.detach()
        self.garbage.append(root)

    def destroy_garbage(self) -> None:
        """This comes last: until the last entry, the mapping may still lead through these ops."""
        for op in (op for part in self.garbage for op in part.walk()):
            self.rewriter.casts.unresolved.pop(op, None)
            op.drop_references()
