"""Operations, blocks, regions and values, with their use lists.

Nothing here recurses, so nesting is limited only by the parser.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import ClassVar, NamedTuple

Type = str
"""A type, as MLIR spells it. Two types are the same when their text is."""

Attributes = dict[str, str]
"""Attribute names and the text of their values. A unit attribute has the text `unit`."""

Use = tuple["Operation", int]
"""A user, and the position among its operands or successors."""


class Value:
    """A result of an op, or an argument of a block. `owner` is that op or block."""

    __slots__ = ("id", "index", "owner", "type", "uses")

    def __init__(self, type: Type, owner: Operation | Block, index: int, id: str = "") -> None:
        self.type = type
        self.owner = owner
        self.index = index
        self.id = id  # Block arguments only: a result is known by its op.
        self.uses: dict[Use, None] = {}  # An ordered set, oldest first.

    @property
    def defining_op(self) -> Operation | None:
        return self.owner if isinstance(self.owner, Operation) else None

    @property
    def block(self) -> Block | None:
        return self.owner.block if isinstance(self.owner, Operation) else self.owner

    def users(self) -> list[Operation]:
        """One entry per use, newest first, as in MLIR's use lists."""
        return [op for op, _ in reversed(self.uses)]

    def replace_all_uses_with(self, other: Value) -> None:
        for op, index in list(reversed(self.uses)):
            op.set_operand(index, other)


class Operation:
    """An op. Change `operands` and `successors` through the methods, which keep the use lists."""

    printer: ClassVar[Callable[[Operation], str]]  # `printer.py` supplies it.

    __slots__ = (
        "attributes",
        "block",
        "capacity",
        "id",
        "name",
        "next",
        "offset",
        "operands",
        "previous",
        "properties",
        "rank",
        "regions",
        "resources",
        "results",
        "successors",
    )

    def __init__(
        self,
        name: str,
        operands: Iterable[Value] = (),
        result_types: Iterable[Type] = (),
        *,
        attributes: Attributes | None = None,
        properties: Attributes | None = None,
        successors: Iterable[Block] = (),
        regions: int = 0,
        id: str = "",
    ) -> None:
        self.name = name
        self.id = id  # Written as the op's location, `loc("id")`. Empty when it has none.
        self.offset = -1  # Where a parsed op starts in its text.
        self.resources = ""  # For a top op: the `{-# ... #-}` section of its file, as text.
        self.attributes = {} if attributes is None else attributes
        self.properties = {} if properties is None else properties
        self.results = [Value(type, self, index) for index, type in enumerate(result_types)]
        self.regions = [Region(self) for _ in range(regions)] if regions else []
        self.block: Block | None = None
        self.previous: Operation | None = None
        self.next: Operation | None = None
        self.rank = 0.0  # Later ops of a block have higher ranks.
        self.operands = list(operands)
        self.capacity = len(self.operands)
        for index, operand in enumerate(self.operands):
            operand.uses[self, index] = None
        self.successors = list(successors)
        for index, successor in enumerate(self.successors):
            successor.uses[self, index] = None

    def __str__(self) -> str:
        return Operation.printer(self)

    def __repr__(self) -> str:
        return f"<{self.name} {self.id}>"

    @property
    def region(self) -> Region | None:
        return self.block.region if self.block else None

    @property
    def parent(self) -> Operation | None:
        return self.block.region.parent if self.block and self.block.region else None

    def ancestors(self) -> Iterator[Operation]:
        """This op, then each op around it."""
        op: Operation | None = self
        while op is not None:
            yield op
            op = op.parent

    def definers(self) -> list[Operation]:
        """The op that defines each operand, but for the operands that are block arguments."""
        return [value.owner for value in self.operands if isinstance(value.owner, Operation)]

    def is_before(self, other: Operation) -> bool:
        """Whether this op comes first in the block that holds both."""
        return self.rank < other.rank

    def set_operand(self, index: int, value: Value) -> None:
        self.operands[index].uses.pop((self, index), None)
        self.operands[index] = value
        value.uses[self, index] = None

    def set_operands(self, values: Iterable[Value], start: int = 0) -> None:
        """Put `values` in place of all operands from position `start` on.

        Each becomes the newest use of its value, which decides the order of later visits. So do
        the operands before `start` if the op outgrows its capacity, as they must then be moved.
        """
        operands = [*self.operands[:start], *values]
        if len(operands) > self.capacity:
            start, self.capacity = 0, max(len(operands), 2 ** (self.capacity + 2).bit_length())
        for index, old in enumerate(self.operands[start:], start):
            old.uses.pop((self, index), None)
        self.operands = operands
        for index, new in enumerate(operands[start:], start):
            new.uses[self, index] = None

    def set_successor(self, index: int, block: Block) -> None:
        self.successors[index].uses.pop((self, index), None)
        self.successors[index] = block
        block.uses[self, index] = None
        if self.block:
            self.block.note_new_flow()

    def drop_references(self) -> None:
        """Stop using any value or block, as an op must before it is thrown away."""
        self.set_operands(())
        for index, successor in enumerate(self.successors):
            successor.uses.pop((self, index), None)
        self.successors = []

    def detach(self) -> None:
        """Leave the block, with uses and operands intact."""
        if self.block is None:
            return
        if self.previous:
            self.previous.next = self.next
        else:
            self.block.first = self.next
        if self.next:
            self.next.previous = self.previous
        else:
            self.block.last = self.previous
            self.block.note_new_flow()
        self.block = self.previous = self.next = None

    def erase(self) -> None:
        self.detach()
        for op in self.walk():
            op.drop_references()

    def children(self) -> list[Operation]:
        return [op for region in self.regions for block in region.blocks for op in block.ops()]

    def walk(self, backwards: bool = False) -> list[Operation]:
        """This op and all within it, in preorder. `backwards` takes the last child first."""
        order, pending = [], [self]
        while pending:
            op = pending.pop()
            order.append(op)
            if op.regions:
                pending += op.children() if backwards else reversed(op.children())
        return order

    def walk_postorder(self) -> list[Operation]:
        return self.walk(backwards=True)[::-1]


