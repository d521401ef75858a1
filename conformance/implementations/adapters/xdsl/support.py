"""What the code of a case calls. An exported test copies the definitions that it needs from here,
so this file imports only xDSL and the standard library.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from io import StringIO
from itertools import accumulate, pairwise
from typing import ClassVar, TypeVar

from xdsl import traits
from xdsl.context import Context
from xdsl.dialect_interfaces.constant_materialization import ConstantMaterializationInterface
from xdsl.dialects import builtin, func
from xdsl.ir import Attribute, Block, BlockArgument, Dialect, Operation, SSAValue
from xdsl.parser import Parser
from xdsl.pattern_rewriter import PatternRewriter, PatternRewriterListener, RewritePattern
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

T = TypeVar("T")


@lru_cache(maxsize=4096)
def attribute(text: str) -> Attribute:
    """An attribute or a type."""
    return Parser(context_with(), text).parse_attribute()


def name_of(op: Operation) -> str:
    return op.op_name.data if isinstance(op, builtin.UnregisteredOp) else op.name


def id_of(part: Operation | BlockArgument) -> str:
    return part.location.desc.data if isinstance(part.location, builtin.NameLoc) else ""


def location(*ids: str) -> builtin.LocationAttr:
    return builtin.NameLoc(builtin.StringAttr("/".join(ids)), builtin.NoneAttr())


class PlainOp(Operation):
    """Not an IRDL op, since those refuse the properties that they do not list."""

    counts: ClassVar[dict[str, int]]

    def verify_(self) -> None:
        for part, count in self.counts.items():
            if len(getattr(self, part)) != count:
                raise VerifyException(f"expected {count} {part}")
        for trait in self.traits:
            trait.verify(self)


class HoldsInteger(traits.HasFolder):
    @classmethod
    def fold(cls, op: Operation) -> Sequence[Attribute]:
        return [op.properties["value"]]

    def verify(self, op: Operation) -> None:
        value = op.properties.get("value")
        if not isinstance(value, builtin.IntegerAttr) or value.type != builtin.i32:
            raise VerifyException("requires the i32 property 'value'")


class MatchesFunctionType(traits.OpTrait):
    def verify(self, op: Operation) -> None:
        declared = op.properties.get("function_type")
        if declared is None or not op.regions or (entry := op.regions[0].first_block) is None:
            return
        if not isinstance(declared, builtin.FunctionType) or (
            declared.inputs.data != tuple(entry.arg_types)
        ):
            raise VerifyException("entry block arguments must match 'function_type'")


class HasSegments(traits.OpTrait):
    def verify(self, op: Operation) -> None:
        segments = op.attributes.get("segments")
        sizes = list(segments.get_values()) if isinstance(segments, builtin.DenseArrayBase) else []
        if len(sizes) != 3 or min(sizes) < 0 or sum(sizes) != len(op.operands):
            raise VerifyException("'segments' must have three sizes that add up to the operands")


def constant_of(value: SSAValue) -> int | None:
    owner = value.owner
    if not isinstance(owner, PlainOp) or not owner.has_trait(traits.ConstantLike):
        return None
    integer = owner.properties["value"]
    assert isinstance(integer, builtin.IntegerAttr)
    return integer.value.data


def i32(number: int) -> Attribute:
    return builtin.IntegerAttr((number + 2**31) % 2**32 - 2**31, builtin.i32)


class FoldsSum(traits.HasFolder):
    """As `arith.addi` does, this may fold to the op's own result. A second result is the carry."""

    @classmethod
    def fold(cls, op: Operation) -> Sequence[SSAValue | Attribute] | None:
        left, (a, b) = op.operands[0], map(constant_of, op.operands)
        folded: list[SSAValue | Attribute]
        if a is not None and b is not None:
            carry, total = divmod(a % 2**32 + b % 2**32, 2**32)
            folded = [i32(total), i32(carry)]
        elif b == 0 and left.type == op.results[0].type:
            folded = [left, i32(0)]
        else:
            return None
        return folded[: len(op.results)]


class FoldsGuardedSum(FoldsSum):
    @classmethod
    def fold(cls, op: Operation) -> Sequence[SSAValue | Attribute] | None:
        return None if op.operands[0].owner is op else super().fold(op)


@dataclass
class BuildsConstants(ConstantMaterializationInterface):
    constant: type[Operation]

    def materialize_constant(self, value: Attribute, type: Attribute) -> Operation | None:
        return self.constant.create(result_types=[type], properties={"value": value})


def context_with(*dialects: Dialect) -> Context:
    context = Context(allow_unregistered=True)
    for dialect in builtin.Builtin, func.Func, *dialects:
        context.load_dialect(dialect)
    return context


