"""Cases as files."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from conformance.errors import InputError
from conformance.storage import files, ids
from conformance.storage.pretty import case_text
from conformance.storage.source import Source
from conformance.storage.spelling import Sort, SpellingError, respelled, spelled
from conformance.storage.text import read_source, to_text
from refmodel.case import Case
from refmodel.ir.core import Operation
from refmodel.ir.parser import ParseError, parse
from refmodel.ir.printer import print_op
from refmodel.ir.traits import MODULE, traits

_JSON_OBJECT = re.compile(r'\s*\{\s*["}]')


def load_case(path: Path) -> Case:
    return load_source(path).case


def load_source(path: Path) -> Source:
    """A case in either form. Any name will do for either, but `.json` is always JSON."""
    text = files.read_text(path)
    if path.suffix == ".json" or _JSON_OBJECT.match(text):
        return source_of(completed(files.decode(text, path, Case, "case"), path))
    return read_source(text, path)


def source_of(case: Case) -> Source:
    """A case that has no file of text goes by the lines and names of the text that we show."""
    try:
        shown = read_source(case_text(case), Path())
        own, theirs = (list(ids.holders(parse(each.ir))) for each in (case, shown.case))
    except (InputError, ParseError):
        return Source(case)
    return shown.with_ids(case, {new.id: old.id for old, new in zip(own, theirs, strict=True)})


def save_case(case: Case, path: Path) -> None:
    files.write(path, to_text(case) if path.suffix == ".mlir" else files.to_json(case))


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
    ids.assign(module)
    return respelled(replace(case, ir=print_op(module, ids=True)), _spelled_if_known)


def _spelled_if_known(text: str, sort: Sort) -> str:
    """JSON is written by programs, and an adapter may have words of its own."""
    try:
        return spelled(text, sort)
    except SpellingError:
        return text


def digest(case: object) -> str:
    return hashlib.sha256(msgspec.json.encode(case)).hexdigest()[:8]


def count_ops(module: Operation) -> int:
    """The size of a case: its ops, without the module around them."""
    return len(module.walk()) - 1


def unregistered_ops(module: Operation) -> set[str]:
    return {op.name for op in module.walk() if not traits(op).registered}