class Block:
    """Arguments and a linked list of ops, so that inserting and removing take constant time."""

    __slots__ = ("arguments", "first", "last", "region", "uses")

    def __init__(self, argument_types: Iterable[Type] = ()) -> None:
        self.arguments = [Value(type, self, index) for index, type in enumerate(argument_types)]
        self.region: Region | None = None
        self.first: Operation | None = None
        self.last: Operation | None = None
        self.uses: dict[Use, None] = {}  # The branches to this block, oldest first.

    @property
    def parent(self) -> Operation | None:
        return self.region.parent if self.region else None

    @property
    def is_entry(self) -> bool:
        return self.region is not None and self.region.blocks[0] is self

    @property
    def successors(self) -> Sequence[Block]:
        return self.last.successors if self.last else ()

    def users(self) -> list[Operation]:
        """One entry per branch edge, newest first."""
        return [op for op, _ in reversed(self.uses)]

    def ops(self) -> list[Operation]:
        ops, op = [], self.first
        while op is not None:
            ops.append(op)
            op = op.next
        return ops

    def walk(self) -> list[Operation]:
        return [nested for op in self.ops() for nested in (op.walk() if op.regions else (op,))]

    def values(self) -> list[Value]:
        """The block's arguments, and the results of its own ops."""
        return self.arguments + [result for op in self.ops() for result in op.results]

    def add_argument(self, type: Type, id: str = "") -> Value:
        self.arguments.append(Value(type, self, len(self.arguments), id))
        return self.arguments[-1]

    def erase_argument(self, index: int) -> None:
        del self.arguments[index]
        for position, argument in enumerate(self.arguments):
            argument.index = position

    def insert(self, op: Operation, before: Operation | None = None) -> None:
        """Put a detached op before `before`, or at the end."""
        after = before.previous if before else self.last
        op.block, op.previous, op.next = self, after, before
        if after:
            after.next = op
        else:
            self.first = op
        if before is None:
            self.last = op
            op.rank = after.rank + 1 if after else 0.0
            self.note_new_flow()
            return
        before.previous = op
        op.rank = (after.rank + before.rank) / 2 if after else before.rank - 1
        if after and not after.rank < op.rank < before.rank:
            for rank, member in enumerate(self.ops()):
                member.rank = rank

    def note_new_flow(self) -> None:
        if self.region is not None:
            self.region.revision += 1

    def replace_all_uses_with(self, other: Block) -> None:
        for op, index in list(reversed(self.uses)):
            op.set_successor(index, other)

    def next_block(self) -> Block | None:
        assert self.region is not None
        blocks = self.region.blocks
        return None if blocks[-1] is self else blocks[blocks.index(self) + 1]

    def detach(self) -> None:
        if self.region is not None:
            self.note_new_flow()
            self.region.blocks.remove(self)
            self.region = None


