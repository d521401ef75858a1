"""The walk driver, `walkAndApplyPatterns`: one visit to each op, with no folding or cleanup."""

from collections.abc import Iterator

from refmodel.greedy.applicator import PatternApplicator
from refmodel.ir.core import Block, Operation, Region
from refmodel.ir.dominance import reachable_blocks
from refmodel.ir.traversal import postorder
from refmodel.outcome import Outcome


class WalkDriver(PatternApplicator):
    def run(self, top: Operation) -> Outcome:
        for op in self.schedule(top):
            self.apply_best_pattern(op)
        return Outcome("success")

    def schedule(self, top: Operation) -> Iterator[Operation]:
        """The ops of the input within `top`, each once, in post-order. New ops are not visited."""
        unseen = set(top.walk())

        def contents(owner: Operation) -> Iterator[Operation]:
            blocks = [block for region in owner.regions for block in self.blocks_of(region)]
            for op in [op for block in blocks for op in block.ops()]:
                if op in unseen:
                    unseen.remove(op)
                    yield op

        return postorder(contents(top), contents)

    def blocks_of(self, region: Region) -> list[Block]:
        """The blocks that are reachable when the walk comes to the region, in textual order."""
        reachable = set(reachable_blocks(region))
        return [block for block in region.blocks if block in reachable]
