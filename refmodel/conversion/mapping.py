"""The 1:N value mapping: what stands for each value while its replacement is delayed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from refmodel.dialect import traits
from refmodel.ir.core import InsertPoint, Operation, Type, Value, types_of
from refmodel.ir.dominance import Dominance

Values = tuple[Value, ...]


class ValueMapping:
    """Two kinds of edge: a value to its replacements, and some values to a cast of them.

    MLIR 22 keeps both in one table, where a cast can overwrite a replacement and so lose it.
    Here a replacement always wins.
    """

    def __init__(self) -> None:
        self.replacements: dict[Value, Values] = {}
        self.casts: dict[Values, Values] = {}
        # The results of casts that only adapt a type, as opposed to standing in for a value.
        self.adapted: set[Value] = set()
        # Whatever was ever mapped to. Never rolled back, so it may hold too much.
        self.targets: set[Value] = set()

    def replace(self, old: Value, new: Sequence[Value]) -> None:
        if self.leads_to(new, old):
            raise ValueError("a value cannot stand for itself")
        self.replacements[old] = tuple(new)
        self.casts.pop((old,), None)
        self.targets.update(new)

    def remember_cast(self, inputs: Values, results: Sequence[Value]) -> None:
        """Offer a cast for reuse. It displaces an earlier cast of the same values."""
        self.casts[inputs] = tuple(results)
        self.targets.update(results)

    def leads_to(self, values: Sequence[Value], goal: Value) -> bool:
        return any(goal in link for link in self.chain(tuple(values)))

    def follow(self, values: Values) -> Values | None:
        """The edge that leaves exactly these values. A value replaced with nothing has none."""
        if len(values) == 1 and values[0] in self.replacements:
            return self.replacements[values[0]] or None
        return self.casts.get(values)

    def chain(self, values: Values) -> Iterator[Values]:
        """`values`, then each list that stands for them, oldest first."""
        seen = set()
        link: Values | None = values
        while link and link not in seen:
            yield link
            seen.add(link)
            each = tuple(new for old in link for new in self.follow((old,)) or (old,))
            link = each if each != link else self.follow(link)

    def lookup(self, value: Value, types: Sequence[Type]) -> Values | None:
        """The newest stand-in for `value` that has these types, which may be the value itself."""
        wanted = list(types)
        matching = [link for link in self.chain((value,)) if types_of(link) == wanted]
        return matching[-1] if matching else None

    def newest(self, value: Value) -> Values:
        """The end of the chain, casts included."""
        return list(self.chain((value,)))[-1]

    def latest_replacement(self, value: Value) -> Values:
        """The newest stand-in that is not a mere cast, whose presence other patterns decide."""
        links = [link for link in self.chain((value,)) if not self.is_adapted(link)]
        return links[-1] if links else (value,)

    def uncast(self, value: Value) -> Values:
        """The latest replacement, whatever casts other patterns have asked for.

        MLIR 22 mistakes N values from several casts for a replacement, which breaks
        `conversion.plain-adaptor`.
        """
        replaced = self.resolve([value])
        return replaced if self.adapted.isdisjoint(replaced) else self.latest_replacement(value)

    def is_adapted(self, values: Values) -> bool:
        return values[0] in self.adapted and all(v.owner is values[0].owner for v in values)

    def resolve(self, values: Sequence[Value]) -> Values:
        """Follow replacements alone, to values that are still in the IR."""
        current = tuple(values)
        while any(self.replacements.get(value) for value in current):
            current = tuple(new for old in current for new in self.replacements.get(old) or (old,))
        return current


def point_after(values: Sequence[Value]) -> InsertPoint:
    """The earliest place where all of `values` are defined, so a cast there serves any user."""
    dominance = Dominance()
    latest = _point_after(values[0])
    for point in map(_point_after, values[1:]):
        if _dominates(dominance, latest, point):
            latest = point
    return latest


def _point_after(value: Value) -> InsertPoint:
    owner = value.owner
    return InsertPoint.after(owner) if isinstance(owner, Operation) else InsertPoint.start(owner)


def _dominates(dominance: Dominance, first: InsertPoint, second: InsertPoint) -> bool:
    while second.block.region is not first.block.region:
        parent = second.block.parent
        if parent is None or parent.block is None:
            return False
        second = InsertPoint.before(parent)
    if first.block is not second.block:
        return dominance.block_dominates(first.block, second.block)
    if second.op is None or first.op is second.op or _is_unordered(first):
        return True
    return first.op is not None and first.op.is_before(second.op)


def _is_unordered(point: InsertPoint) -> bool:
    parent, region = point.block.parent, point.block.region
    if parent is None or region is None or len(region.blocks) > 1:
        return False
    return traits(parent).graph or not traits(parent).registered
