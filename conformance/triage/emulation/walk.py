"""The bug of MLIR's walk driver."""

from collections.abc import Iterator
from itertools import zip_longest

from conformance.triage.emulation.bug import Bug, fire, hang, undefined
from refmodel.greedy.walk import WalkDriver
from refmodel.ir.core import Block, Operation, Region

CHANGED_IR = "walk-runs-off-split-block"
ENDLESS = 500  # So many visits beyond those that were due are taken for a loop.


class FollowsChangedIR(WalkDriver):
    """MLIR keeps only a pointer to the next op, and follows the links of the IR from there.

    So it visits a new op that was put further on, visits an op again that was moved there, and
    misses one that was moved back. MLIR's own tests expect that, and no law forbids it. But if the
    next op has gone to another block, the walk misses the end of the list and takes it for an op.
    """

    def schedule(self, top: Operation) -> Iterator[Operation]:
        surplus = 0
        for op, due in zip_longest(self.follow(top), super().schedule(top)):
            if op is not due:
                fire(CHANGED_IR)
            surplus += due is None
            if surplus == ENDLESS:
                hang(CHANGED_IR)
            if op is not None:
                yield op

    def follow(self, owner: Operation) -> Iterator[Operation]:
        starts = [(region, self.blocks_of(region)) for region in owner.regions if region.blocks]
        for region, blocks, first in [(*start, start[1][0].first) for start in starts]:
            block: Block | None = blocks[0]
            while block is not None:
                yield from self.ops_from(first, block)
                block = self.next_block(block, region, blocks)
                first = block.first if block else None

    def ops_from(self, op: Operation | None, block: Block) -> Iterator[Operation]:
        while op is not None:
            yield from self.follow(op)
            following, was_in = op.next, op.block
            if was_in is None:
                undefined(CHANGED_IR)
            yield op
            if following is None and was_in is not block:
                undefined(CHANGED_IR)
            op = following

    def next_block(self, block: Block, region: Region, reachable: list[Block]) -> Block | None:
        if block.region is not region:
            undefined(CHANGED_IR)
        following = block.next_block()
        while following is not None and following not in reachable:
            following = following.next_block()
        return following


BUGS = [Bug(CHANGED_IR, (FollowsChangedIR,), ("isKnownSentinel()",), by_address=True)]
