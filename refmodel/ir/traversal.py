"""The orders in which the drivers walk trees and graphs. None recurses, as IR may nest deeply."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from refmodel.ir.core import Block, Operation, Region

T = TypeVar("T")


def preorder(roots: Sequence[T], children: Callable[[T], Sequence[T]]) -> Iterator[T]:
    """Each node before its children. The caller may change a node before they are listed."""
    pending = list(reversed(roots))
    while pending:
        yield (node := pending.pop())
        pending += reversed(children(node))


def postorder(roots: Iterable[T], children: Callable[[T], Iterable[T]]) -> Iterator[T]:
    """Each node after its children. The next child is asked for only once the last one is done."""
    path: list[T] = []
    siblings = [iter(roots)]
    while siblings:
        if (node := next(siblings[-1], None)) is not None:
            path.append(node)
            siblings.append(iter(children(node)))
        else:
            siblings.pop()
            if path:
                yield path.pop()


def reachable(roots: Sequence[T], successors: Callable[[T], Sequence[T]]) -> Iterator[T]:
    """The roots and all that they lead to, each once, depth first."""
    found: set[T] = set()
    pending = list(reversed(roots))
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            yield node
            pending += reversed(successors(node))


def successors_first(starts: Iterable[Block], seen: set[Block]) -> list[Block]:
    """The blocks that `starts` lead to and that are not yet in `seen`, in postorder."""

    def unseen(blocks: Iterable[Block]) -> Iterator[Block]:
        for block in blocks:
            if block not in seen:
                seen.add(block)
                yield block

    return list(postorder(unseen(starts), lambda block: unseen(block.successors)))


def contents(part: Operation | Block) -> Sequence[Operation | Block]:
    """The ops of a block, or the blocks of an op."""
    if isinstance(part, Block):
        return part.ops()
    return [block for region in part.regions for block in region.blocks]


def regions_within(root: Region) -> Iterator[Region]:
    """`root` and all within it. The caller may change a region before its contents are listed."""
    return preorder(
        [root], lambda region: [each for op in region.ops() for each in op.regions][::-1]
    )


def backwards(root: Region) -> Iterator[Operation]:
    """Users before definitions. The caller may erase an op before its contents are listed."""

    def last_first(regions: list[Region]) -> list[Operation]:
        blocks = successors_first((region.blocks[0] for region in regions if region.blocks), set())
        return [op for block in blocks for op in reversed(block.ops())]

    return preorder(last_first([root]), lambda op: last_first(op.regions) if op.regions else ())
