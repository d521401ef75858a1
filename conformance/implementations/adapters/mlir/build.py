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

from conformance.implementations.adapters.mlir.install import BuildError, package_directory

SOURCES = Path(__file__).parent / "src"
PROGRAM = "mlir-adapter"
LOG_LINES = 30


def command(prefix: Path | None = None) -> list[str]:
    """The command that starts the adapter for the MLIR at `prefix`, or for the installed one."""
    package = package_directory(prefix)
    cache = platformdirs.user_cache_path("mlir-conformance")
    program = cache / f"{PROGRAM}-{_fingerprint(package)}"
    if not program.exists():
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(program.with_suffix(".lock")):
                if not program.exists():
                    _build(package, program)
        except OSError as error:
            raise BuildError(f"The MLIR adapter cannot be built in {cache}: {error}") from None
    return [str(program)]


def _fingerprint(package: Path) -> str:
    """Covers MLIR's libraries too, as a maintainer rebuilds them in place."""
    digest = hashlib.sha256(bytes(package))
    for source in sorted(SOURCES.iterdir()):
        digest.update(source.read_bytes())
    for library in sorted(package.parent.parent.glob("libMLIR*")):
        if library.exists():
            digest.update(str(library.stat().st_mtime_ns).encode())
    return digest.hexdigest()[:16]


def _build(package: Path, program: Path) -> None:
    if shutil.which("cmake") is None:
        raise BuildError("CMake was not found. Install CMake 3.20 or later and a C++17 compiler.")
    print(f"Building the MLIR adapter against {package}. This happens once.", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=program.parent) as tree:
        _cmake("-S", str(SOURCES), "-B", tree, f"-DMLIR_DIR={package}")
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
