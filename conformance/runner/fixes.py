"""Finds what a change fixed: laws that the baseline breaks on a case, and the new build keeps."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from conformance.evidence.screening import Unjudgeable
from conformance.evidence.timeouts import SHORT_WAIT, new_trial, restart
from conformance.laws import Law
from conformance.reports.schema import Finding
from conformance.runner.findings import finding_of
from conformance.runner.tally import Tally
from conformance.triage import baseline, triggers
from conformance.triage.attribution import Attribution
from conformance.triage.checking import Checks, check, is_basic
from conformance.triage.failure import Failure

MAX_COMPARISONS = 3
"""For each kind of failure. One that is never found on the baseline alone is flaky on both."""


class Fixes:
    def __init__(self, old: Attribution, new: Attribution, tally: Tally) -> None:
        self._old, self._new, self._tally = old, new, tally
        self._label = tally.label(old.implementation)
        self._reported: set[str] = set()
        self._compared: list[str] = []

    def look_for(self, checks: Checks, laws: Sequence[Law], seed: str) -> None:
        """`verdicts` are those of the new build."""
        for failure in self._gone(checks, laws) if checks.trial.finished else ():
            if failure.kind in self._reported:
                continue
            if self._compared.count(failure.kind) < MAX_COMPARISONS:
                self._compared.append(failure.kind)
                if baseline.compare(failure, self._old, self._new) == "one-sided":
                    self._reported.add(failure.kind)
                    self._tally.results.report.changes.append(self._reduced(failure, seed))
                    return  # The case's other failures may well have the same cause.

    def _gone(self, checks: Checks, laws: Sequence[Law]) -> list[Failure]:
        new = checks.trial
        old = new_trial(new.case, self._old.implementation, SHORT_WAIT, like=new)
        broken = [law for law, _ in checks.violations]
        # From equal outcomes, only a law that asks for further runs can reach another verdict.
        due = [law for law in laws if law.rerun or old.outcome != new.outcome]
        try:
            found = check(old, [law for law in due if law not in broken]) if due else Checks(old)
        except Unjudgeable:  # What the baseline garbles is not the new build's problem.
            return []
        if old.outcome.verifies is False or any(is_basic(law) for law, _ in found.violations):
            restart(self._old.implementation)
        failures = (each for each in self._old.failures(found) if not each.why_not_to_blame())
        return sorted(failures, key=lambda each: each.harm)

    def _reduced(self, failure: Failure, seed: str) -> Finding:
        probe = baseline.one_sided(self._old.probe(failure), self._new)
        entries = [e for e in self._old.shipped.entries if e.cause not in self._new.shipped.causes]
        search = triggers.search(failure, probe, entries)
        finding = finding_of(search.smallest, self._tally.results, self._label, seed)
        bug = failure.bug or (search.entry.cause if search.entry else None)
        return replace(finding, change="fix", bug=bug, facts=sorted(search.needed))