class Region:
    __slots__ = ("blocks", "parent", "revision")

    def __init__(self, parent: Operation | None = None) -> None:
        self.parent = parent
        self.blocks: list[Block] = []
        self.revision = 0  # Grows whenever its blocks, or the branches that end them, change.

    def insert(self, block: Block, before: Block | None = None) -> None:
        """Put a detached block before `before`, or at the end."""
        self.blocks.insert(self.blocks.index(before) if before else len(self.blocks), block)
        block.region = self
        block.note_new_flow()

    def ops(self) -> list[Operation]:
        return [op for block in self.blocks for op in block.ops()]

    def walk(self) -> list[Operation]:
        return [op for block in self.blocks for op in block.walk()]

    def contains(self, op: Operation) -> bool:
        """Whether `op` is in this region, at any depth."""
        return any(ancestor.region is self for ancestor in op.ancestors())


class InsertPoint(NamedTuple):
    """The place just before `op`, or the end of `block` when `op` is None."""

    block: Block
    op: Operation | None = None

    @staticmethod
    def before(op: Operation) -> InsertPoint:
        assert op.block is not None
        return InsertPoint(op.block, op)

    @staticmethod
    def after(op: Operation) -> InsertPoint:
        assert op.block is not None
        return InsertPoint(op.block, op.next)

    @staticmethod
    def start(block: Block) -> InsertPoint:
        return InsertPoint(block, block.first)

    @staticmethod
    def after_definition(value: Value) -> InsertPoint:
        home = value.owner
        return InsertPoint.after(home) if isinstance(home, Operation) else InsertPoint.start(home)


def types_of(values: Iterable[Value]) -> list[Type]:
    return [value.type for value in values]


def id_of(value: Value) -> str:
    """The id of a block argument, or of the op that defines a result."""
    return value.owner.id if isinstance(value.owner, Operation) else value.id


def clone(root: Operation) -> Operation:
    """A detached deep copy. It shares the values and blocks that are not defined within `root`.

    So in a graph region, the copy of `%0 = op(%0)` uses the original's `%0`.
    """
    values: dict[Value, Value] = {}
    blocks: dict[Block, Block] = {}
    copies: dict[Operation, Operation] = {}
    for op in root.walk():
        copy = copies[op] = Operation(
            op.name,
            (),
            types_of(op.results),
            attributes=dict(op.attributes),
            properties=dict(op.properties),
            successors=[blocks.get(successor, successor) for successor in op.successors],
            regions=len(op.regions),
            id=op.id,
        )
        if op is not root:
            values.update(zip(op.results, copy.results, strict=True))
        if op.block in blocks:
            blocks[op.block].insert(copy)
        for region, new_region in zip(op.regions, copy.regions, strict=True):
            for block in region.blocks:
                blocks[block] = Block()
                new_region.insert(blocks[block])
                for argument in block.arguments:
                    values[argument] = blocks[block].add_argument(argument.type, argument.id)
    copies[root].capacity = len(root.operands)
    # Operands come last, as a use may precede its definition.
    for op, copy in copies.items():
        copy.set_operands(values.get(operand, operand) for operand in op.operands)
    return copies[root]
