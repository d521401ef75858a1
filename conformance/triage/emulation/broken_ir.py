"""What MLIR does with IR that a bug has broken. These overrides change nothing until one fires.

There are two rules. A look-up in a cyclic mapping never ends. A value that has lost its definition
may stay in the result, but to look at it is undefined.
"""

from collections.abc import Iterable, Sequence

from conformance.triage.emulation.bug import RUN, hang, undefined
from refmodel.conversion.casts import Casts
from refmodel.conversion.commit import Commit
from refmodel.conversion.mapping import ValueMapping, Values
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.ir.core import Block, InsertPoint, Value
from refmodel.rewriting.rewriter import UserFilter

LONGEST_LINK = 1_000  # A cycle through a 1:N replacement makes the list of values grow for ever.
NULL_ASSERTIONS = ("dyn_cast on a non-existent value", "isa<> used on a null pointer")
NO_BLOCK_ASSERTIONS = ("expected non-null blocks", "Operations without parent blocks have no order")
MISUSE_ASSERTIONS = (
    *("already replaced", "replaced/erased", "unresolved materialization", "no uses"),
    *("1:N conversion not supported", "replacement values", "no predecessors", *NULL_ASSERTIONS),
)


def culprit() -> str:
    return RUN.get().culprit


class NullValue(Value):
    """What an operand holds once its value is destroyed."""

    def __init__(self, bug: str) -> None:
        super().__init__("<<NULL TYPE>>", Block(), 0)
        self.bug = bug

    def __getattribute__(self, name: str) -> object:
        if name in ("type", "owner") and RUN.get(None) is not None:
            undefined(self.bug)
        return super().__getattribute__(name)


def drop_uses(values: Iterable[Value], bug: str) -> None:
    for value in values:
        if value.uses:
            value.replace_all_uses_with(NullValue(bug))


class DestroyedWhileInUse(Commit):
    def destroy_garbage(self) -> None:
        super().destroy_garbage()
        for part in self.garbage if culprit() else ():
            blocks = [block for op in part.walk() for each in op.regions for block in each.blocks]
            for block in [*blocks, part] if isinstance(part, Block) else blocks:
                drop_uses(block.arguments, culprit())
            drop_uses((result for op in part.walk() for result in op.results), culprit())


class CastOfUnlinkedValue(Casts):
    """MLIR needs the block of a cast's input, and to order several inputs, their regions."""

    def point_after(self, values: Sequence[Value]) -> InsertPoint:
        homes = [value.block and (len(values) == 1 or value.block.region) for value in values]
        if culprit() and not all(homes):
            undefined(culprit())
        return super().point_after(values)


class UnlinkedOpsAreOrdered(ConversionRewriter):
    def replace_later_uses(self, old: Value, new: Value, chosen: UserFilter = bool) -> None:
        if culprit() and new.block is None and any(user.block is None for user in old.users()):
            undefined(culprit())
        super().replace_later_uses(old, new, chosen)


class CyclicMapping(ValueMapping):
    def chain(self, values: Sequence[Value]) -> list[Values]:
        links = [tuple(values)]
        while link := self._after(links[-1]):
            if link in links or len(link) > LONGEST_LINK:
                return hang(culprit()) if culprit() else links
            links.append(link)
        return links if values else []

    def resolve(self, values: Sequence[Value]) -> Values:
        self.chain(values)
        return super().resolve(values)


ALL = DestroyedWhileInUse, CastOfUnlinkedValue, UnlinkedOpsAreOrdered, CyclicMapping
