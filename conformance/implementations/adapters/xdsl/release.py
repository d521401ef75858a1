"""Finds the xDSL that `xdsl:PATH` names, and tells which release it is."""

from __future__ import annotations

import re
import subprocess
from importlib.metadata import distributions
from pathlib import Path

from conformance.errors import ImplementationError

OLDEST = (0, 60)
RENAMED = (0, 70)
"""This release dropped `_op` from the rewriter's `insert_op`, `replace_op` and `erase_op`."""


def locate(path: Path) -> tuple[Path | None, Path | None]:
    """The interpreter and the folder with xDSL's package that the path offers, if any."""
    if (path / "xdsl" / "__init__.py").is_file():
        python = path / ".venv" / "bin" / "python"
        return python if python.is_file() else None, path
    for python in path, path / "bin" / "python":
        if python.is_file():
            return python, None
    raise ImplementationError(
        f"{path} is not a checkout of xDSL (with xdsl/__init__.py), an environment (with "
        "bin/python) or an interpreter"
    )


def identify(folder: Path) -> tuple[str, str]:
    """The version of the package in this folder, and its revision if that is a Git checkout."""
    revision = _git(folder, "describe", "--always", "--dirty", "--exclude=*")
    tag = _git(folder, "describe", "--tags", "--abbrev=0").removeprefix("v")
    installed = (each.version for each in distributions(name="xdsl", path=[str(folder)]))
    return tag or next(installed, "unknown"), revision


def _git(folder: Path, *arguments: str) -> str:
    if not (folder / ".git").exists():
        return ""
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
    return done.stdout.strip()


def is_before(version: str, release: tuple[int, int]) -> bool:
    """A checkout without a version counts as the newest."""
    numbers = re.match(r"(\d+)\.(\d+)", version)
    return numbers is not None and (0, 1) < (int(numbers[1]), int(numbers[2])) < release


def require_supported(version: str) -> None:
    if is_before(version, OLDEST):
        oldest = ".".join(map(str, OLDEST))
        raise ImplementationError(f"xDSL {version} is too old. The adapter needs {oldest} or later")
