"""Cases as files."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import msgspec
from msgspec.structs import replace

from conformance.errors import InputError
from conformance.storage import files
from refmodel.case import Case
from refmodel.dialect import MODULE
from refmodel.ir.core import Operation, Value
from refmodel.ir.parser import ParseError, parse
from refmodel.ir.printer import print_op


def load_case(path: Path) -> Case:
    return completed(files.load(path, Case, "case"), path)


def completed(case: Case, path: Path, where: str = "$") -> Case:
    """Check what the types cannot, and give an id to each op and argument that needs one."""
    for name, uses in Counter(pattern.name for pattern in case.patterns).items():
        if uses > 1:
            raise InputError(f"{path}: error: two patterns are named {name} at `{where}.patterns`")
    try:
        module = parse(case.ir)
    except ParseError as error:
        place = f"line {error.line}, column {error.column} of `{where}.ir`"
        raise InputError(f"{path}: error: {error.message} at {place}") from None
    if module.name != MODULE:
        raise InputError(f"{path}: error: `{where}.ir` must be one {MODULE}")
    _assign_ids(module)
    return replace(case, ir=print_op(module, ids=True))


def _assign_ids(module: Operation) -> None:
    holders = list(_id_holders(module))
    taken = {holder.id for holder in holders}
    unused = (str(number) for number in count() if str(number) not in taken)
    seen = {""}
    for holder in holders:
        if holder.id in seen:
            holder.id = next(unused)
        seen.add(holder.id)


def _id_holders(module: Operation) -> Iterator[Operation | Value]:
    for op in module.walk():
        yield op
        for region in op.regions:
            for block in region.blocks:
                yield from block.arguments


def digest(case: Case) -> str:
    return hashlib.sha256(msgspec.json.encode(case)).hexdigest()[:8]


def count_ops(module: Operation) -> int:
    """The size of a case: its ops, without the module around them."""
    return len(module.walk()) - 1
