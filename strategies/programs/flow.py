"""The blocks of one region, and the branches between them.

Each block chooses its dominator when it starts, and inherits that block's slots. Edges are added
last, and only those that keep every such choice true.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from refmodel.ir.core import Block, Operation, Region, Type, Value
from refmodel.ir.traits import segments_attribute
from strategies.choices import Stream
from strategies.programs.ops import SLOTS, Cursor, Shape, add_cycle, add_op, draw_types


@dataclass(eq=False)
class Node:
    cursor: Cursor
    ending: Stream  # The choices for its terminator.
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
    def __init__(self, region: Region, entry: Cursor, shape: Shape, ending: Stream) -> None:
        self.region, self.shape = region, shape
        self.nodes = [Node(entry, ending)]
        region.insert(entry.block)

    @property
    def cursor(self) -> Cursor:
        return self.nodes[-1].cursor

    def add_block(self, draw: Stream) -> None:
        last = next(node for node in reversed(self.nodes) if node.reachable)
        node = self._start(draw["start"], draw.pick([last, last, *last.dominators]))
        if draw.chance(35) and self.shape.unreachable:
            node.reachable = False
        else:
            sources = [each for each in self.nodes[-2::-1] if each.reachable]
            draw.pick([each for each in sources if each.may_lead_to(node)]).successors.append(node)

    def add_twins(self, draw: Stream) -> None:
        """Add a diamond whose two arms have the same op, perhaps on different operands."""
        top = self.nodes[-1]
        arms = [self._start(draw["arm"], top) for _ in range(2)]
        if draw.chance(50):
            arms[1].cursor.slots.reverse()
        join = self._start(draw["join"], top)
        for arm in arms:
            add_op(draw["op"], self.shape, arm.cursor)
            arm.successors, arm.sealed = [join], True
        top.successors = arms

    def _start(self, draw: Stream, dominator: Node) -> Node:
        cursor = Cursor(
            Block(draw_types(draw, self.shape, (0, 1, 1, 2))), [*dominator.cursor.slots]
        )
        cursor.write(draw.below(SLOTS), cursor.block.arguments)
        self.region.insert(cursor.block)
        node = Node(cursor, draw["end"], [dominator, *dominator.dominators])
        node.reachable = dominator.reachable
        self.nodes.append(node)
        return node

    def terminate(self, results: list[Type]) -> None:
        for node in self.nodes:
            draw = node.ending
            prefix = draw.pick(self.shape.dialects)
            self._add_edge(draw, node)
            if draw.chance(70) and self.shape.cycles and not node.reachable:
                add_cycle(draw, node.cursor.block)
            node.cursor.block.insert(self._terminator(draw, node, prefix, results))

    def _add_edge(self, draw: Stream, node: Node) -> None:
        """A block with no successor yet only gets one further on, so that loops have an exit."""
        forward_only = node.reachable and not node.successors
        onward = self.nodes[self.nodes.index(node) + 1 :] if forward_only else self.nodes
        targets = [other for other in onward if node.may_lead_to(other)]
        if draw.chance(45) and targets:
            node.successors.append(draw.pick(targets))

    def _terminator(self, draw: Stream, node: Node, prefix: str, results: list[Type]) -> Operation:
        def values(types: list[Type]) -> list[Value]:
            return [node.cursor.of_type(draw, type, f"{prefix}.pure") for type in types]

        blocks = [successor.cursor.block for successor in node.successors]
        wanted = [[argument.type for argument in block.arguments] for block in blocks]
        if not blocks:
            return Operation(f"{prefix}.yield", values(results))
        if self.shape.jumps:
            return Operation(f"{prefix}.jump", values(max(wanted, key=len)), successors=blocks)
        if len(blocks) == 1:
            return Operation(f"{prefix}.br", values(wanted[0]), successors=blocks)
        groups = [node.cursor.read(draw, 1), *map(values, wanted)]
        return Operation(
            f"{prefix}.cond_br",
            [value for group in groups for value in group],
            attributes=segments_attribute([len(group) for group in groups]),
            successors=blocks,
        )
