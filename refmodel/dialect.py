"""The test dialects, and the three ops of MLIR's own that the model knows.

`hi`, `mid` and `lo` each have an op of every kind in `KINDS`. Traits and meaning come from the
kind alone, so renaming `hi.add` to `lo.add` is a lowering that changes nothing else. Any other op
is treated as MLIR treats an unregistered one.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from refmodel.ir.core import Attributes, Operation, Type, Value, types_of
from refmodel.ir.scanner import Scanner, split

MODULE = "builtin.module"
CAST = "builtin.unrealized_conversion_cast"
FUNC = "func.func"
SOURCE_MATERIALIZATION = "lo.source"
TARGET_MATERIALIZATION = "lo.target"
MATERIALIZATIONS = (SOURCE_MATERIALIZATION, TARGET_MATERIALIZATION)

DIALECTS = ("hi", "mid", "lo")
DECLINES_CONSTANTS = "mid"
"""The dialect whose `materializeConstant` builds nothing."""

SCALARS = ("i16", "i32", "i64", "f32", "f64", "index")
PARTS: dict[Type, tuple[Type, ...]] = {
    "tuple<>": (),
    "tuple<i32, i32>": ("i32", "i32"),
    "tuple<i64, f32>": ("i64", "f32"),
    "tuple<i16, i16, i16>": ("i16", "i16", "i16"),
}
WIDTHS = dict.fromkeys(SCALARS, 1) | {type: len(parts) for type, parts in PARTS.items()}
"""The types of generated cases, and how many scalars a value of each holds."""


@dataclass(frozen=True, slots=True)
class Traits:
    registered: bool = True
    isolated: bool = False
    keeps_constants: bool = False  # Its dialect's `shouldMaterializeInto` accepts its regions.
    graph: bool = False  # Its regions are graph regions: one block, which needs no terminator.
    terminator: bool = False
    branch: bool = False  # BranchOpInterface: `forwarded` says what each successor gets.
    produces: int = 0  # How many of its successor's first arguments a branch makes itself.
    pure: bool = False
    recursive_effects: bool = False  # It has the effects of the ops within it, and no others.
    constant: bool = False
    # The counts that it must have. None allows any.
    operands: int | None = None
    results: int | None = None
    regions: int | None = 0
    successors: int | None = 0

    @property
    def is_barrier(self) -> bool:
        """Whether MLIR promises that hoisting takes no constant out of its regions."""
        return self.isolated or self.keeps_constants


KINDS = {
    "op": Traits(),
    "pure": Traits(pure=True),
    "copy": Traits(pure=True),
    "const": Traits(pure=True, constant=True, operands=0, results=1),
    "add": Traits(pure=True, operands=2, results=1),
    "unguarded_add": Traits(pure=True, operands=2, results=1),  # May fold to its own result.
    "carrying_add": Traits(pure=True, operands=2, results=2),  # The sum, and its unsigned carry.
    "func": Traits(isolated=True, regions=None),
    "scope": Traits(recursive_effects=True, regions=None),
    "barrier_scope": Traits(recursive_effects=True, keeps_constants=True, regions=None),
    "graph": Traits(graph=True, regions=None),
    "yield": Traits(terminator=True, pure=True, results=0),
    "br": Traits(terminator=True, branch=True, pure=True, results=0, successors=1),
    "cond_br": Traits(terminator=True, branch=True, pure=True, results=0, successors=2),
    "producing_br": Traits(terminator=True, branch=True, produces=1, results=0, successors=1),
    # No BranchOpInterface, so nothing checks what it passes: it stays valid when only one end
    # of an edge is converted.
    "jump": Traits(terminator=True, pure=True, results=0, successors=None),
    "source": Traits(pure=True),
    "target": Traits(pure=True),
}

ADDERS = ("add", "unguarded_add", "carrying_add")
"""The kinds that have a folder."""

LATER_KINDS = {
    "unguarded_add": "dialect:folders",
    "carrying_add": "dialect:folders",
    "producing_br": "dialect:producing-branch",
    "barrier_scope": "dialect:constant-barrier",
}
"""Only an implementation that declares the capability knows the kind. These names are unlike any
real op's, because a stored case may use such a name for an unregistered op."""

UNREGISTERED = Traits(registered=False, regions=None, successors=None)

TRAITS = {
    MODULE: Traits(isolated=True, graph=True, operands=0, results=0, regions=1),
    FUNC: Traits(isolated=True, operands=0, results=0, regions=1),
    CAST: Traits(pure=True),
    **{f"{dialect}.{kind}": KINDS[kind] for dialect in DIALECTS for kind in KINDS},
}
_KIND_OF = {f"{dialect}.{kind}": kind for dialect in DIALECTS for kind in KINDS}


def traits(op: Operation) -> Traits:
    return TRAITS.get(op.name, UNREGISTERED)


def kind_of(name: str) -> str | None:
    """The kind of a test op; None for any other."""
    return _KIND_OF.get(name)


def dialect_of(name: str) -> str:
    return name.partition(".")[0]


def integer(number: int) -> str:
    """The text of an integer attribute. Test ops hold only `i32` ones, whatever their types."""
    return f"{(number + 2**31) % 2**32 - 2**31} : i32"