def printed(module: Operation, ids: bool = False) -> str:
    """In generic form, and without the names that the text gave to values and blocks."""
    for block in module.walk_blocks():
        block.name_hint = None
        for value in *block.args, *(result for op in block.ops for result in op.results):
            value.name_hint = None
    text = StringIO()
    Printer(text, print_generic_format=True, print_debuginfo=ids).print_op(module)
    return text.getvalue()


class Rule(RewritePattern):
    name: ClassVar[str]
    root: ClassVar[str | None]

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if self.root in (None, name_of(op)) and self.matches(op):
            self.rewrite(op, rewriter)

    def matches(self, root: Operation) -> bool:
        return True

    def rewrite(self, root: Operation, rewriter: PatternRewriter) -> bool | None:
        """False if the pattern fails."""


class Recorder(PatternRewriterListener):
    """Writes down the kind, id and name of each event. A call for an op stands for all in it."""

    def __init__(self, module: Operation) -> None:
        super().__init__(
            operation_insertion_handler=[self.inserted],
            operation_removal_handler=[self.erased],
            operation_modification_handler=[lambda op: self.note("modified", op)],
            operation_replacement_handler=[lambda op, _: self.note("replaced", op)],
            block_creation_handler=[lambda block: self.note("block-inserted", block)],
        )
        self.events: list[tuple[str, str, str]] = []
        self.known = {*module.walk(), *module.walk_blocks()}

    def note(self, kind: str, part: Operation | Block) -> None:
        self.known.add(part)
        names = (id_of(part), name_of(part)) if isinstance(part, Operation) else ("", "")
        self.events.append((kind, *names))

    def inserted(self, op: Operation) -> None:
        self.note("inserted", op)
        parts: list[Operation | Block] = [*op.walk(), *op.walk_blocks()]
        for part in parts:
            if part not in self.known:
                self.note("block-inserted" if isinstance(part, Block) else "inserted", part)

    def erased(self, op: Operation) -> None:
        for inner in op.walk(reverse=True, region_first=True):
            self.note("erased", inner)


def snapshot(module: Operation) -> dict[Operation, object]:
    return {op: ([*op.operands], {**op.attributes}, {**op.properties}) for op in module.walk()}


def assert_all_heard(before: dict[Operation, object], module: Operation, heard: Recorder) -> None:
    after = snapshot(module)
    for op in before.keys() & after.keys():
        if before[op] != after[op]:
            assert ("modified", id_of(op), name_of(op)) in heard.events
    inserted = [name for kind, _, name in heard.events if kind == "inserted"]
    erased = [name for kind, _, name in heard.events if kind == "erased"]
    assert Counter([*map(name_of, before), *inserted]) == Counter([*map(name_of, after), *erased])


def present(part: T | None) -> T:
    if part is None:
        raise LookupError("a reference names nothing")
    return part


def holds(guard: Callable[[], bool]) -> bool:
    """A guard that names nothing is false."""
    try:
        return guard()
    except LookupError:
        return False


def definer(value: SSAValue) -> Operation:
    return present(value.owner if isinstance(value.owner, Operation) else None)


def only_user(op: Operation) -> Operation:
    users = {use.operation for result in op.results for use in result.uses}
    only: Operation | None = users.pop() if len(users) == 1 else None
    return present(only)


def types_of(values: Iterable[SSAValue]) -> list[Attribute]:
    return [value.type for value in values]


def regrouped(values: list[T], like: Iterable[Sequence[object]]) -> list[list[T]]:
    ends = [0, *accumulate(map(len, like))]
    present(values if ends[-1] == len(values) else None)
    return [values[start:end] for start, end in pairwise(ends)]


def changed(old: dict[str, Attribute], texts: dict[str, str | None]) -> dict[str, Attribute]:
    """Attributes or properties with these changes, of which a None removes one."""
    kept = {name: value for name, value in old.items() if name not in texts}
    return kept | {name: attribute(text) for name, text in texts.items() if text is not None}


def attributes_of(op: Operation) -> dict[str, Attribute]:
    """Without the one in which xDSL keeps the name of an unregistered op."""
    return {name: value for name, value in op.attributes.items() if name != "op_name__"}


def copy_of(original: Operation, *ids: str) -> Operation:
    """If the op uses its own result, so does xDSL's clone. The step `clone` uses the original's."""
    copy = original.clone()
    for new, old in zip(copy.results, original.results, strict=True):
        new.replace_all_uses_with(old)
    arguments = [argument for block in copy.walk_blocks() for argument in block.args]
    parts: list[Operation | BlockArgument] = [*copy.walk(), *arguments]
    for part in parts:
        part.location = location(*ids) if part is copy else location(*ids, id_of(part))
    return copy
