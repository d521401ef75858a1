"""The commands that need nothing but the model."""

from __future__ import annotations

import re
import sys
from bisect import bisect
from collections.abc import Iterator
from pathlib import Path

import click

from conformance.errors import InputError
from conformance.implementations import protocol
from conformance.implementations.model import Model, collect_garbage_rarely
from conformance.storage import files
from conformance.storage.cases import unregistered_ops
from conformance.storage.pretty import printable, unchecked
from conformance.storage.spelling import respell
from refmodel.ir.parser import ParseError, parse
from refmodel.ir.verifier import verify as diagnose

_SPLIT_MARKER = re.compile(r"(?=// -----)")


@click.command()
def serve() -> None:
    """Serve the model over the protocol, on stdin and stdout."""
    protocol.serve(Model(), Model.name, sys.stdin.buffer, sys.stdout.buffer)


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=Path)
@click.option(
    "--split-input-file", "split", is_flag=True, help="Verify each part between `// -----` lines."
)
def verify(paths: tuple[Path, ...], split: bool) -> None:
    """Verify IR in MLIR's generic form. The FILE `-` is stdin."""
    collect_garbage_rarely()
    status = 0
    for path in paths:
        try:
            text = files.read_text(path)
        except InputError as error:
            click.echo(printable(str(error)), err=True)
            status = error.status
            continue
        name = "<stdin>" if path == files.STDIN else str(path)
        errors, unregistered = [], set[str]()
        for first_line, part in _parts(text) if split else [(0, text)]:
            for line, column, message in _errors(part, unregistered):
                errors.append(f"{name}:{first_line + line}:{column}: {message}")
        caveat = f"no fault found. {unchecked(unregistered)}" if unregistered else "ok"
        click.echo(printable("\n".join(errors) or f"{name}: {caveat}"))
        status = max(status, int(bool(errors)))
    sys.exit(status)


def _parts(text: str) -> Iterator[tuple[int, str]]:
    """Each part, after the number of lines before it."""
    lines = 0
    for part in _SPLIT_MARKER.split(text):
        yield lines, part
        lines += part.count("\n")


def _errors(text: str, unregistered: set[str]) -> Iterator[tuple[int, int, str]]:
    """Also adds to `unregistered` the names of the ops that the model does not know."""
    try:
        module = parse(text)
    except ParseError as error:
        yield error.line, error.column, f"error: {error.message}"
        return
    unregistered.update(unregistered_ops(module))
    starts = [0, *(each.end() for each in re.finditer("\n", text))]

    def place(offset: int) -> tuple[int, int]:
        line = bisect(starts, offset := max(offset, 0))
        return line, offset - starts[line - 1] + 1

    for position, message in respell(module, text):
        yield *place(position), f"error: {message}"
    for each in diagnose(module):
        yield *place(each.op.offset), f"error: {each.message}"
        if each.note:
            yield *place(each.note.op.offset), f"note: {each.note.message}"