def integer_value(text: str) -> int:
    digits = text.partition(":")[0]
    return int(digits, 16 if "0x" in digits else 10)


def function_type(inputs: Sequence[Type], results: Sequence[Type] = ()) -> str:
    """The `function_type` property of a function whose entry block takes `inputs`."""
    is_bare = len(results) == 1 and not results[0].startswith("(")
    return f"({', '.join(inputs)}) -> " + (results[0] if is_bare else f"({', '.join(results)})")


def signature(function: Operation) -> tuple[Sequence[Type], Sequence[Type]]:
    """The inputs and results of a valid `func.func`."""
    scanner = Scanner((function.attributes | function.properties)["function_type"])
    inputs = split(scanner.group())
    scanner.accept("->")
    rest = scanner.text[scanner.position :]
    return inputs, split(scanner.group()) if rest.startswith("(") else [rest]


def segments(op: Operation) -> list[int]:
    """How many operands of a branch are its condition, then how many go to each successor."""
    if len(op.successors) == 1:
        return [0, len(op.operands)]
    sizes = op.attributes["segments"].removeprefix("array<i32:").removesuffix(">")
    return [int(size) for size in sizes.split(",")]


def segments_attribute(sizes: list[int]) -> Attributes:
    return {"segments": f"array<i32: {', '.join(map(str, sizes))}>"}


def forwarded(op: Operation, successor: int) -> range:
    """The positions of the operands that a branch passes to one successor."""
    sizes = segments(op)
    start = sum(sizes[: successor + 1])
    return range(start, start + sizes[successor + 1])


def passing(op: Operation, successor: int, argument: int) -> int | None:
    """The position of the operand that goes to a successor's argument, if the op names one."""
    position = argument - traits(op).produces
    return forwarded(op, successor)[position] if traits(op).branch and position >= 0 else None


def is_driver_cast(op: Operation | None) -> bool:
    """Casts in a case's IR and patterns carry an attribute, which tells them from a driver's."""
    return op is not None and op.name == CAST and not op.attributes


def is_bridge(op: Operation | None) -> bool:
    """Whether the op is a cast of the driver's, or the materialization that took its place."""
    return op is not None and (op.name in MATERIALIZATIONS or is_driver_cast(op))


def constant_value(value: Value) -> str | None:
    op = value.defining_op
    return op.properties["value"] if op is not None and traits(op).constant else None


def materialize_constant(dialect: str, value: str, type: Type, id: str) -> Operation | None:
    if dialect == DECLINES_CONSTANTS or dialect not in DIALECTS:
        return None
    return Operation(f"{dialect}.const", (), [type], properties={"value": value}, id=id)


def materialize(op: Operation, results: Sequence[Value | str]) -> list[Value] | None:
    """A value for each fold result, with new constants detached. None if the dialect declines."""
    home, values = dialect_of(op.name), []
    for result, old in zip(results, op.results, strict=True):
        if isinstance(result, Value):
            values.append(result)
        elif constant := materialize_constant(home, result, old.type, op.id):
            values += constant.results
        else:
            return None
    return values


FoldResult = list[Value | str] | None
"""A value or a constant for each result; empty after a fold in place; None if it does not fold."""


def fold(op: Operation) -> FoldResult:
    """Run the op's folder, which may change the op in place. A constant has no folder."""
    folder = _FOLDERS.get(op.name)
    return folder(op) if folder else None


def has_folder(name: str) -> bool:
    return name in _FOLDERS


def _fold_add(op: Operation) -> FoldResult:
    """`%0 = add(%0, 0)` does not fold. An `unguarded_add` gives `%0` there, as real ops do."""
    results = _fold_sum(op)
    return None if results == op.results else results


def _fold_sum(op: Operation) -> FoldResult:
    left, right = op.operands
    a, b = constant_value(left), constant_value(right)
    if a is not None and b is not None:
        return [integer(integer_value(a) + integer_value(b))]
    if b is not None and integer_value(b) == 0 and left.type == op.results[0].type:
        return [left]
    if a is not None:
        op.set_operands([right, left])
        return []
    return None


def _fold_carrying_add(op: Operation) -> FoldResult:
    left, right = op.operands
    a, b = constant_value(left), constant_value(right)
    if a is not None and b is not None:
        carry, total = divmod(integer_value(a) % 2**32 + integer_value(b) % 2**32, 2**32)
        return [integer(total), integer(carry)]
    if b is not None and integer_value(b) == 0 and left.type == op.results[0].type:
        return [left, integer(0)]
    return None


def _fold_cast(op: Operation) -> FoldResult:
    """A cast that changes no type folds, and so does one that undoes the cast before it."""
    types = types_of(op.results)
    if types_of(op.operands) == types:
        return list(op.operands)
    before = op.operands[0].defining_op if op.operands else None
    if before is None or before.name != CAST or before.results != op.operands:
        return None
    return list(before.operands) if types_of(before.operands) == types else None


_FOLDERS = {CAST: _fold_cast} | {
    f"{dialect}.{kind}": folder
    for dialect in DIALECTS
    for kind, folder in zip(ADDERS, (_fold_add, _fold_sum, _fold_carrying_add), strict=True)
}
