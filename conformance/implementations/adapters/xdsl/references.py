"""Resolves a pattern's references, and evaluates its guards, on xDSL's IR."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from conformance.implementations.adapters.xdsl.dialects import attribute, name_of
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.matcher import UnresolvedError, item, present


class References:
    def __init__(self, root: Operation) -> None:
        self.root = root
        self.adaptor = tuple(root.operands)
        self.ops: dict[int, Operation] = {}  # By the step that made them.
        self.blocks: dict[int, Block] = {}

    def holds(self, guard: lang.Guard) -> bool:
        try:
            match guard:
                case lang.Not(inner):
                    return not self.holds(inner)
                case lang.Named(names, op):
                    return name_of(self.op(op)) in names
                case lang.HasAttribute(name, value, op):
                    holder = self.op(op)
                    found = present(holder.attributes.get(name, holder.properties.get(name)))
                    return value is None or attribute(value) == found
                case lang.HasBlocks(counts, op):
                    return list(counts) == [len(region.blocks) for region in self.op(op).regions]
                case lang.SameTypes(left, right):
                    return self.types(left) == self.types(right)
                case lang.Overlap(some, others):
                    return bool({*self.values([some])} & {*self.values([others])})
                case lang.Unused(values):
                    return all(value.first_use is None for value in self.values([values]))
        except UnresolvedError:
            return False

    def op(self, reference: ref.OpRef) -> Operation:
        match reference:
            case ref.Root():
                return self.root
            case ref.Created(step):
                return present(self.ops.get(step))
            case ref.Definer(values):
                owner = item(self.values([values]), 0).owner
                definer: Operation | None = owner if isinstance(owner, Operation) else None
                return present(definer)
            case ref.User(op):
                users = {use.operation for result in self.op(op).results for use in result.uses}
                only: Operation | None = users.pop() if len(users) == 1 else None
                return present(only)
            case ref.Parent(op):
                return present(self.op(op).parent_op())
            case ref.Last(block):
                return present(self.block(block).last_op)

    def block(self, reference: ref.BlockRef) -> Block:
        match reference:
            case ref.CreatedBlock(step):
                return present(self.blocks.get(step))
            case ref.BlockOf(op):
                return present(self.op(op).parent)
            case ref.Body(op, region, index):
                return item(list(item(self.op(op).regions, region).blocks), index)
            case ref.Successor(op, index):
                return item(self.op(op).successors, index)

    def place(self, reference: ref.Place) -> InsertPoint:
        match reference:
            case ref.Before(op):
                return InsertPoint.before(self.op(op))
            case ref.After(op):
                return InsertPoint.after(self.op(op))
            case ref.Here():
                raise UnresolvedError
            case ref.Start(block):
                return InsertPoint.at_start(self.block(block))
            case ref.End(block):
                return InsertPoint.at_end(self.block(block))

    def values(self, references: Iterable[ref.Values]) -> list[SSAValue]:
        return [value for each in references for group in self._groups(each) for value in group]

    def _groups(self, reference: ref.Values) -> Sequence[Sequence[SSAValue]]:
        singles: Sequence[SSAValue]
        match reference:
            case ref.Pick(values, index):
                return [item(self._groups(values), index)]
            case ref.Group(members):
                return [self.values(members)]
            case ref.Regroup(values, like):
                flat = self.values([values])
                ends = [0, *accumulate(map(len, self._type_groups(like)))]
                present(flat if ends[-1] == len(flat) else None)
                return [flat[start:end] for start, end in pairwise(ends)]
            case ref.Adaptor():
                singles = self.adaptor
            case ref.Operands(op):
                singles = self.op(op).operands
            case ref.Results(op):
                singles = self.op(op).results
            case ref.Arguments(block):
                singles = self.block(block).args
        return list(zip(singles))

    def types(self, references: Iterable[ref.Types]) -> list[Attribute]:
        return [type for each in references for group in self._type_groups(each) for type in group]

    def _type_groups(self, reference: ref.Types) -> list[list[Attribute]]:
        match reference:
            case str():
                return [[attribute(reference)]]
            case ref.TypesOf(values):
                return [[value.type for value in group] for group in self._groups(values)]
            case ref.Converted(values):  # A greedy case has no type rules.
                return [[value.type] for value in self.values([values])]
