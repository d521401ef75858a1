"""What a maintainer needs to act on a bug of MLIR 22 or later: the `about` of its record."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from functools import cache

import msgspec

from conformance.laws import Harm, harm_of
from conformance.triage.known.entries import Entry, Text
from conformance.triage.known.shipped import FOLDER


class Rank(IntEnum):
    """The order in which bugs deserve a maintainer's time."""

    SERIOUS = 0
    SERIOUS_IF_EXOTIC = 1
    MINOR = 2
    ARGUABLE = 3


class About(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """The names of functions are plain text, and the other texts are Markdown."""

    title: Text
    worst: Text  # The worst symptom seen, on any case.
    exotic: str  # The odd IR or setup that it needs, if any.
    function: Text
    fix: Text
    serious: bool | None = None  # Given where the laws that it breaks would mislead.
    arguable: str = ""  # Why MLIR's authors may not take it for a bug.
    same_cause_as: str = ""  # A bug that comes of the same missing check or shared state.
    loops_in: str = ""  # If its case hangs, the function that has the endless loop.
    last_seen: str = ""  # The last day of trunk that showed it, as in 2026-12-02.
    gone_by: str = ""  # The first day after that on which the bug did not show.

    @property
    def on_trunk(self) -> str:
        if self.last_seen and self.gone_by:
            return f"Last seen on {self.last_seen}, and gone by {self.gone_by}"
        if self.gone_by:
            return f"Gone by {self.gone_by}"
        return f"Still there on {self.last_seen}" if self.last_seen else ""


class _Record(msgspec.Struct):
    name: str
    about: About | None = None


@cache
def _by_name() -> dict[str, About]:
    paths = FOLDER.glob("*.json")
    records = (msgspec.json.decode(path.read_bytes(), type=_Record) for path in paths)
    return {record.name: record.about for record in records if record.about}


def about(entry: Entry) -> About | None:
    """For a shipped entry. An entry for xDSL or for an older release may have no description."""
    return _by_name().get(entry.name)


def worst_harm(entry: Entry) -> Harm:
    return min(map(harm_of, entry.laws))


def rank(entry: Entry) -> Rank:
    """Unless its record says otherwise, wrong code, invalid IR, a crash or a hang is serious."""
    facts = about(entry)
    if facts and facts.arguable:
        return Rank.ARGUABLE
    stated = facts.serious if facts else None
    if not (worst_harm(entry) <= Harm.CRASH_OR_HANG if stated is None else stated):
        return Rank.MINOR
    return Rank.SERIOUS_IF_EXOTIC if facts and facts.exotic else Rank.SERIOUS


def root_cause(entry: Entry) -> str:
    """The name of the bug that stands for all those with the entry's cause."""
    first = _by_name().get(entry.cause)
    return first.same_cause_as if first and first.same_cause_as else entry.cause


def bullets(facts: About) -> Iterator[str]:
    """A Markdown list, the same on the page of findings and in an exported issue."""
    items = {
        "Worst symptom seen": facts.worst,
        "Needs": facts.exotic or "Nothing unusual",
        "At fault": f"`{facts.function}`",
        "Its case loops in": facts.loops_in and f"`{facts.loops_in}`",
        "Suggested fix": facts.fix,
        "Arguable": facts.arguable,
        "On trunk": facts.on_trunk,
    }
    return (f"- {label}: {text}" for label, text in items.items() if text)
