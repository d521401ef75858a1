"""Turns the findings of a report into known-failure entries."""

from __future__ import annotations

from itertools import count

from msgspec.structs import replace

from conformance.errors import InputError
from conformance.reports.results import Results
from conformance.triage.known import Entry, KnownFailures


def extended(known: KnownFailures | None, results: Results) -> KnownFailures:
    """`known`, with an entry for each finding that it does not yet excuse."""
    report = results.report
    if len(report.implementations) != 1 or report.identical is not None:
        raise InputError("known failures come from `run` or `fuzz` on one implementation")
    subject = report.implementations[0]
    if known is None:
        release = subject.version.partition(".")[0] if subject.name == "mlir" else ""
        known = KnownFailures(implementation=subject.name, version=release, entries=())
    for finding in report.findings:
        if not finding.reduced or known.excuse(finding.breach, frozenset(finding.facts)):
            continue
        taken = {entry.name for entry in known.entries}
        entry = Entry(
            name=next(name for n in count(1) if (name := f"{finding.law}-{n}") not in taken),
            reason=finding.message.partition("\n")[0] or finding.symptom,
            law=finding.law,
            symptom=finding.symptom,
            also=tuple(finding.also),
            when=tuple(finding.facts),
            case=results.cases[finding.case],
        )
        known = replace(known, entries=(*known.entries, entry))
    return known
