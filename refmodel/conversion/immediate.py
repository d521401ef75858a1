"""No-rollback mode: every rewrite happens at once, and casts keep the IR well typed meanwhile."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from refmodel.conversion.mapping import ValueMapping, Values
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.ir.core import Block, Operation, Value, types_of
from refmodel.rewriting import events
from refmodel.rewriting.parts import Context
from refmodel.rewriting.rewriter import UserFilter


class CastsInIR(ValueMapping):
    """With no delayed replacement to remember, the way to a stand-in is back through the casts."""

    def _edge(self, values: Values) -> Values | None:
        cast = values[0].defining_op
        if cast is None or values[0] not in self.adapted or tuple(cast.results) != values:
            return None
        return tuple(cast.operands)


class ImmediateRewriter(ConversionRewriter):
    can_roll_back = False

    def __init__(self, context: Context) -> None:
        super().__init__(context, context.parts[CastsInIR]())
        self.erased = self.plain.erased
        self.pattern_casts: list[Operation] = []

    def commit(self) -> None:
        for op in self.erased:
            self.casts.unresolved.pop(op, None)

    def end_pattern(self) -> None:
        super().end_pattern()
        for cast in self.pattern_casts:
            if cast not in self.erased and not any(result.uses for result in cast.results):
                del self.casts.unresolved[cast]
                cast.erase()
        self.pattern_casts = []

    @contextmanager
    def pattern_set_aside(self) -> Iterator[None]:
        casts, self.pattern_casts = self.pattern_casts, []
        with super().pattern_set_aside():
            yield
        self.pattern_casts = casts

    def note_new_op(self, op: Operation) -> None:
        self.products.created.append(op)
        super().note_new_op(op)

    def note_cast(self, cast: Operation) -> None:
        self.pattern_casts.append(cast)

    def finalize_modification(self, op: Operation) -> None:
        self.products.modified[op] = None
        super().finalize_modification(op)

    def replace_op_with_multiple(self, op: Operation, groups: Sequence[Sequence[Value]]) -> None:
        pairs = zip(op.results, groups, strict=True)
        self.plain.replace_op(op, [self.well_typed(old, new) for old, new in pairs])

    def replace_value(self, old: Value, new: Sequence[Value]) -> None:
        self.replace_later_uses(old, self.well_typed(old, new))

    def replace_uses_if(self, old: Value, new: Sequence[Value], chosen: UserFilter) -> None:
        self.replace_later_uses(old, self.well_typed(old, new), chosen)

    def well_typed(self, old: Value, new: Sequence[Value]) -> Value:
        if not old.uses:
            return old
        if types_of(new) == [old.type]:
            return new[0]
        cast = self.cast_back(old, new, self.converter)
        self.mapping.adapted.add(cast)  # Here even a cast from nothing counts as a mere cast.
        return cast

    def erase_block(self, block: Block) -> None:
        self.plain.erase_block(block)

    def redirect_branches(self, old: Block, new: Block) -> None:
        branches = old.users()
        old.replace_all_uses_with(new)
        for branch in branches:
            self.emit(events.OpModified(branch))
