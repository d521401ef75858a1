"""A case calls the `operandSegmentSizes` of a `cond_br` its attribute `segments`.

Exported IR has MLIR's own form. `swapSegments` and `CaseView` in `Ops.h` are the C++ side.
"""

from __future__ import annotations

from refmodel.dialect import kind_of
from refmodel.ir.core import Operation
from refmodel.ir.parser import ParseError, parse

ATTRIBUTE, PROPERTY = NAMES = "segments", "operandSegmentSizes"


def has_segments(name: str) -> bool:
    return kind_of(name) == "cond_br"


def in_mlir_form(ir: str) -> Operation:
    module = parse(ir)
    for op in (op for op in module.walk() if has_segments(op.name)):
        attribute, inherent = op.attributes.pop(ATTRIBUTE, None), op.properties.pop(PROPERTY, None)
        if attribute is not None:
            op.properties[PROPERTY] = attribute
        if inherent is not None:
            op.attributes[ATTRIBUTE] = inherent
    return module


def as_printed(ir: str) -> str:
    """An outcome's IR as an exported program prints it, or as it is if it does not parse."""
    try:
        return str(in_mlir_form(ir)).rstrip()
    except ParseError:
        return ir.rstrip()
