"""The bugs of MLIR's rollback: what it undoes wrongly, and what it leaves behind."""

from conformance.triage.emulation.bug import RUN, Bug, choose, fire, undefined
from refmodel.conversion import log
from refmodel.conversion.commit import Commit
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.conversion.rollback import RollbackRewriter
from refmodel.ir.core import Value
from refmodel.outcome import Event
from refmodel.patterns.converter import Converter

DETACHED = "rollback-loses-moved-block"
CONVERTED = "converted-while-detached"
MODIFIED = "modified-while-detached"
USED_ARGUMENT = "rollback-frees-used-argument"
FREED_TARGET = "rollback-leaves-freed-address"


class UndoneOpIsFreed(log.CreateOp):
    """To undo an insertion frees the op, though older entries may be about it or its regions."""

    def rollback(self, rewriter: ConversionRewriter) -> None:
        super().rollback(rewriter)
        RUN.get().freed.add(self.op)


class MovedBlockHasNoRegion(log.MoveBlock):
    """The freed op's blocks were unlinked. To move one back, MLIR reads its null region."""

    def rollback(self, rewriter: ConversionRewriter) -> None:
        if self.block.parent in RUN.get().freed:
            undefined(DETACHED)
        super().rollback(rewriter)


class ErasedBlockHasNoHome(log.EraseBlock):
    def rollback(self, rewriter: ConversionRewriter) -> None:
        if self.region.parent in RUN.get().freed:
            undefined(CONVERTED)
        super().rollback(rewriter)


class MovedBlockHasNoHome(log.MoveBlock):
    def rollback(self, rewriter: ConversionRewriter) -> None:
        if self.region.parent in RUN.get().freed:
            undefined(CONVERTED)
        super().rollback(rewriter)


class ModifiedOpIsGone(log.ModifyOp):
    def rollback(self, rewriter: ConversionRewriter) -> None:
        if self.op in RUN.get().freed:
            undefined(MODIFIED)
        super().rollback(rewriter)


class UndoneBlockKeepsItsUsers(log.CreateBlock):
    """A clone's blocks are freed last to first, though one may use a later block's argument."""

    def rollback(self, rewriter: ConversionRewriter) -> None:
        if any(argument.uses for argument in self.block.arguments):
            undefined(USED_ARGUMENT)
        super().rollback(rewriter)


class RollbackFreesTargets(RollbackRewriter):
    """MLIR remembers by address which values were ever replacements, and a rollback frees some."""

    has_freed_a_target = False

    def roll_back(self, checkpoint: int) -> list[log.Entry]:
        undone = super().roll_back(checkpoint)
        if undone and not self.has_freed_a_target:
            homes = (target.block for target in self.mapping.targets())
            self.has_freed_a_target = any(home is None or home.region is None for home in homes)
        return undone


class AddressOfFreedTarget(Commit):
    """A newer value at such an address is not seen to be dead, and gets a needless cast."""

    rewriter: RollbackFreesTargets

    def __init__(self, rewriter: ConversionRewriter) -> None:
        super().__init__(rewriter)
        self.committed: set[Value] = set()

    def final_value(self, old: Value, converter: Converter | None) -> Value | None:
        self.committed.add(old)
        return super().final_value(old, converter)

    def is_needed(self, old: Value) -> bool:
        if super().is_needed(old):
            return True
        if self.rewriter.has_freed_a_target and self.needless_cast_shows(old) and choose(2):
            fire(FREED_TARGET)
            return True
        return False

    def needless_cast_shows(self, old: Value) -> bool:
        """A listener hears of its users, and a later cast of the same values starts from it."""
        if old.uses and self.rewriter.context.case.listener:
            return all(Event("modified", op.id, op.name) in RUN.get().heard for op in old.users())
        chain = self.mapping.chain
        later = (each for each in self.mapping.replacements if each not in self.committed)
        return any(each is not old and chain([each])[-1] == chain([old])[-1] for each in later)


BUGS = [
    Bug(DETACHED, (UndoneOpIsFreed, MovedBlockHasNoRegion)),
    Bug(CONVERTED, (UndoneOpIsFreed, ErasedBlockHasNoHome, MovedBlockHasNoHome)),
    Bug(MODIFIED, (UndoneOpIsFreed, ModifiedOpIsGone)),
    Bug(USED_ARGUMENT, (UndoneBlockKeepsItsUsers,), ("destroy a value that still has uses",)),
    Bug(FREED_TARGET, (RollbackFreesTargets, AddressOfFreedTarget), by_address=True),
]
