"""Finds an MLIR, installed or in its build tree, and the LLVM that it was built with."""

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
        if found := _package_in(root, "MLIR"):
            return found
    where = "through llvm-config" if prefix is None else f"in {prefix} (no MLIRConfig.cmake)"
    raise BuildError(f"MLIR was not found {where}. {HOW_TO_INSTALL}")


def build_settings(package: Path) -> dict[str, str]:
    """The CMake variables with which a program fits this MLIR."""
    settings = {"MLIR_DIR": str(package)}
    cache = package / "../../../CMakeCache.txt"
    if cache.is_file():
        wanted = r"^(CMAKE_C_COMPILER|CMAKE_CXX_COMPILER|LLVM_DIR|LLVM_ENABLE_LIBCXX):\w+=(.+)$"
        settings |= re.findall(wanted, cache.read_text(errors="replace"), re.MULTILINE)
        # A build tree may list a libMLIR that was never built, or not since the last patch.
        settings["LINK_COMPONENTS"] = "ON"
    if llvm := _llvm_directory(package, settings.pop("LLVM_DIR", "")):
        settings["LLVM_DIR"] = str(llvm)
    return settings


def _llvm_directory(package: Path, cached: str) -> Path | None:
    """Left to itself, CMake would take any LLVM of the same version, however it was built."""
    config = (package / "MLIRConfig.cmake").read_text(errors="replace")
    if "find_package(LLVM" not in config:
        return None
    hints = re.findall(r'HINTS "(/.*?)"', config)
    for root in filter(None, [package.parent / "llvm", cached, *hints, os.environ.get("LLVM_DIR")]):
        if found := _package_in(Path(root), "LLVM"):
            return found
    if os.environ.get("CMAKE_PREFIX_PATH"):
        return None
    raise BuildError(
        f"The MLIR in {package} has no LLVM beside it. Set LLVM_DIR to the prefix of the LLVM "
        "that it was built with."
    )


def _package_in(root: Path, name: str) -> Path | None:
    for directory in (*(root / lib / "cmake" / name.lower() for lib in ("lib", "lib64")), root):
        if (directory / f"{name}Config.cmake").is_file():
            return directory.resolve()
    return None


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
