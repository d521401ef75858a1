"""Dominance for IR that keeps changing, as it does between the calls of a pattern."""

from refmodel.ir.core import Block, Region
from refmodel.ir.dominance import Dominance

SEARCHES_PER_TREE = 4


class NearbyDominance(Dominance):
    """Searches back from the use. A region's dominator tree is built only once the searches since
    the last change of its control flow have cost as much as the tree would.
    """

    def __init__(self) -> None:
        super().__init__()
        self._revisions: dict[Region, int] = {}
        self._searched: dict[Region, int] = {}

    def block_dominates(self, first: Block, second: Block) -> bool:
        region = first.region
        assert region is not None
        if self._revisions.get(region) != region.revision:
            self._revisions[region], self._searched[region] = region.revision, 0
            self._trees.pop(region, None)
        if self._searched[region] > SEARCHES_PER_TREE * len(region.blocks):
            return super().block_dominates(first, second)
        sources = set() if first.is_entry else _blocks_leading_to(second, avoiding=first)
        self._searched[region] += len(sources)
        return region.blocks[0] not in sources


def _blocks_leading_to(end: Block, avoiding: Block) -> set[Block]:
    found, pending = set(), [end]
    while pending:
        if (block := pending.pop()) not in found and block is not avoiding:
            found.add(block)
            branches = (op for op in block.users() if op.next is None)
            pending += (op.block for op in branches if op.block and op.region is block.region)
    return found
