"""Builds the adapter with CMake, once for each MLIR and each version of its sources."""

from __future__ import annotations

import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import filelock
import platformdirs

from conformance.implementations.adapters.mlir.install import (
    BuildError,
    build_settings,
    package_directory,
)

SOURCES = Path(__file__).parent / "src"
PROGRAM = "mlir-adapter"
LOG_LINES = 30

POISON = "MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0"
"""Makes glibc overwrite freed memory, so that a use after free shows. It would spare the small
blocks that it keeps in a thread's cache, so that cache is turned off."""


def command(prefix: Path | None = None) -> list[str]:
    """The command that starts the adapter for the MLIR at `prefix`, or for the installed one."""
    return ["/bin/sh", "-c", f'{POISON} exec "$0"', str(program_for(prefix))]


def program_for(prefix: Path | None) -> Path:
    """The adapter's executable, which is built unless the cache has a current one."""
    settings = build_settings(package_directory(prefix))
    cache = platformdirs.user_cache_path("mlir-conformance")
    sources = [source.read_bytes() for source in sorted(SOURCES.iterdir())]
    family = f"{PROGRAM}-{_digest([settings, sources])}"
    program = cache / f"{family}-{_digest(_library_times(settings))}"
    if program.exists():
        return program
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(cache / f"{family}.lock"):
            if not program.exists():
                print(f"Building the MLIR adapter against {settings['MLIR_DIR']}.", file=sys.stderr)
                for outdated in cache.glob(f"{family}-*"):
                    outdated.unlink()
                build(settings, program)
    except OSError as error:
        raise BuildError(f"The MLIR adapter cannot be built in {cache}: {error}") from None
    return program


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def _library_times(settings: dict[str, str]) -> list[int]:
    """A maintainer rebuilds the libraries in place, and the adapter must then follow."""
    packages = {settings["MLIR_DIR"], settings.get("LLVM_DIR", settings["MLIR_DIR"])}
    libraries = (each for package in packages for each in Path(package).parents[1].glob("lib[LM]*"))
    return [library.stat().st_mtime_ns for library in sorted(libraries) if library.exists()]


def build(settings: dict[str, str], program: Path) -> None:
    """Configure the adapter's CMake project with these variables, and build it as `program`."""
    if shutil.which("cmake") is None:
        raise BuildError("CMake was not found. Install CMake 3.20 or later and a C++17 compiler.")
    with tempfile.TemporaryDirectory(dir=program.parent) as tree:
        _cmake("-S", str(SOURCES), "-B", tree, *(f"-D{k}={v}" for k, v in settings.items()))
        _cmake("--build", tree)
        Path(tree, PROGRAM).replace(program)


def _cmake(*arguments: str) -> None:
    result = subprocess.run(
        ["cmake", *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    if result.returncode != 0:
        log = "\n".join(result.stdout.splitlines()[-LOG_LINES:])
        raise BuildError(
            "The MLIR adapter did not build. It needs a C++17 compiler, make, and the headers and "
            "libraries of MLIR and LLVM (Debian and Ubuntu: `apt install build-essential "
            f"libmlir-22-dev mlir-22-tools llvm-22-dev`). CMake ended with:\n{log}"
        )
