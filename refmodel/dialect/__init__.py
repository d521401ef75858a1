"""The test dialects.

`hi`, `mid` and `lo` each have an op of every kind in `KINDS`. Traits and meaning come from the
kind alone, so renaming `hi.add` to `lo.add` is a lowering that changes nothing else. Any other op
is treated as MLIR treats an unregistered one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from refmodel.dialect.builtin import BUILTIN, check_signature
from refmodel.ir.core import Operation, Type, Value
from refmodel.ir.traits import CAST, TRAITS, Traits, traits

SOURCE_MATERIALIZATION = "lo.source"
TARGET_MATERIALIZATION = "lo.target"
MATERIALIZATIONS = (SOURCE_MATERIALIZATION, TARGET_MATERIALIZATION)

DIALECTS = ("hi", "mid", "lo")
SCALARS = ("i16", "i32", "i64", "f32", "f64", "index")
PARTS: dict[Type, tuple[Type, ...]] = {
    "tuple<>": (),
    "tuple<i32, i32>": ("i32", "i32"),
    "tuple<i64, f32>": ("i64", "f32"),
    "tuple<i16, i16, i16>": ("i16", "i16", "i16"),
}
WIDTHS = dict.fromkeys(SCALARS, 1) | {type: len(parts) for type, parts in PARTS.items()}
"""The types of generated cases, and how many scalars a value of each holds."""


_I32 = re.compile(r"-?(?:0x[0-9a-fA-F]{1,32}|\d{1,32})\s*:\s*i32")


def _constant(op: Operation) -> Iterator[str]:
    if not _I32.fullmatch(op.properties.get("value", "")):
        yield "requires the i32 property 'value'"


def _test_func(op: Operation) -> Iterator[str]:
    return check_signature(op, op.properties.get("function_type"))


def _kernel(op: Operation) -> Iterator[str]:
    declared = op.properties.get("function_type", "")
    if not declared.startswith("(") or not op.regions[0].blocks:
        yield "requires the property 'function_type', and a body"
    yield from check_signature(op, declared, more=True)


KINDS = {
    "op": Traits(),
    "pure": Traits(pure=True),
    "copy": Traits(pure=True),
    "const": Traits(pure=True, constant=True, operands=0, results=1, check=_constant),
    "add": Traits(pure=True, operands=2, results=1),
    "unguarded_add": Traits(pure=True, operands=2, results=1),  # May fold to its own result.
    "carrying_add": Traits(pure=True, operands=2, results=2),  # The sum, and its unsigned carry.
    "func": Traits(isolated=True, regions=None, check=_test_func),
    # Like `gpu.func`, it may have more entry arguments than inputs.
    "kernel": Traits(isolated=True, function=True, operands=0, results=0, regions=1, check=_kernel),
    "scope": Traits(recursive_effects=True, regions=None),
    "barrier_scope": Traits(recursive_effects=True, keeps_constants=True, regions=None),
    "graph": Traits(graph=True, regions=None),
    "yield": Traits(terminator=True, pure=True, results=0),
    "br": Traits(terminator=True, branch=True, pure=True, results=0, successors=1),
    "cond_br": Traits(terminator=True, branch=True, pure=True, results=0, successors=2),
    "producing_br": Traits(terminator=True, branch=True, produces=1, results=0, successors=1),
    "narrow_br": Traits(terminator=True, branch=True, refuses=("index",), results=0, successors=1),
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
    "narrow_br": "dialect:narrow-branch",
    "kernel": "dialect:kernel",
    "barrier_scope": "dialect:constant-barrier",
}
"""Only an implementation that declares the capability knows the kind. These names are unlike any
real op's, because a stored case may use such a name for an unregistered op."""

_KIND_OF = {f"{dialect}.{kind}": kind for dialect in DIALECTS for kind in KINDS}
TRAITS.update(BUILTIN | {name: KINDS[kind] for name, kind in _KIND_OF.items()})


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


def is_driver_cast(op: Operation | None) -> bool:
    """Casts in a case's IR and patterns carry an attribute, which tells them from a driver's."""
    return op is not None and op.name == CAST and not op.attributes


def is_bridge(op: Operation | None) -> bool:
    """Whether the op is a cast of the driver's, or the materialization that took its place."""
    return op is not None and (op.name in MATERIALIZATIONS or is_driver_cast(op))


def constant_value(value: Value) -> str | None:
    op = value.defining_op
    return op.properties["value"] if op is not None and traits(op).constant else None
