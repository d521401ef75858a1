"""The command line. A command only reads its options and hands over."""

from __future__ import annotations

from importlib import import_module

import click

from conformance import __version__
from conformance.errors import ConformanceError
from conformance.storage.pretty import printable

MODULES = {
    "sessions": ("run", "fuzz", "diff"),
    "cases": ("replay", "reduce", "explain"),
    "exports": ("export",),
    "results": ("report", "known", "laws", "smoke"),
    "model": ("serve", "verify"),
}
"""Where each command is. They load on demand, so that the light ones start at once."""


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in MODULES.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in MODULES.items():
            if cmd_name in names:
                command: click.Command = getattr(import_module(f"{__name__}.{module}"), cmd_name)
                return command
        return None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except ConformanceError as error:
            message = printable(str(error))
            located = ": error: " in message.partition("\n")[0]
            click.echo(message if located else f"error: {message}", err=True)
            ctx.exit(error.status)
        except KeyboardInterrupt:
            ctx.exit(130)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="mlir-conformance")
def main() -> None:
    """Check that a rewrite driver keeps MLIR's promises.

    Exit status: 0 all held; 1 a violation, an unexplained difference or invalid IR; 2 bad usage
    or input; 3 the implementation could not be started, broke the protocol, or left work
    undone; 130 interrupted.
    """
