"""References and guards as C++ expressions."""

from __future__ import annotations

from collections.abc import Sequence

from conformance.export.cpp import segments
from conformance.export.cpp.source import listed, literal
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.matcher import UnresolvedError, present


class Expressions:
    """A reference may name nothing, like the definer of a block argument. A guard is then false,
    so `conditions` collects the tests that must pass before its expressions are evaluated.
    """

    def __init__(self, one_to_n: bool, converter: str, by_value: bool, has_segments: bool) -> None:
        self.one_to_n = one_to_n  # Whether `adaptor` holds ranges, or values.
        self.converter = converter  # The name of a global pointer.
        self.by_value = by_value  # Whether the converter is asked about values, or their types.
        self.has_segments = has_segments  # Whether any op may be a `cond_br`.
        self.conditions: list[str] = []
        self.made: set[str] = set()  # The variables that hold what earlier steps made.
        self.detached: list[str] = []  # The variables that hold a detached op.

    def guard(self, guard: lang.Guard) -> str:
        if isinstance(guard, lang.Not):
            return f"!({self.guard(guard.guard)})"
        self.conditions = []
        try:
            test = self._test(guard)
        except UnresolvedError:
            return "false"
        return " && ".join(dict.fromkeys([*self.conditions, test]))

    def _test(self, guard: lang.Guard) -> str:
        match guard:
            case lang.Named():
                name = f"{self.op(guard.op)}->getName().getStringRef()"
                tests = [f"{name} == {literal(each)}" for each in guard.names]
                return tests[0] if len(tests) == 1 else f"({' || '.join(tests) or 'false'})"
            case lang.HasAttribute():
                op = self.viewed(guard.op) if guard.name in segments.NAMES else self.op(guard.op)
                found = f"attrOrProperty({op}, {literal(guard.name)})"
                return found if guard.value is None else f"{found} == attr({literal(guard.value)})"
            case lang.HasBlocks():
                op = self.op(guard.op)
                tests = [f"{op}->getNumRegions() == {len(guard.counts)}"]
                for index, count in enumerate(guard.counts):
                    tests.append(f"llvm::hasNItems({op}->getRegion({index}), {count})")
                return " && ".join(tests)
            case lang.SameTypes():
                return (
                    f"TypeRange({self.types(guard.left)}) == TypeRange({self.types(guard.right)})"
                )
            case lang.Overlap():
                return f"overlap({self.values([guard.left])}, {self.values([guard.right])})"
        assert isinstance(guard, lang.Unused)
        return f"unused({self.values([guard.values])})"

    def _if(self, condition: str, expression: str) -> str:
        self.conditions.append(condition)
        return expression

    def _if_not_null(self, expression: str) -> str:
        return self._if(expression, expression)

    def _made(self, variable: str) -> str:
        return present(variable if variable in self.made else None)

    def op(self, op: ref.OpRef) -> str:
        match op:
            case ref.Root():
                return "op"
            case ref.Created():
                return self._made(f"op{op.step}")
            case ref.Definer():
                return self._if_not_null(f"{self.first(op.values)}.getDefiningOp()")
            case ref.User():
                return self._if_not_null(f"onlyUser({self.op(op.op)})")
            case ref.Parent():
                return self._if_not_null(f"{self.op(op.op)}->getParentOp()")
            case ref.Last():
                block = self.block(op.block)
                return self._if(f"!{block}->empty()", f"(&{block}->back())")

    def viewed(self, op: ref.OpRef) -> str:
        """The op with a case's attributes and properties, until the end of the statement."""
        return f"CaseView({self.op(op)}).op" if self.has_segments else self.op(op)

    def region(self, op: ref.OpRef, index: int) -> str:
        owner = self.op(op)
        return self._if(f"{owner}->getNumRegions() > {index}", f"{owner}->getRegion({index})")

    def block(self, block: ref.BlockRef) -> str:
        match block:
            case ref.Body():
                region, index = self.region(block.op, block.region), block.index
                enough = f"llvm::hasNItemsOrMore({region}, {index + 1})"
                return self._if(enough, f"blockAt({region}, {index})")
            case ref.CreatedBlock():
                return self._made(f"block{block.step}")
            case ref.BlockOf():
                return self._if_not_null(f"{self.op(block.op)}->getBlock()")
            case ref.Successor():
                op, index = self.op(block.op), block.index
                return self._if(
                    f"{op}->getNumSuccessors() > {index}", f"{op}->getSuccessor({index})"
                )

    def place(self, place: ref.Place) -> str:
        """Two arguments: a block and an iterator into it."""
        if isinstance(place, ref.Here):
            return "rewriter.getInsertionBlock(), rewriter.getInsertionPoint()"
        if isinstance(place, ref.Start | ref.End):
            block = self.block(place.block)
            return f"{block}, {block}->{'begin' if isinstance(place, ref.Start) else 'end'}()"
        op = self.op(place.op)
        step = "++" if isinstance(place, ref.After) else ""
        return f"{op}->getBlock(), {step}{op}->getIterator()"

    def first(self, values: ref.Values) -> str:
        """A `Value`."""
        flat = self.values([values])
        is_one = isinstance(values, ref.Pick) and self._is_singly(values.values)
        if is_one or isinstance(values, ref.Member):
            return flat
        return self._if(f"!ValueRange({flat}).empty()", f"ValueRange({flat}).front()")

    def values(self, values: Sequence[ref.Values]) -> str:
        """Something that converts to a `ValueRange`."""
        if len(values) == 1:
            return self._flat(values[0])
        return f"join({listed(map(self._flat, values))})" if values else "ValueRange()"

    def _is_singly(self, values: ref.Values) -> bool:
        """Whether each group is known to be one value."""
        if isinstance(values, ref.Adaptor):
            return not self.one_to_n
        return isinstance(values, ref.Results | ref.Operands | ref.Arguments | ref.Produced)

    def _flat(self, values: ref.Values) -> str:
        match values:
            case ref.Adaptor():
                return "join(adaptor)" if self.one_to_n else "adaptor"
            case ref.Results():
                return f"{self.op(values.op)}->getResults()"
            case ref.Operands():
                return f"{self.op(values.op)}->getOperands()"
            case ref.Arguments():
                return f"{self.block(values.block)}->getArguments()"
            case ref.Pick():
                groups = self._indexable(values.values)
                return self._if(f"{groups}.size() > {values.index}", f"{groups}[{values.index}]")
            case ref.Member():
                flat = f"ValueRange({self._flat(values.values)})"
                return self._if(f"{flat}.size() > {values.index}", f"{flat}[{values.index}]")
            case ref.Group():
                return self.values(values.values)
            case ref.Regroup():
                flat, like = self._flat(values.values), self.types([values.like])
                return self._if(f"ValueRange({flat}).size() == TypeRange({like}).size()", flat)
            case ref.Produced():
                return self._made(f"values{values.step}")

    def _indexable(self, values: ref.Values) -> str:
        if isinstance(values, ref.Adaptor):
            return "adaptor"
        return self._flat(values) if self._is_singly(values) else self.groups(values)

    def groups(self, values: ref.Values) -> str:
        """A `SmallVector<SmallVector<Value>>`."""
        if isinstance(values, ref.Regroup):
            return f"regroup({self._flat(values)}, {self._sizes(values.like)})"
        if isinstance(values, ref.Pick | ref.Member | ref.Group):
            return f"asGroups(ArrayRef{{ValueRange({self._flat(values)})}})"
        return f"asGroups({self._indexable(values)})"

    def _sizes(self, types: ref.Types) -> str:
        if isinstance(types, str):
            return "{1}"
        if isinstance(types, ref.TypesOf):
            return f"sizesOf({self.groups(types.values)})"
        return f"convertedSizes({self._to_convert(types.values)})"

    def types(self, types: Sequence[ref.Types]) -> str:
        """Something that converts to a `TypeRange`."""
        if len(types) == 1:
            return self._flat_types(types[0])
        return f"joinTypes({listed(map(self._flat_types, types))})" if types else "TypeRange()"

    def _flat_types(self, types: ref.Types) -> str:
        if isinstance(types, str):
            return f"type({literal(types)})"
        if isinstance(types, ref.TypesOf):
            return self._types_of(types.values)
        arguments = self._to_convert(types.values)
        return self._if(f"convertible({arguments})", f"converted({arguments})")

    def _to_convert(self, values: ref.Values) -> str:
        """Two arguments: the converter, and a range of values or types."""
        asked = f"ValueRange({self._flat(values)})" if self.by_value else self._types_of(values)
        return f"{self.converter}, {asked}"

    def _types_of(self, values: ref.Values) -> str:
        flat = self._flat(values)
        if isinstance(values, ref.Results | ref.Operands):
            return flat.removesuffix("s()") + "Types()"
        return f"TypeRange(ValueRange({flat}))"
