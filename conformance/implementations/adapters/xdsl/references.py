"""A pattern's references and guards as Python expressions. Naming nothing raises `LookupError`."""

from __future__ import annotations

from collections.abc import Sequence

from refmodel.patterns import language as lang
from refmodel.patterns import references as ref

NOTHING = "present(None)"
ALWAYS_THERE = (ref.Root, ref.Operands, ref.Adaptor, ref.Results, ref.TypesOf)


def item(items: str, index: int) -> str:
    return f"{items}[{index}]" if index >= 0 else NOTHING


class Single(str):
    """A list display with one member, which `joined` and `first` can take out again."""


def one(member: str) -> Single:
    return Single(f"[{member}]")


def joined(lists: Sequence[str]) -> str:
    members = (each[1:-1] if isinstance(each, Single) else f"*{each}" for each in lists)
    return f"[{', '.join(members)}]"


class References:
    def __init__(self) -> None:
        self.defined: set[str] = set()  # The variables that earlier steps have set.

    def variable(self, name: str, otherwise: str = NOTHING) -> str:
        return name if name in self.defined else otherwise

    def guard(self, guard: lang.Guard) -> str:
        if isinstance(guard, lang.Not):
            return f"not ({self.guard(guard.guard)})"
        is_sure = all(isinstance(node, ALWAYS_THERE) for node in ref.nodes_in(guard)[1:])
        return self._test(guard) if is_sure else f"holds(lambda: {self._test(guard)})"

    def _test(self, guard: lang.Guard) -> str:
        match guard:
            case lang.Named(names, op):
                return f"name_of({self.op(op)}) in {list(names)!r}"
            case lang.HasAttribute(name, value, op):
                found = f"({self.op(op)}.properties | {self.op(op)}.attributes).get({name!r})"
                return (
                    f"{found} is not None" if value is None else f"{found} == attribute({value!r})"
                )
            case lang.HasBlocks(counts, op):
                return f"[len(region.blocks) for region in {self.op(op)}.regions] == {list(counts)}"
            case lang.SameTypes(left, right):
                return f"{self.types(left)} == {self.types(right)}"
            case lang.Overlap(some, others):
                return f"not set({self.flat(some)}).isdisjoint({self.flat(others)})"
            case lang.Unused(values):
                return f"all(value.first_use is None for value in {self.flat(values)})"
        raise NotImplementedError(guard)

    def op(self, reference: ref.OpRef) -> str:
        match reference:
            case ref.Root():
                return "root"
            case ref.Created(step):
                return self.variable(f"op{step}")
            case ref.Definer(values):
                return f"definer({self.first([values])})"
            case ref.User(op):
                return f"only_user({self.op(op)})"
            case ref.Parent(op):
                return f"present({self.op(op)}.parent_op())"
            case ref.Last(block):
                return f"present({self.block(block)}.last_op)"

    def region(self, op: ref.OpRef, index: int) -> str:
        return item(f"{self.op(op)}.regions", index)

    def block(self, reference: ref.BlockRef) -> str:
        match reference:
            case ref.CreatedBlock(step):
                return self.variable(f"block{step}")
            case ref.BlockOf(op):
                return f"present({self.op(op)}.parent)"
            case ref.Body(op, region, index):
                return item(f"{self.region(op, region)}.blocks", index)
            case ref.Successor(op, index):
                return item(f"{self.op(op)}.successors", index)

    def blocks(self, references: Sequence[ref.BlockRef]) -> str:
        return f"[{', '.join(map(self.block, references))}]"

    def place(self, reference: ref.Place) -> str:
        match reference:
            case ref.Before(op):
                return f"InsertPoint.before({self.op(op)})"
            case ref.After(op):
                return f"InsertPoint.after({self.op(op)})"
            case ref.Start(block):
                return f"InsertPoint.at_start({self.block(block)})"
            case ref.End(block):
                return f"InsertPoint.at_end({self.block(block)})"
            case ref.Here():
                return "rewriter.insertion_point"

    def values(self, references: Sequence[ref.Values]) -> str:
        return joined([self.flat(each) for each in references])

    def first(self, references: Sequence[ref.Values]) -> str:
        flat = self.flat(references[0]) if len(references) == 1 else self.values(references)
        return flat[1:-1] if isinstance(flat, Single) else f"{flat}[0]"

    def flat(self, reference: ref.Values) -> str:
        match reference:
            case ref.Pick(ref.Group() | ref.Regroup() | ref.Pick() as values, index):
                return item(self._groups(values), index)
            case ref.Pick(values, index) | ref.Member(values, index):
                return one(item(self.flat(values), index))
            case ref.Group(members):
                return self.values(members)
            case ref.Regroup():
                return f"sum({self._groups(reference)}, [])"
            case ref.Adaptor():
                return self.variable("adaptor", "root.operands")
            case ref.Operands(op):
                return f"{self.op(op)}.operands"
            case ref.Results(op):
                return f"{self.op(op)}.results"
            case ref.Arguments(block):
                return f"{self.block(block)}.args"
            case ref.Produced(step):
                return self.variable(f"values{step}")

    def _groups(self, reference: ref.Values) -> str:
        match reference:
            case ref.Pick() | ref.Group():
                return f"[{self.flat(reference)}]"
            case ref.Regroup(values, ref.TypesOf(like)):
                return f"regrouped({self.values([values])}, {self._groups(like)})"
            case ref.Regroup(values, like):
                return f"regrouped({self.values([values])}, zip({self.types([like])}))"
        return f"list(zip({self.flat(reference)}))"

    def types(self, references: Sequence[ref.Types]) -> str:
        """Only a conversion has type rules, so `converted` leaves each type as it is."""
        return joined(
            [
                one(f"attribute({each!r})")
                if isinstance(each, str)
                else f"types_of({self.flat(each.values)})"
                for each in references
            ]
        )
