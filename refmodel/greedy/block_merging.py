"""Merging the blocks that do the same, except for the values that they take from outside."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from refmodel.ir.core import Block, Operation, Region, Use, Value, types_of
from refmodel.ir.equivalence import label
from refmodel.ir.traits import edges_to, forwarded, splice, traits
from refmodel.rewriting.parts import Context
from refmodel.rewriting.rewriter import Rewriter

Column = tuple[Value, ...]
"""The value that each block of a cluster has as one operand of one op."""


class BranchEditor:
    """The block merger and the simplifier change branches directly, and then announce each."""

    def __init__(self, context: Context, rewriter: Rewriter) -> None:
        self.context = context
        self.rewriter = rewriter

    def announce(self, op: Operation) -> None:
        self.rewriter.finalize_modification(op)


class BlockMerger(BranchEditor):
    def merge_once(self, region: Region) -> bool:
        """Merge each cluster of identical blocks. Says whether there was any."""
        merged = False
        for siblings in self.with_same_successors(region):
            for cluster in self.clusters(siblings):
                if self.can_merge(cluster):
                    self.merge(cluster)
                    merged = True
        return merged

    def with_same_successors(self, region: Region) -> Iterable[list[Block]]:
        return groups(region.blocks[1:], lambda block: tuple(block.successors))

    def clusters(self, blocks: Sequence[Block]) -> list[list[Block]]:
        plain = (block for block in blocks if not self.holds_regions(block))
        alike = groups((block for block in plain if not self.defines_for_others(block)), self.shape)
        return [part for cluster in alike for part in self.twins_in(cluster) or [cluster]]

    def twins_in(self, cluster: Sequence[Block]) -> list[list[Block]]:
        """If the whole cluster cannot merge, blocks that take the same values still can."""
        return [] if self.can_merge(cluster) else groups(cluster, taken_from_outside)

    def holds_regions(self, block: Block) -> bool:
        return any(region.blocks for op in block.ops() for region in op.regions)

    def defines_for_others(self, block: Block) -> bool:
        return any(user.block is not block for value in block.values() for user in value.users())

    def shape(self, block: Block) -> Hashable:
        """All that a block is, except for which values it takes from outside."""
        local = {value: number for number, value in enumerate(block.values())}
        return *types_of(block.arguments), *(self.op_shape(op, local) for op in block.ops())

    def op_shape(self, op: Operation, local: dict[Value, int]) -> Hashable:
        return label(op), *(local.get(operand, operand.type) for operand in op.operands)

    def differences(self, cluster: Sequence[Block]) -> list[tuple[Use, Column]]:
        """The first block's operands at which the blocks take different values from outside."""
        return [
            ((ops[0], index), column)
            for ops in zip(*(block.ops() for block in cluster), strict=True)
            for index, column in enumerate(zip(*(op.operands for op in ops), strict=True))
            if column[0].block is not cluster[0] and len(set(column)) > 1
        ]

    def can_merge(self, cluster: Sequence[Block]) -> bool:
        """What differs must be passed in, and only a branch can be made to pass more."""
        types = {column[0].type for _, column in self.differences(cluster)}
        kinds = (traits(op) for block in cluster for op in block.users())
        return not types or all(kind.branch and types.isdisjoint(kind.refuses) for kind in kinds)

    def merge(self, cluster: Sequence[Block]) -> None:
        """The first block stands for all, and takes what differs as new arguments."""
        columns = self.add_arguments(cluster)
        for position, block in enumerate(cluster if columns else ()):
            for edge in edges_to(block):
                splice(edge, forwarded(*edge).stop, 0, [column[position] for column in columns])
                self.announce(edge[0])
        for block in cluster[1:]:
            for branch, successor in edges_to(block):
                branch.set_successor(successor, cluster[0])
                self.announce(branch)
            self.rewriter.erase_block(block)

    def add_arguments(self, cluster: Sequence[Block]) -> list[Column]:
        """Give the first block an argument for what differs, and return each argument's column."""
        columns: list[Column] = []
        arguments: dict[Hashable, Value] = {}
        differences = self.differences(cluster)
        for (use, column), key in zip(differences, self.sharing(differences), strict=True):
            if key not in arguments:
                like = column[0]
                arguments[key] = cluster[0].add_argument(like.type, (like.defining_op or like).id)
                columns.append(column)
            self.use_argument(*use, arguments[key])
        return columns

    def sharing(self, differences: Sequence[tuple[Use, Column]]) -> list[Hashable]:
        """Equal keys share an argument. Without sharing, each merge could double the arguments."""
        return [column for _, column in differences]

    def use_argument(self, op: Operation, index: int, argument: Value) -> None:
        op.set_operand(index, argument)
        self.announce(op)


def groups(blocks: Iterable[Block], key: Callable[[Block], Hashable]) -> list[list[Block]]:
    """The groups of two or more blocks that have the same key."""
    by_key = defaultdict(list)
    for block in blocks:
        by_key[key(block)].append(block)
    return [group for group in by_key.values() if len(group) > 1]


def taken_from_outside(block: Block) -> tuple[Value, ...]:
    return tuple(value for op in block.ops() for value in op.operands if value.block is not block)
