"""Starts the implementation that `--impl` names."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import msgspec

from conformance.errors import ImplementationError, InputError
from conformance.implementations.adapters import rust
from conformance.implementations.adapters.xdsl import release as xdsl_release
from conformance.implementations.client import Client
from conformance.implementations.interface import Implementation
from conformance.implementations.model import Model
from conformance.implementations.process import DEFAULT_MEMORY_LIMIT

__all__ = ["DEFAULT_MEMORY_LIMIT", "DEFAULT_TIMEOUT", "SPECS", "Implementation", "start"]

DEFAULT_TIMEOUT = 10.0
SPECS = (
    "refmodel, mlir[:PREFIX], xdsl[:PATH], pliron[:PATH], midenc[:PATH], cmd:COMMAND or "
    "py:MODULE:OBJECT"
)


@contextmanager
def start(
    spec: str,
    timeout: float = DEFAULT_TIMEOUT,
    python: str | None = None,
    folder: Path | None = None,
    memory_limit: int = DEFAULT_MEMORY_LIMIT,
) -> Iterator[Implementation]:
    """`timeout` is per case, and `memory_limit` in MiB. `folder` is where adapters run."""
    if spec == "refmodel":
        yield Model()
        return
    folder = folder or Path.cwd()
    # Other adapters may not bear running twice at once.
    kind = spec.partition(":")[0]
    keeps_spare = kind == "mlir"
    survives_fatal = kind in ("xdsl", *rust.FRAMEWORKS)  # They catch an exception or a panic.
    command = _command(spec, python, folder)
    client = Client(spec, command, timeout, folder, memory_limit, keeps_spare, survives_fatal)
    try:
        yield client
    finally:
        client.close()


def _command(spec: str, python: str | None, folder: Path) -> list[str]:
    match spec.partition(":"):
        case ("mlir", "", ""):
            return _mlir(None)
        case ("mlir", ":", prefix) if prefix:
            return _mlir(folder / Path(prefix).expanduser())
        case ("xdsl", "", ""):
            return _xdsl(python, None)
        case ("xdsl", ":", path) if path:
            own_python, checkout = xdsl_release.locate(folder / Path(path).expanduser())
            return _xdsl(str(own_python) if own_python else python, checkout)
        case (("pliron" | "midenc") as name, colon, path) if path or not colon:
            return rust.command(name, folder / Path(path).expanduser() if path else None)
        case ("cmd", ":", line) if line.strip():
            try:
                return shlex.split(line)
            except ValueError as error:
                raise InputError(f"cannot split the command {line!r}: {error}") from None
        case ("py", ":", target) if target.count(":") == 1 and all(target.split(":")):
            module, attribute = target.split(":")
            return _hosted(python, module, attribute, str(folder))
    raise InputError(f"unknown implementation {spec!r}: expected {SPECS}")


def _mlir(prefix: Path | None) -> list[str]:
    from conformance.implementations.adapters import (
        mlir,  # Only this one needs the build tools' libraries.
    )

    try:
        return mlir.command(prefix)
    except mlir.BuildError as error:
        raise ImplementationError(str(error)) from None


def _xdsl(python: str | None, checkout: Path | None) -> list[str]:
    if not (python or checkout or find_spec("xdsl")):
        raise ImplementationError(
            "xDSL is not installed: install this package with its extra, as in "
            "`pip install '.[xdsl]'`, or name an environment that has it with `xdsl:PATH`"
        )
    module = "conformance.implementations.adapters.xdsl.adapter"
    return _hosted(python, module, "ADAPTER", str(checkout or ""))


def _hosted(python: str | None, module: str, attribute: str, search_folder: str) -> list[str]:
    host = Path(__file__).with_name("host.py")
    libraries = Path(msgspec.__file__).parents[1]
    interpreter = python or sys.executable
    return [interpreter, "-P", str(host), module, attribute, search_folder, str(libraries)]
