"""The blocks of one region, and the branches between them.

Each block chooses its dominator when it starts, and inherits that block's slots. Edges are added
last, and only those that keep every such choice true.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from refmodel import dialect
from refmodel.ir.core import Block, Operation, Region, Type, Value
from strategies.choices import Row
from strategies.programs.ops import SLOTS, Cursor, Shape, add_cycle, add_op, draw_types


@dataclass(eq=False)
class Node:
    cursor: Cursor
    ending: bytes  # The choices for its terminator.
    dominators: list[Node] = field(default_factory=list)  # Nearest first, without itself.
    successors: list[Node] = field(default_factory=list)
    reachable: bool = True
    sealed: bool = False  # It gets no further successors.

    def may_lead_to(self, other: Node) -> bool:
        if self.sealed or len(self.successors) == 2 or not other.dominators:
            return False
        keeps_dominance = other.dominators[0] in (self, *self.dominators) and other.reachable
        return keeps_dominance or not self.reachable


class Flow:
    def __init__(self, region: Region, entry: Cursor, shape: Shape, ending: bytes) -> None:
        self.region, self.shape = region, shape
        self.nodes = [Node(entry, ending)]
        region.insert(entry.block)

    @property
    def cursor(self) -> Cursor:
        return self.nodes[-1].cursor

    def add_block(self, data: bytes) -> None:
        row = Row(data)
        last = next(node for node in reversed(self.nodes) if node.reachable)
        node = self._start(row, row.pick([last, last, *last.dominators]), data[8:])
        if row.chance(35) and self.shape.unreachable:
            node.reachable = False
        else:
            sources = [each for each in self.nodes[-2::-1] if each.reachable]
            row.pick([each for each in sources if each.may_lead_to(node)]).successors.append(node)

    def add_twins(self, data: bytes) -> None:
        """A diamond whose arms have one op each, from one row, perhaps on other operands."""
        top, row = self.nodes[-1], Row(data[::-1])
        arms = [self._start(Row(data), top, data[8:]) for _ in range(2)]
        if row.chance(50):
            arms[1].cursor.slots.reverse()
        join = self._start(row, top, data[4:])
        for arm in arms:
            add_op(Row(data[4:]), self.shape, arm.cursor)
            arm.successors, arm.sealed = [join], True
        top.successors = arms

    def _start(self, row: Row, dominator: Node, ending: bytes) -> Node:
        cursor = Cursor(Block(draw_types(row, self.shape, (0, 1, 1, 2))), [*dominator.cursor.slots])
        cursor.write(row.below(SLOTS), cursor.block.arguments)
        self.region.insert(cursor.block)
        node = Node(cursor, ending, [dominator, *dominator.dominators])
        node.reachable = dominator.reachable
        self.nodes.append(node)
        return node

    def terminate(self, results: list[Type]) -> None:
        for node in self.nodes:
            row = Row(node.ending)
            prefix = row.pick(self.shape.dialects)
            self._add_edge(row, node)
            if row.chance(70) and self.shape.cycles and not node.reachable:
                add_cycle(row, node.cursor.block)
            node.cursor.block.insert(self._terminator(row, node, prefix, results))

    def _add_edge(self, row: Row, node: Node) -> None:
        """A block that would leave the region only goes forward, so that loops have an exit."""
        forward_only = node.reachable and not node.successors
        onward = self.nodes[self.nodes.index(node) + 1 :] if forward_only else self.nodes
        targets = [other for other in onward if node.may_lead_to(other)]
        if row.chance(45) and targets:
            node.successors.append(row.pick(targets))

    def _terminator(self, row: Row, node: Node, prefix: str, results: list[Type]) -> Operation:
        def values(types: list[Type]) -> list[Value]:
            return [node.cursor.of_type(row, type, f"{prefix}.pure") for type in types]

        blocks = [successor.cursor.block for successor in node.successors]
        wanted = [[argument.type for argument in block.arguments] for block in blocks]
        if not blocks:
            return Operation(f"{prefix}.yield", values(results))
        if self.shape.jumps:
            return Operation(f"{prefix}.jump", values(max(wanted, key=len)), successors=blocks)
        if len(blocks) == 1:
            return Operation(f"{prefix}.br", values(wanted[0]), successors=blocks)
        groups = [node.cursor.read(row, 1), *map(values, wanted)]
        return Operation(
            f"{prefix}.cond_br",
            [value for group in groups for value in group],
            attributes=dialect.segments_attribute([len(group) for group in groups]),
            successors=blocks,
        )
