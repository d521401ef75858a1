"""The walk driver, `walkAndApplyPatterns`: one visit to each op, with no folding or cleanup."""

from __future__ import annotations

from collections.abc import Iterator

from refmodel.greedy.applicator import PatternApplicator
from refmodel.ir.core import Block, Operation, Region
from refmodel.ir.dominance import reachable_blocks
from refmodel.outcome import Outcome


class WalkDriver(PatternApplicator):
    def run(self, top: Operation) -> Outcome:
        for op in self.schedule(top):
            self.visit(op)
        return Outcome("success")

    def visit(self, op: Operation) -> None:
        self.apply_best_pattern(op)

    def schedule(self, top: Operation) -> Iterator[Operation]:
        """The ops of the input within `top`, each once, in post-order. New ops are not visited."""
        unseen = set(top.walk())
        pending = [(op, False) for op in reversed(self.contents(top))]
        while pending:
            op, contents_done = pending.pop()
            if contents_done:
                yield op
            elif op in unseen:
                unseen.remove(op)
                pending.append((op, True))
                pending += ((each, False) for each in reversed(self.contents(op)))

    def contents(self, op: Operation) -> list[Operation]:
        blocks = (block for region in op.regions for block in self.blocks_of(region))
        return [each for block in blocks for each in block.ops()]

    def blocks_of(self, region: Region) -> list[Block]:
        """Those that can be reached when the walk comes to the region, in the order of the text."""
        reachable = set(reachable_blocks(region))
        return [block for block in region.blocks if block in reachable]
