"""The adapters for frameworks in Rust: cargo projects, each built on first use and then cached."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import filelock
import platformdirs

from conformance.errors import ImplementationError

__all__ = ["FRAMEWORKS", "command"]

SOURCES = Path(__file__).parent
LOG_LINES = 30


@dataclass(frozen=True)
class Framework:
    name: str  # As in `--impl`. It is also the folder of its adapter.
    crate: str
    rust: tuple[int, int]  # The oldest release that we have built it with.
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def dependency(self) -> re.Pattern[str]:
        """The line of the adapter's manifest that pins the published release."""
        return re.compile(rf'^{self.crate} = "=(?P<version>.*)"$', re.MULTILINE)

    @property
    def advice(self) -> str:
        return (
            f"`--impl {self.name}` needs cargo, of Rust {self.rust[0]}.{self.rust[1]} or later, "
            "and a C compiler. Install Rust with rustup (https://rustup.rs) or from conda-forge"
        )


FRAMEWORKS = {
    "pliron": Framework("pliron", "pliron", (1, 95)),
    # It uses features of nightly Rust, which this variable opens to a stable compiler.
    "midenc": Framework("midenc", "midenc-hir", (1, 96), {"RUSTC_BOOTSTRAP": "1"}),
}


@dataclass(frozen=True)
class Checkout:
    crate: Path
    version: str
    workspace: Path


def command(name: str, path: Path | None = None) -> list[str]:
    """The command that starts the adapter, for the checkout at `path` or the pinned release."""
    framework, cache = FRAMEWORKS[name], platformdirs.user_cache_path("mlir-conformance")
    checkout = _checkout(framework, path) if path else None
    sources = [each.read_bytes() for part in ("library", name) for each in _files(SOURCES / part)]
    watched = _files(checkout.workspace) if checkout else []
    times = [(each, each.stat().st_mtime_ns) for each in watched]
    family = f"{name}-adapter-{_digest([sources, checkout])}"
    program = cache / f"{family}-{_digest(times)}"
    if program.exists():
        return [str(program)]
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(cache / f"{name}-build.lock"):
            if not program.exists():
                built = _build(framework, checkout, cache / f"{name}-build")
                for outdated in cache.glob(f"{family}-*"):
                    outdated.unlink()
                Path(shutil.copy(built, program.with_suffix(".new"))).replace(program)
    except OSError as error:
        raise ImplementationError(f"The adapter cannot be built in {cache}: {error}") from None
    return [str(program)]


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def _files(top: Path) -> list[Path]:
    """The sources and manifests in a folder, without what cargo has built there."""
    found: list[Path] = []
    for folder, folders, names in os.walk(top):
        folders[:] = [] if "CACHEDIR.TAG" in names else [each for each in folders if each[0] != "."]
        found += (Path(folder, each) for each in names if each.endswith((".rs", ".toml", ".lock")))
    return sorted(filter(Path.is_file, found))


def _checkout(framework: Framework, path: Path) -> Checkout:
    """`path` is the crate's folder, or that of its workspace."""
    manifest = path.resolve() / "Cargo.toml"
    if not manifest.is_file():
        raise ImplementationError(
            f"{path} is no checkout of {framework.crate}: it has no Cargo.toml"
        )
    arguments = "metadata", "--no-deps", "--format-version=1", f"--manifest-path={manifest}"
    workspace = json.loads(_cargo(framework, f"cargo cannot read {manifest}.", *arguments))
    for package in workspace["packages"]:
        if package["name"] == framework.crate:
            crate = Path(package["manifest_path"]).parent
            return Checkout(crate, package["version"], Path(workspace["workspace_root"]))
    raise ImplementationError(f"{path} is no checkout of {framework.crate}: it has no such crate")


def _build(framework: Framework, checkout: Checkout | None, tree: Path) -> Path:
    """All builds for one framework share `tree`, so that its dependencies compile only once."""
    _check_release(framework)
    for part in "library", framework.name:
        shutil.rmtree(tree / part, ignore_errors=True)
        for source in _files(SOURCES / part):
            copy = tree / source.relative_to(SOURCES)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    manifest = tree / framework.name / "Cargo.toml"
    text = manifest.read_text()
    pin = framework.dependency.search(text)
    assert pin is not None
    version, origin, options = pin["version"], "crates.io", ["--locked"]
    if checkout:
        version, origin, options = checkout.version, str(checkout.crate), []
        path = json.dumps(origin, ensure_ascii=False)
        manifest.write_text(
            text.replace(pin[0], f"{framework.crate} = {{ path = {path} }}"), "utf-8"
        )
    what = f"the adapter against {framework.crate} {version} from {origin}"
    print(f"Building {what}. The first build may take minutes.", file=sys.stderr)
    options += [f"--manifest-path={manifest}", f"--target-dir={tree / 'target'}"]
    failed = f"cargo did not build {what}."
    _cargo(framework, failed, "build", "--ignore-rust-version", *options, FRAMEWORK_VERSION=version)
    return tree / "target" / "debug" / f"{framework.name}-adapter"


def _check_release(framework: Framework) -> None:
    """An older compiler would fail only at the last crate, after minutes."""
    said = _cargo(framework, f"{framework.advice}.", "--version").strip()
    if tuple(map(int, re.findall(r"\d+", said)[:2])) < framework.rust:
        raise ImplementationError(f"{framework.advice}. The one on PATH is {said}.")


def _cargo(framework: Framework, failed: str, *arguments: str, **variables: str) -> str:
    if shutil.which("cargo") is None:
        raise ImplementationError(f"{framework.advice}.")
    environment = os.environ | framework.environment | variables
    result = subprocess.run(
        ["cargo", *arguments], capture_output=True, env=environment, errors="replace"
    )
    if result.returncode != 0:
        log = "\n".join(result.stderr.splitlines()[-LOG_LINES:])
        raise ImplementationError(f"{failed} It ended with:\n{log}")
    return result.stdout
