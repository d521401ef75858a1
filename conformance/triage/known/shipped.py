"""The bugs that we know of in real implementations. Each has one record, in the folder `bugs`."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from conformance.errors import InputError
from conformance.implementations.interface import Implementation
from conformance.triage.checking import mlir_release
from conformance.triage.known.entries import NOTHING, Entry, KnownFailures, load_file
from refmodel.case import Case

FOLDER = Path(__file__).with_name("bugs")

ANY_MLIR = "mlir"
"""The name for the bugs of all recent releases together. Each counts only where it shows."""

EMULATED_SINCE = 22
"""The model follows this release of MLIR. From there on, emulations take the place of triggers."""


@cache
def _shipped() -> dict[str, KnownFailures]:
    """A record is an entry, with the releases that it is `in`, such as `mlir-21`.

    Under `except`, it may give other values of some fields for some of these releases.
    """
    entries: dict[str, list[Entry]] = {}
    for path in sorted(FOLDER.glob("*.json")):
        record: dict[str, Any] = msgspec.json.decode(path.read_bytes())
        _, releases, exceptions = record.pop("format"), record.pop("in"), record.pop("except", {})
        record.pop("about", None)
        for release in releases:
            entry = msgspec.convert(record | exceptions.get(release, {}), Entry)
            entries.setdefault(release, []).append(entry)
    return {name: _of_release(name, entries[name]) for name in sorted(entries)}


def _of_release(name: str, entries: list[Entry]) -> KnownFailures:
    implementation, _, version = name.partition("-")
    if _is_emulated(implementation, version):
        entries = [replace(entry, when=(), unless=()) for entry in entries]
    return KnownFailures(implementation=implementation, version=version, entries=tuple(entries))


def record_of(name: str) -> Entry | None:
    entries = (entry for known in _shipped().values() for entry in known.entries)
    return next((entry for entry in entries if entry.name == name), None)


def shipped_names() -> list[str]:
    return list(_shipped())


@cache
def _any_mlir() -> KnownFailures:
    recent = (
        each for each in _shipped().values() if _is_emulated(each.implementation, each.version)
    )
    entries = {entry.name: entry for each in recent for entry in each.entries}
    return KnownFailures(implementation="mlir", entries=tuple(entries.values()))


def _is_emulated(implementation: str, version: str) -> bool:
    return implementation == "mlir" and int(version) >= EMULATED_SINCE


def shipped_for(implementation: Implementation) -> KnownFailures:
    """The bugs that its release may have."""
    candidates = [*_shipped().values()]
    if (mlir_release(implementation) or 0) >= EMULATED_SINCE:
        candidates.append(_any_mlir())
    return next((known for known in candidates if known.is_for(implementation)), NOTHING)


def is_shipped(known: KnownFailures) -> bool:
    return known in _shipped().values() or known == _any_mlir()


def applied_to(implementation: Implementation, known: KnownFailures) -> KnownFailures:
    """What `--known` means for this implementation. Another one's bugs excuse nothing in it."""
    if known.implementation != implementation.name:
        raise InputError(
            f"the known failures of {known.label} cannot excuse {implementation.name}. "
            "If they are meant for it, change `implementation` in their file"
        )
    is_old = (mlir_release(implementation) or EMULATED_SINCE) < EMULATED_SINCE
    return shipped_for(implementation) if is_old and known == _any_mlir() else known


def load(name: str) -> KnownFailures:
    """`name` is a shipped one, or else a path."""
    if name in (ANY_MLIR, *_shipped()):
        return _shipped().get(name) or _any_mlir()
    if not Path(name).exists():
        shipped = ", ".join([ANY_MLIR, *_shipped()])
        raise InputError(f"{name}: error: no such file, nor one of the shipped names ({shipped})")
    return load_file(Path(name))


def shipped_case(name: str) -> Case | None:
    """The case that `FILE:ENTRY` names, or None if `FILE` is not a shipped one."""
    file, colon, wanted = name.partition(":")
    if not colon or file not in (ANY_MLIR, *shipped_names()):
        return None
    cases = {entry.name: entry.case for entry in load(file).entries}
    if wanted not in cases:
        raise InputError(f"{name}: error: no such entry. {file} has {', '.join(cases)}")
    return cases[wanted]
