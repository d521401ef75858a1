"""Finding MLIR and building the adapter, with stand-ins for the tools."""

import os
from pathlib import Path

import pytest

from conformance.implementations.adapters.mlir import BuildError, command
from conformance.implementations.adapters.mlir.install import package_directory

CMAKE = 'echo "$@" >> "$0.log"; [ "$1" != --build ] || echo program > "$2/mlir-adapter"'


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("MLIR_DIR", raising=False)


def tool(name, script):
    path = Path("bin", name)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def install(name):
    package = Path(name, "lib/cmake/mlir").resolve()
    package.mkdir(parents=True)
    (package / "MLIRConfig.cmake").touch()
    return package


def test_without_mlir_it_says_what_to_install():
    with pytest.raises(BuildError, match=r"not found through llvm-config.*libmlir-22-dev"):
        command()
    with pytest.raises(BuildError, match=r"not found in nowhere.*libmlir-22-dev"):
        command(Path("nowhere"))


def test_without_cmake_it_says_what_to_install():
    with pytest.raises(BuildError, match="Install CMake"):
        command(install("mlir"))


def test_without_a_compiler_it_says_what_to_install():
    tool("cmake", "echo No CMAKE_CXX_COMPILER could be found.; exit 1")
    with pytest.raises(BuildError, match=r"(?s)build-essential.*No CMAKE_CXX_COMPILER"):
        command(install("mlir"))


def test_a_cache_that_cannot_be_written_is_named():
    Path("cache").touch()
    with pytest.raises(BuildError, match=r"cannot be built in .*cache"):
        command(install("mlir"))


def test_the_newest_llvm_that_has_mlir_is_chosen(monkeypatch):
    packages = {release: install(f"llvm-{release}") for release in (9, 21)}
    for release in 9, 21, 22:
        tool(f"llvm-config-{release}", f"echo {release}.1.0; echo {Path.cwd()}/llvm-{release}")
    tool("llvm-config", "exit 1")
    tool("llvm-config.old", f"echo 30.1.0; echo {install('old')}")
    assert package_directory(None) == packages[21]
    monkeypatch.setenv("MLIR_DIR", str(packages[9]))
    assert package_directory(None) == packages[9]


def test_it_is_built_once_and_again_when_a_library_changes():
    tool("cmake", CMAKE)
    install("my mlir")
    library = Path("my mlir/lib/libMLIRIR.a")
    library.touch()
    Path("my mlir/lib/libMLIR.so").symlink_to("gone")
    first = command(Path("my mlir"))
    assert Path(*first).read_text() == "program\n"
    assert command(Path("my mlir")) == first
    assert Path("bin/cmake.log").read_text().count("--build") == 1
    os.utime(library, (1, 1))
    assert command(Path("my mlir")) != first
