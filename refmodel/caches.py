"""Overrides that change no result. They keep the greedy driver's time linear in the IR's size."""

from itertools import takewhile

from refmodel.greedy.dead_code import Liveness
from refmodel.greedy.driver import GreedyDriver
from refmodel.greedy.extent import Extent
from refmodel.greedy.worklist import Scheduler
from refmodel.ir.core import Block, Operation, Region, Value
from refmodel.ir.traits import traits
from refmodel.rewriting import events
from refmodel.rewriting.parts import Context


class RemembersEffects(Liveness):
    """Each rewrite enqueues all the ops around it, which must not all search their regions anew."""

    def __init__(self) -> None:
        self.effectful: set[Operation] = set()  # With each op, the source of its effects.

    def op_left(self, event: events.OpEvent) -> None:
        if event.op in self.effectful:
            self.effectful.clear()

    def has_effects(self, root: Operation) -> bool:
        if not traits(root).recursive_effects:
            return not traits(root).pure
        if root not in self.effectful and (source := self.source_of_effects(root)):
            chain = source.ancestors()
            self.effectful.add(next(chain))
            self.effectful.update(takewhile(lambda op: traits(op).recursive_effects, chain))
        return root in self.effectful


class RemembersControlFlow(GreedyDriver):
    """Keeps each region's reachable blocks, and tells both caches when to forget."""

    liveness: RemembersEffects

    def __init__(self, context: Context, extent: Extent) -> None:
        super().__init__(context, extent)
        self.known_blocks: dict[Region, set[Block]] = {}
        for kind in events.OpInserted, events.OpMoved, events.OpModified, events.OpErased:
            context.on(kind, self.op_changed)
        for block_kind in events.BlockInserted, events.BlockMoved, events.BlockErased:
            context.on(block_kind, lambda _: self.known_blocks.clear())
        context.on(events.OpErased, self.liveness.op_left)
        context.on(events.OpMoved, self.liveness.op_left)
        context.on(events.BlockMoved, lambda _: self.liveness.effectful.clear())

    def op_changed(self, event: events.OpEvent) -> None:
        if event.op.successors:
            self.known_blocks.clear()

    def reachable_blocks(self, region: Region) -> set[Block]:
        if region not in self.known_blocks:
            self.known_blocks[region] = super().reachable_blocks(region)
        return self.known_blocks[region]


class CountsUsersLazily(Scheduler):
    def has_two_other_users(self, value: Value, op: Operation) -> bool:
        users = {op}
        for user, _ in value.uses:
            users.add(user)
            if len(users) > 2:
                return True
        return False


ALL = RemembersEffects, RemembersControlFlow, CountsUsersLazily
