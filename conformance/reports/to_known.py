"""Turns the findings of a report into known-failure entries."""

from __future__ import annotations

from itertools import count

from msgspec.structs import replace

from conformance.errors import InputError
from conformance.reports.results import Results
from conformance.reports.schema import Finding
from conformance.storage.cases import digest
from conformance.triage.known import Entry, KnownFailures
from refmodel.case import Case
from refmodel.outcome import is_assertion


def extended(known: KnownFailures | None, results: Results) -> KnownFailures:
    """`known`, with an entry for each finding that it does not yet excuse."""
    report = results.report
    if len({law.implementation for law in report.laws}) != 1 or not report.implementations:
        raise InputError("known failures come from `run` or `fuzz` on one implementation")
    subject = report.implementations[0]
    if known is None:
        release = subject.version.partition(".")[0] if subject.name == "mlir" else ""
        known = KnownFailures(implementation=subject.name, version=release, entries=())
    for finding in (each for each in report.findings if not each.after):
        known = replace(known, entries=_with(known.entries, finding, results.cases[finding.case]))
    return known


def _with(entries: tuple[Entry, ...], finding: Finding, case: Case) -> tuple[Entry, ...]:
    """An entry that already fits the finding learns of its cases. Otherwise one is added."""
    seen = [] if finding.bug else [digest(case), *finding.seen]
    for position, entry in enumerate(entries):
        if _fits(entry, finding):
            learned = replace(entry, seen=" ".join(dict.fromkeys(entry.seen.split() + seen)))
            return (*entries[:position], learned, *entries[position + 1 :])
    taken = {entry.name for entry in entries}
    numbered = (name for n in count(1) if (name := f"{finding.law}-{n}") not in taken)
    entry = Entry(
        name=finding.bug or next(numbered),
        reason=finding.message.partition("\n")[0] or finding.symptom,
        law=finding.law,
        symptom=finding.symptom,
        also=tuple(finding.also),
        signature=finding.signature,
        needs_assertions=is_assertion(finding.signature),
        when=() if finding.bug else tuple(finding.facts),
        case=case,
        seen=" ".join(dict.fromkeys(seen)),
    )
    return (*entries, entry)


def _fits(entry: Entry, finding: Finding) -> bool:
    if finding.bug:
        return entry.cause == finding.bug
    facts, breaches = frozenset(finding.facts), (finding.breach, *finding.also)
    fits = all(entry.may_excuse(breach, finding.signature, facts) for breach in breaches)
    return fits and entry.allows(facts)
