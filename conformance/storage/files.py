"""Reads the files that users hand us, with located errors, and writes ours whole or not at all."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from conformance.errors import InputError

T = TypeVar("T")

FORMAT = 1
MAX_BYTES = 16 * 2**20
MAX_NESTING = 100
STDIN = Path("-")

_STRING_OR_BRACKET = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"?|[][{}]', re.DOTALL)


class _Versioned(msgspec.Struct):
    format: int = FORMAT


def read_text(path: Path) -> str:
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: error: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: error: the file is larger than {MAX_BYTES >> 20} MiB")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode()
        raise InputError(f"{locate(path, before)}: error: the file is not UTF-8") from None


def locate(path: Path, before: str) -> str:
    """`PATH:LINE:COLUMN` of the character that follows the text `before`."""
    line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
    return f"{path}:{line}:{column}"


def load(path: Path, type: type[T], kind: str) -> T:
    """Read a versioned JSON file. `kind` says what it should be, for messages."""
    return decode(read_text(path), path, type, kind)


def decode(text: str, path: Path, type: type[T], kind: str) -> T:
    _check_nesting(path, text)
    try:
        if (format := msgspec.json.decode(text, type=_Versioned).format) != FORMAT:
            advice = "; upgrade mlir-conformance" if format > FORMAT else ""
            raise InputError(
                f"{path}: error: this {kind} has format {format} at `$.format`, "
                f"and only format {FORMAT} can be read{advice}"
            )
        return msgspec.json.decode(text, type=type)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: error: not a valid {kind}: {error}") from None
    except msgspec.DecodeError as error:
        message, _, byte = str(error).removesuffix(")").partition(" (byte ")
        before = text.encode()[: int(byte)].decode(errors="ignore") if byte else text
        if text[len(before) :].startswith(("/", "#")):
            message += " (JSON has no comments)"
        raise InputError(f"{locate(path, before)}: error: {message}") from None


def _check_nesting(path: Path, text: str) -> None:
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        first = text[token.start()]
        depth += (first in "[{") - (first in "]}")
        if depth > MAX_NESTING:
            where = locate(path, text[: token.start()])
            raise InputError(f"{where}: error: JSON nested deeper than {MAX_NESTING} levels")


def to_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=2).decode() + "\n"


def refuse_to_overwrite(out: Path, inputs: Iterable[str | Path]) -> None:
    for each in map(Path, inputs):
        if out.is_file() and os.path.isfile(each) and out.samefile(each):
            raise InputError(f"{out}: error: this is an input too, so give --out another name")


def remove(path: Path) -> None:
    """Remove the file, and its folder if that leaves the folder empty."""
    with suppress(OSError):
        path.unlink()
        path.parent.rmdir()


def write(path: Path, text: str) -> None:
    """A reader sees the old file or the new one, whenever we are stopped."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():
            path.write_text(text, encoding="utf-8")  # A device or a pipe must not be replaced.
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name}.draft")
        draft.write_text(text, encoding="utf-8")
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: error: cannot write: {error.strerror}") from None
