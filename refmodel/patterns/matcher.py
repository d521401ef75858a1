"""Resolves references and evaluates guards. It only reads the IR."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Protocol, TypeVar

from refmodel.ir.core import Block, InsertPoint, Operation, Type, Value, types_of
from refmodel.ir.traits import MODULE
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.converter import Converter

T = TypeVar("T")
Groups = Sequence[Sequence[Value]]


class HasConverter(Protocol):
    """All that a matcher needs of a case."""

    @property
    def converter(self) -> Converter: ...


class UnresolvedError(Exception):
    """A reference names nothing."""


def present(found: T | None) -> T:
    if found is None:
        raise UnresolvedError
    return found


def item(items: Sequence[T], index: int) -> T:
    return present(items[index] if 0 <= index < len(items) else None)


def only(items: Sequence[T]) -> T:
    return present(items[0] if len(items) == 1 else None)


def _not_erased(op: Operation) -> Operation:
    return present(op if op.block is not None or op.name == MODULE else None)


class Matcher:
    """The references of one pattern at one root."""

    def __init__(self, case: HasConverter, root: Operation, adaptor: Groups | None = None) -> None:
        self.case = case
        self.root = root
        self.adaptor = [[value] for value in root.operands] if adaptor is None else adaptor
        self.created_ops: dict[int, Operation] = {}
        self.detached: set[Operation] = set()  # The created ops that wait to be inserted.
        self.created_blocks: dict[int, Block] = {}
        self.produced: dict[int, Sequence[Value]] = {}
        self.here = InsertPoint(root.block, root) if root.block else None

    def matches(self, pattern: lang.Pattern) -> bool:
        return pattern.root in (None, self.root.name) and all(map(self.holds, pattern.guards))

    def holds(self, guard: lang.Guard) -> bool:
        try:
            return self._holds(guard)
        except UnresolvedError:
            return False

    def _holds(self, guard: lang.Guard) -> bool:
        match guard:
            case lang.Not():
                return not self.holds(guard.guard)
            case lang.Named():
                return self.op(guard.op).name in guard.names
            case lang.HasAttribute():
                op = self.op(guard.op)
                text = op.attributes.get(guard.name, op.properties.get(guard.name))
                return text is not None and guard.value in (None, text)
            case lang.HasBlocks():
                return guard.counts == tuple(len(r.blocks) for r in self.op(guard.op).regions)
            case lang.SameTypes():
                return self.types(guard.left) == self.types(guard.right)
            case lang.Overlap():
                return not set(self.values([guard.left])).isdisjoint(self.values([guard.right]))
            case lang.Unused():
                return not any(value.uses for value in self.values([guard.values]))

    def op(self, op: ref.OpRef) -> Operation:
        match op:
            case ref.Root():
                return _not_erased(self.root)
            case ref.Created():
                made = present(self.created_ops.get(op.step))
                return made if made in self.detached else _not_erased(made)
            case ref.Definer():
                return present(item(self.values([op.values]), 0).defining_op)
            case ref.User():
                users = {user for result in self.op(op.op).results for user in result.users()}
                return present(users.pop() if len(users) == 1 else None)
            case ref.Parent():
                return present(self.op(op.op).parent)
            case ref.Last():
                return present(self.block(op.block).last)

    def block(self, block: ref.BlockRef) -> Block:
        match block:
            case ref.Body():
                return item(item(self.op(block.op).regions, block.region).blocks, block.index)
            case ref.CreatedBlock():
                return present(self.created_blocks.get(block.step))
            case ref.BlockOf():
                return present(self.op(block.op).block)
            case ref.Successor():
                return item(self.op(block.op).successors, block.index)

    def place(self, place: ref.Place) -> InsertPoint:
        match place:
            case ref.Before():
                op = self.op(place.op)
                return InsertPoint(present(op.block), op)
            case ref.After():
                op = self.op(place.op)
                return InsertPoint(present(op.block), op.next)
            case ref.Start():
                return InsertPoint.start(self.block(place.block))
            case ref.End():
                return InsertPoint(self.block(place.block))
            case ref.Here():
                block, before = here = present(self.here)
                is_intact = block.region and (before is None or before.block is block)
                return present(here if is_intact else None)

    def values(self, values: Iterable[ref.Values]) -> list[Value]:
        return [value for each in values for group in self.groups(each) for value in group]

    def groups(self, values: ref.Values) -> Groups:
        match values:
            case ref.Adaptor():
                return self.adaptor
            case ref.Results():
                return [[value] for value in self.op(values.op).results]
            case ref.Operands():
                return [[value] for value in self.op(values.op).operands]
            case ref.Arguments():
                return [[value] for value in self.block(values.block).arguments]
            case ref.Pick():
                return [item(self.groups(values.values), values.index)]
            case ref.Member():
                return [[item(self.values([values.values]), values.index)]]
            case ref.Group():
                return [self.values(values.values)]
            case ref.Regroup():
                return self._regroup(values)
            case ref.Produced():
                return [[value] for value in present(self.produced.get(values.step))]

    def _regroup(self, regroup: ref.Regroup) -> Groups:
        values = self.values([regroup.values])
        sizes = [len(group) for group in self.type_groups(regroup.like)]
        if sum(sizes) != len(values):
            raise UnresolvedError
        remaining = iter(values)
        return [list(islice(remaining, size)) for size in sizes]

    def types(self, types: Iterable[ref.Types]) -> list[Type]:
        return [type for each in types for group in self.type_groups(each) for type in group]

    def type_groups(self, types: ref.Types) -> Sequence[Sequence[Type]]:
        match types:
            case str():
                return [[types]]
            case ref.TypesOf():
                return [types_of(group) for group in self.groups(types.values)]
            case ref.Converted():
                convert = self.case.converter.convert_value
                return [present(convert(value)) for value in self.values([types.values])]
