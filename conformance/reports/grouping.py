"""Merges findings that have one cause."""

from __future__ import annotations

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from conformance.laws import harm_of
from conformance.reports.schema import Finding
from refmodel.case import Case
from refmodel.outcome import is_assertion

SIMILAR = 0.6
"""Without a known bug, two reduced cases count as one if they share this part of their facts."""

MAX_SEEN = 6000
"""As many digests as a default `run` has cases."""


def add(findings: list[Finding], new: Finding, cases: Mapping[str, Case]) -> None:
    """A group shows its worst symptom, on the smallest case that has it."""

    def rank(finding: Finding) -> tuple[int, int, int]:
        return harm_of(finding.law), finding.ops, len(msgspec.json.encode(cases[finding.case]))

    groups = [(_likeness(old, new), -n) for n, old in enumerate(findings)]
    likeness, position = max(groups, default=(0, 0))
    if likeness < SIMILAR:
        findings.append(new)
        return
    old = findings[-position]
    shown = min(old, new, key=rank)
    findings[-position] = replace(
        shown,
        count=old.count + new.count,
        also=sorted({old.breach, new.breach, *old.also, *new.also} - {shown.breach}),
        facts=sorted({*old.facts} & {*new.facts}),
        seen=list(dict.fromkeys(old.seen + new.seen))[:MAX_SEEN],
    )


def _likeness(a: Finding, b: Finding) -> float:
    def setting(finding: Finding) -> object:
        return (
            finding.implementation,
            finding.against,
            finding.change,
            finding.bug,
            not finding.after,
        )

    if setting(a) != setting(b) or not (a.reduced and b.reduced):
        return 0
    if a.bug or (a.case == b.case and (a.breach == b.breach or not b.count)):
        return 2
    if (a.breach, a.signature) != (b.breach, b.signature):
        return 0
    left, right = set(a.facts), set(b.facts)
    shared = len(left & right) / (len(left | right) or 1)
    # A case with all the facts of another is most likely the same one, less well reduced.
    is_same = left <= right or right <= left or is_assertion(a.signature)
    return max(shared, SIMILAR) if is_same else shared
