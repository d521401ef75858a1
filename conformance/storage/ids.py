"""The ids of ops and block arguments, which a file may leave out."""

from __future__ import annotations

from collections.abc import Iterator, Set
from itertools import count, takewhile

from refmodel.ir.core import Operation, Value


def holders(module: Operation) -> Iterator[Operation | Value]:
    """Each op in preorder, followed by the arguments of its blocks."""
    for op in module.walk():
        yield op
        for region in op.regions:
            for block in region.blocks:
                yield from block.arguments


def assign(module: Operation) -> None:
    """Whatever has no id, or repeats an earlier one, gets the lowest number that is free."""
    taken = {holder.id for holder in holders(module)}
    unused = (str(number) for number in count() if str(number) not in taken)
    seen = {""}
    for holder in holders(module):
        if holder.id in seen:
            holder.id = next(unused)
        seen.add(holder.id)


def to_write(module: Operation, wanted: Set[str]) -> set[str]:
    """The `wanted` ids, and those that `assign` would not give back if they were left out."""
    written = {holder.id for holder in holders(module)}
    # `assign` counts upwards and skips no free number, so nothing after a gap comes back.
    numbers = set(takewhile(written.__contains__, map(str, count()))) - wanted
    last = -1
    for holder in holders(module):
        if holder.id in numbers and int(holder.id) > last:
            written.remove(holder.id)
            last = int(holder.id)
    return written
