"""Control flow: which blocks can be reached, and what dominates what."""

from refmodel.ir.core import Block, Operation, Region, Value
from refmodel.ir.traits import traits
from refmodel.ir.traversal import reachable


def reachable_blocks(region: Region) -> list[Block]:
    """The blocks that the entry leads to, depth first, each after a predecessor."""
    return list(reachable(region.blocks[:1], lambda block: block.successors))


class Dominance:
    """Builds each region's dominator tree when it is first needed, so the IR must not change."""

    def __init__(self) -> None:
        self._trees: dict[Region, dict[Block, range]] = {}

    def dominates_use(self, value: Value, user: Operation) -> bool:
        home = value.block
        if home is None or home.region is None:
            return False
        # A use within a region counts as a use by the op that holds the region.
        op: Operation | None = user
        while op is not None and op.block is not None:
            if op.block is home:
                definer = value.owner
                is_earlier = isinstance(definer, Block) or definer.is_before(op)
                return is_earlier or self.is_graph_region(home.region)
            if op.block.region is home.region:
                return self.block_dominates(home, op.block)
            op = op.parent
        return False

    def is_graph_region(self, region: Region) -> bool:
        """Whether a use may precede its definition. An unregistered op gets that benefit too."""
        if len(region.blocks) != 1 or region.parent is None:
            return False
        owner = traits(region.parent)
        return owner.graph or not owner.registered

    def block_dominates(self, first: Block, second: Block) -> bool:
        """Both are in one region. No path leads to an unreachable block, so all dominate it."""
        assert first.region is not None
        if first.region not in self._trees:
            self._trees[first.region] = self.subtrees(first.region)
        subtree = self._trees[first.region]
        return second not in subtree or subtree[second].start in subtree.get(first, ())

    def subtrees(self, region: Region) -> dict[Block, range]:
        """Number the dominator tree in preorder: each block then dominates a range of numbers."""
        blocks = reachable_blocks(region)
        parents = self.immediate_dominators(blocks)
        sizes = [1] * len(blocks)
        for child in range(len(blocks) - 1, 0, -1):
            sizes[parents[child]] += sizes[child]
        ranges, free = [range(len(blocks))], [1]
        for child in range(1, len(blocks)):
            start = free[parents[child]]
            free[parents[child]] += sizes[child]
            ranges.append(range(start, start + sizes[child]))
            free.append(start + 1)
        return dict(zip(blocks, ranges, strict=True))

    def immediate_dominators(self, blocks: list[Block]) -> list[int]:
        """The Semi-NCA algorithm, over the blocks' positions in a depth-first search."""
        position = {block: index for index, block in enumerate(blocks)}
        predecessors: list[list[int]] = [[] for _ in blocks]
        for source, block in enumerate(blocks):
            for successor in block.successors:
                predecessors[position[successor]].append(source)
        # The search came to a block from the last of its predecessors that it had met before.
        dominators = [
            max((each for each in sources if each < block), default=0)
            for block, sources in enumerate(predecessors)
        ]
        for child, semidominator in enumerate(_semidominators(predecessors, dominators)):
            while dominators[child] > semidominator:
                dominators[child] = dominators[dominators[child]]
        return dominators


def _semidominators(predecessors: list[list[int]], parents: list[int]) -> list[int]:
    """For each block, the first block with a path to it that passes only through later ones."""
    first = list(parents)
    # Shortcuts up the search tree, each with the least of `first` among the blocks that it skips.
    above, least = list(parents), list(parents)
    for block in range(len(parents) - 1, 0, -1):
        for source in predecessors[block]:
            while source > block:
                if (up := above[source]) > block:
                    above[source], least[source] = above[up], min(least[source], least[up])
                first[block] = min(first[block], least[source])
                source = above[source]
            first[block] = min(first[block], source)
        least[block] = first[block]
    return first
