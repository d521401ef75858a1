"""Finds an installed MLIR."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

HOW_TO_INSTALL = (
    "Install MLIR 19 or later (Debian and Ubuntu: `apt install libmlir-22-dev mlir-22-tools "
    "llvm-22-dev`; conda-forge: `mlir llvmdev`), or name an install or build tree with "
    "`mlir:PREFIX` or MLIR_DIR."
)


class BuildError(Exception):
    """The adapter cannot be built. The message says what to install."""


def package_directory(prefix: Path | None) -> Path:
    """The directory of `MLIRConfig.cmake`: under `prefix`, else MLIR_DIR, else the newest found."""
    if prefix is None and os.environ.get("MLIR_DIR"):
        prefix = Path(os.environ["MLIR_DIR"])
    for root in _installed_prefixes() if prefix is None else [prefix.expanduser()]:
        for directory in root / "lib/cmake/mlir", root / "lib64/cmake/mlir", root:
            if (directory / "MLIRConfig.cmake").is_file():
                return directory.resolve()
    where = "through llvm-config" if prefix is None else f"in {prefix} (no MLIRConfig.cmake)"
    raise BuildError(f"MLIR was not found {where}. {HOW_TO_INSTALL}")


def _installed_prefixes() -> list[Path]:
    """The prefix of each LLVM on PATH, newest first."""
    releases = {}
    for tool in _llvm_configs():
        answer = subprocess.run([tool, "--version", "--prefix"], capture_output=True, text=True)
        if found := re.fullmatch(r"(\d+)\..*\n(.+)\n", answer.stdout):
            releases[Path(found[2])] = int(found[1])
    return sorted(releases, key=lambda prefix: -releases[prefix])


def _llvm_configs() -> Iterator[Path]:
    for directory in os.get_exec_path():
        for tool in sorted(Path(directory).glob("llvm-config*")):
            if re.fullmatch(r"llvm-config(-\d+)?", tool.name) and os.access(tool, os.X_OK):
                yield tool
