"""Options that several commands share."""

from __future__ import annotations

import math
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import click

from conformance.implementations import DEFAULT_MEMORY_LIMIT, DEFAULT_TIMEOUT, SPECS
from conformance.reports.view import PROGRAM
from refmodel.case import DRIVERS

MAX_SECONDS = 10**7
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)


class Seconds(click.FloatRange):
    name = "seconds"

    def __init__(self) -> None:
        super().__init__(0, MAX_SECONDS, min_open=True)

    def convert(
        self, value: float, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        seconds: float = super().convert(value, param, ctx)
        if math.isnan(seconds):
            self.fail("nan is not a time", param, ctx)
        return seconds


impl = click.option("--impl", default="refmodel", show_default=True, metavar="I", help=f"{SPECS}.")
python = click.option("--python", metavar="PATH", help="The interpreter for py: and xdsl.")
_timeout = click.option(
    "--timeout",
    type=Seconds(),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    help="How long one case may take before it counts as a hang.",
)
_memory_limit = click.option(
    "--memory-limit",
    type=click.IntRange(1),
    default=DEFAULT_MEMORY_LIMIT,
    show_default=True,
    metavar="MIB",
    help="How much memory an adapter may hold before it is stopped.",
)
keyword = click.option(
    "-k", "keyword", default="", metavar="EXPR", help="Select laws by id, as in pytest."
)
exact = click.option("--exact", is_flag=True, help="Also compare with the model's own driver.")
known = click.option(
    "--known",
    multiple=True,
    metavar="FILE",
    help="Known failures: a file, or a shipped name such as mlir. May be repeated.",
)
baseline = click.option(
    "--baseline", metavar="I", help="Excuse the violations that this implementation has too."
)
driver = click.option("--driver", type=click.Choice(DRIVERS), help="Only cases for this driver.")
seed = click.option("--seed", default="0", show_default=True, metavar="S", help="Picks the cases.")


def limits(command: Callable[..., None]) -> Callable[..., None]:
    return _timeout(_memory_limit(command))


def program() -> str:
    """How the user can start this same program again, which under tox is not by its name."""
    script = Path(sys.executable).with_name(PROGRAM)
    found = shutil.which(PROGRAM)
    on_path = found and Path(found).resolve() == script.resolve()
    return PROGRAM if on_path and "TOX_ENV_NAME" not in os.environ else str(script)
