"""What the conversion rewriter does in both modes: adaptor values, casts and signatures."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from msgspec import Struct, field

from refmodel.conversion.casts import Casts, Materialization
from refmodel.conversion.mapping import ValueMapping, Values
from refmodel.ir.core import Block, InsertPoint, Operation, Type, Value, id_of, types_of
from refmodel.ir.dominance import Dominance
from refmodel.ir.traits import CAST
from refmodel.ir.traversal import reachable
from refmodel.patterns.converter import Converter
from refmodel.patterns.language import Pattern
from refmodel.rewriting import events
from refmodel.rewriting.parts import Context
from refmodel.rewriting.rewriter import Rewriter, UserFilter


class Signature(Struct, frozen=True):
    """For each argument of a block, its new types or else the values that take its place."""

    arguments: Sequence[tuple[Sequence[Type], Sequence[Value]]]
    appended: Sequence[Type] = ()

    @property
    def types(self) -> list[Type]:
        return [*(type for types, _ in self.arguments for type in types), *self.appended]


class Products(Struct):
    """What one pattern left for the legalizer to look at, in order."""

    created: list[Operation] = field(default_factory=list)
    modified: dict[Operation, None] = field(default_factory=dict)


class ConversionRewriter(Rewriter, ABC):
    can_roll_back: bool
    legalize: Callable[[Pattern, Sequence[Operation]], bool]  # The conversion supplies it.

    def __init__(self, context: Context, mapping: ValueMapping) -> None:
        super().__init__(context.emit)
        self.context = context
        self.mapping = mapping
        self.casts = context.parts[Casts]()
        self.plain = context.parts[Rewriter](context.emit)  # For changes that are made for good.
        self.ignored: set[Operation] = set()  # The contents of recursively legal ops.
        self.converter: Converter | None = None  # That of the pattern being applied.
        self.outer_converter: Converter | None = None  # That of a pattern which is set aside.
        self.products = Products()

    def checkpoint(self) -> int:
        """A mark to roll back to: the number of rewrites that can be undone."""
        return 0

    def roll_back(self, checkpoint: int) -> Sequence[object]:
        """Undo all that can be undone since the mark, and return it, newest first."""
        return []

    @abstractmethod
    def commit(self) -> None:
        """Carry out whatever was delayed."""

    @abstractmethod
    def replace_op_with_multiple(self, op: Operation, groups: Sequence[Sequence[Value]]) -> None:
        """Let a group of values, of any types, stand for each result. The op goes."""

    @abstractmethod
    def replace_value(self, old: Value, new: Sequence[Value]) -> None:
        """Let some values, of any types, stand for `old`."""

    @abstractmethod
    def redirect_branches(self, old: Block, new: Block) -> None:
        """Make every branch to `old` go to `new`."""

    @abstractmethod
    def note_cast(self, cast: Operation) -> None:
        """Keep track of a cast that was just built."""

    def begin_pattern(self, converter: Converter | None) -> None:
        self.converter = converter
        self.products = Products()

    def end_pattern(self) -> None:
        self.converter = self.outer_converter

    @contextmanager
    def pattern_set_aside(self) -> Iterator[None]:
        """While a pattern has other ops legalized, the inner patterns get a state of their own."""
        state = self.products, self.outer_converter
        self.products, self.outer_converter = Products(), self.converter
        yield
        self.products, self.outer_converter = state

    def ignore(self, ops: Iterable[Operation]) -> None:
        self.ignored.update(ops)

    def replace_op(self, op: Operation, values: Sequence[Value]) -> None:
        self.replace_op_with_multiple(op, [[value] for value in values])

    def erase_op(self, op: Operation) -> None:
        self.replace_op_with_multiple(op, [[] for _ in op.results])

    def replace_all_uses(self, old: Value, new: Value) -> None:
        self.replace_value(old, [new])

    def replace_later_uses(self, old: Value, new: Value, chosen: UserFilter = bool) -> None:
        """Spare the uses from which `new` is computed, as in `%new = cast(%old)`."""
        for user, index in list(reversed(old.uses)):
            if chosen(user) and not self.may_feed(user, new):
                user.set_operand(index, new)
                self.emit(events.OpModified(user))

    def may_feed(self, user: Operation, new: Value) -> bool:
        """Any op before `new` in its block may. In a graph region, only the operands can tell."""
        definer = new.defining_op
        if definer is None or user.block is not definer.block or definer.is_before(user):
            return False
        in_graph = user.region is not None and Dominance().is_graph_region(user.region)
        return not in_graph or user in reachable([definer], Operation.definers)

    def adaptor(self, op: Operation) -> list[Values] | None:
        """What a pattern gets for each operand. None if a type cannot be converted."""
        return self.remapped(op.operands, op)

    def remapped(self, values: Sequence[Value], user: Operation | None) -> list[Values] | None:
        groups = []
        for value in values:
            if self.converter is None:
                groups.append(self.without_casts(value))
            elif (types := self.converter.convert_value(value)) is not None:
                groups.append(self.with_types(value, types, user) if types else ())
            else:
                return None
        return groups

    def without_casts(self, value: Value) -> Values:
        """The replacement of a value, whatever casts of it other patterns have asked for."""
        replaced = self.mapping.resolve([value])
        return replaced if self.mapping.adapted.isdisjoint(replaced) else self.before_casts(value)

    def before_casts(self, value: Value) -> Values:
        """The newest link of the value's chain that is not merely the results of one cast."""
        for link in self.mapping.chain([value])[::-1]:
            if link[0] not in self.mapping.adapted or any(v.owner != link[0].owner for v in link):
                return link
        return (value,)

    def with_types(self, value: Value, types: Sequence[Type], user: Operation | None) -> Values:
        if found := self.mapping.lookup(value, types):
            return found
        inputs = self.cast_inputs(value)
        why = Materialization("target", value, self.converter)
        id = user.id if user else id_of(value)
        return self.adapt(inputs, types, self.casts.point_after(inputs), why, id)

    def cast_inputs(self, value: Value) -> Values:
        """What a new cast of the value starts from: its replacement, which may itself be a cast."""
        inputs = self.before_casts(value)
        in_place = all(each.block and each.block.region for each in inputs)
        return inputs if len(inputs) > 1 and in_place else self.mapping.resolve(inputs)

    def cast_back(self, old: Value, new: Sequence[Value], converter: Converter | None) -> Value:
        """A value of the original type for the users that remain, if need be out of nothing."""
        why = Materialization("source", old, converter)
        return self.adapt(new, [old.type], self.casts.point_after(new or [old]), why, id_of(old))[0]

    def adapt(
        self,
        inputs: Sequence[Value],
        types: Sequence[Type],
        at: InsertPoint,
        why: Materialization,
        id: str,
    ) -> Values:
        cast = Operation(CAST, inputs, types, id=id)
        at.block.insert(cast, at.op)
        self.casts.unresolved[cast] = why
        if inputs:
            self.mapping.adapted.update(cast.results)
        self.note_cast(cast)
        return tuple(cast.results)

    def convert_signature(
        self, block: Block, signature: Signature, converter: Converter | None
    ) -> tuple[Block, list[Sequence[Value]]]:
        """Swap the block for one with new arguments. Also returns each old argument's stand-ins.

        A dropped argument is replaced with a cast out of nothing. A signature that keeps the list
        of types does nothing, whatever else it asks for.
        """
        if signature.types == types_of(block.arguments):
            return block, []
        new = Block()
        groups = [
            values or [new.add_argument(type, old.id) for type in types]
            for old, (types, values) in zip(block.arguments, signature.arguments, strict=True)
        ]
        for type in signature.appended:
            new.add_argument(type)
        assert block.region is not None
        self.insert_block(new, block.region, block.next_block())
        for op in block.ops():
            self.move_op(op, InsertPoint(new))
        outer, self.converter = self.converter, converter
        for old, group in zip(block.arguments, groups, strict=True):
            why, start = Materialization("source", old, converter), InsertPoint.start(new)
            self.replace_value(old, group or self.adapt((), [old.type], start, why, old.id))
        self.converter = outer
        self.redirect_branches(block, new)
        self.erase_block(block)
        return new, groups


def converted_signature(block: Block, converter: Converter) -> Signature | None:
    arguments = []
    for argument in block.arguments:
        if (types := converter.convert_value(argument)) is None:
            return None
        arguments.append((types, ()))
    return Signature(arguments)
