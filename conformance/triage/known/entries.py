"""Known failures: violations that do not fail a run."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec.structs import replace

from conformance.errors import InputError
from conformance.implementations import Implementation
from conformance.laws import LAWS
from conformance.storage import files
from conformance.storage.cases import completed
from conformance.triage.emulation import EMULATED
from conformance.triage.facts import DESCRIPTIONS, Facts
from refmodel.case import Case

Text = Annotated[str, msgspec.Meta(min_length=1)]


class Entry(
    msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, kw_only=True
):
    """One bug. If `bug`, or else `name`, is that of an emulation, the entry excuses all it causes.

    Otherwise its trigger excuses a violation of `law` with `symptom`, or of a `LAW/SYMPTOM` in
    `also`, that cannot be had without every fact in `when`, and whose reduced case has none in
    `unless`. `a|b` is either fact.
    """

    name: Text
    bug: str = ""
    reason: Text
    upstream: str = ""
    command: str = ""  # A shell command that shows the bug with stock tools.
    law: str
    symptom: str
    also: tuple[str, ...] = ()
    signature: str = ""
    needs_assertions: bool = False
    when: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    case: Case
    seen: str = ""  # The digests of the very cases on which it was recorded.

    @property
    def cause(self) -> str:
        return self.bug or self.name

    @property
    def laws(self) -> list[str]:
        return list(dict.fromkeys([self.law, *(each.partition("/")[0] for each in self.also)]))

    def covers(self, breach: str, signature: str) -> bool:
        """A signature with fewer frames covers those that start with them."""
        alike = f"{signature} < ".startswith(f"{self.signature} < ")
        same_crash = alike or not (self.signature and signature)
        return same_crash and breach in (f"{self.law}/{self.symptom}", *self.also)

    def may_excuse(self, breach: str, signature: str, facts: Facts) -> bool:
        """The test for a case not yet reduced, which has many facts that play no part."""
        fits = bool(self.when) and all(_holds(fact, facts) for fact in self.when)
        return fits and self.covers(breach, signature)

    def allows(self, facts: Facts) -> bool:
        """The further test for a reduced case."""
        return not any(_holds(fact, facts) for fact in self.unless)


def _holds(alternatives: str, facts: Facts) -> bool:
    return not facts.isdisjoint(alternatives.split("|"))


class KnownFailures(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """`implementation` is the name in its `hello`; `version` is its version, or how that starts."""

    format: int = files.FORMAT
    implementation: str
    version: str = ""
    entries: tuple[Entry, ...]

    @property
    def label(self) -> str:
        return f"{self.implementation} {self.version}".strip()

    def is_for(self, implementation: Implementation) -> bool:
        same_release = not self.version or f"{implementation.version}.".startswith(
            f"{self.version}."
        )
        return implementation.name == self.implementation and same_release

    @property
    def causes(self) -> set[str]:
        return {entry.cause for entry in self.entries}


NOTHING = KnownFailures(implementation="", entries=())


def load_file(path: Path) -> KnownFailures:
    known = files.load(path, KnownFailures, "known-failure file")
    entries = (_checked(entry, path, f"$.entries[{n}]") for n, entry in enumerate(known.entries))
    return replace(known, entries=tuple(entries))


def _checked(entry: Entry, path: Path, where: str) -> Entry:
    for breach in entry.also:
        if "/" not in breach:
            raise InputError(f"{path}: error: {breach!r} is not LAW/SYMPTOM at `{where}.also`")
    for law in entry.laws:
        if law not in LAWS or LAWS[law].driver != entry.case.driver:
            raise InputError(f"{path}: error: {law!r} is no {entry.case.driver} law at `{where}`")
    if not entry.when and entry.cause not in EMULATED:
        raise InputError(f"{path}: error: `when` needs a fact at `{where}.when`")
    for fact in (fact for each in entry.when + entry.unless for fact in each.split("|")):
        if fact not in DESCRIPTIONS:
            raise InputError(f"{path}: error: unknown fact {fact!r} at `{where}`")
    return replace(entry, case=completed(entry.case, path, f"{where}.case"))
