"""The commands that need nothing but the model."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from conformance.errors import InputError
from conformance.implementations import protocol
from conformance.implementations.model import Model
from conformance.storage import files
from conformance.storage.pretty import printable
from refmodel.ir.core import Operation
from refmodel.ir.parser import ParseError, parse
from refmodel.ir.verifier import verify as diagnose


@click.command()
def serve() -> None:
    """Serve the model over the protocol, on stdin and stdout."""
    protocol.serve(Model(), Model.name, sys.stdin.buffer, sys.stdout.buffer)


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=Path)
def verify(paths: tuple[Path, ...]) -> None:
    """Verify IR in MLIR's generic form."""
    status = 0
    for path in paths:
        try:
            errors = _errors(path, files.read_text(path))
        except InputError as error:
            click.echo(printable(str(error)), err=True)
            status = error.status
            continue
        click.echo(printable("\n".join(errors) or f"{path}: ok"))
        status = max(status, int(bool(errors)))
    sys.exit(status)


def _errors(path: Path, text: str) -> list[str]:
    def place(op: Operation) -> str:
        return files.locate(path, text[: max(op.offset, 0)])

    try:
        diagnostics = diagnose(parse(text))
    except ParseError as error:
        return [f"{path}:{error.line}:{error.column}: error: {error.message}"]
    lines = []
    for each in diagnostics:
        lines.append(f"{place(each.op)}: error: {each.message}")
        if each.note:
            lines.append(f"{place(each.note.op)}: note: {each.note.message}")
    return lines
