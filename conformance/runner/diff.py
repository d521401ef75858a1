"""Runs cases on an old and a new implementation, and sorts each difference by its cause."""

from __future__ import annotations

from collections import Counter

from msgspec.structs import replace

from conformance.evidence.timeouts import LONG_WAIT, SHORT_WAIT, restart, was_cut_short
from conformance.implementations.interface import Implementation
from conformance.runner.findings import finding_of
from conformance.runner.pipeline import HOPELESS_AFTER
from conformance.runner.tally import Tally
from conformance.triage.budget import Budget
from conformance.triage.changes import Change, Comparison
from conformance.triage.failure import Failure
from conformance.triage.reduction import difference
from refmodel.capabilities import supports
from refmodel.case import Case
from refmodel.outcome import LOST


class Diff:
    def __init__(self, pair: tuple[Implementation, Implementation], tally: Tally) -> None:
        self.capabilities = pair[0].capabilities & pair[1].capabilities
        self._pair = pair
        self._comparison = Comparison(*pair)
        self._tally = tally
        self._labels = [tally.label(each) for each in pair]
        self._budget = Budget()
        self._shown: Counter[tuple[str, str]] = Counter()
        self._tried = 0
        self._answered = False

    @property
    def is_hopeless(self) -> bool:
        return not self._answered and self._tried >= HOPELESS_AFTER

    def compare(self, case: Case, seed: str) -> bool:
        """Compare the outcomes of a case. False if the case cannot be compared."""
        if not supports(self.capabilities, case):
            return False
        with self._tally.accounting_for(case):
            self._tried += 1
            first, second, differs = difference(case, self._pair, SHORT_WAIT)
            if was_cut_short(first) or was_cut_short(second):
                first, second, differs = difference(case, self._pair, LONG_WAIT)
            statuses = {first.outcome.status, second.outcome.status}
            self._answered |= statuses.isdisjoint(LOST)
            if "unsupported" in statuses:
                self._tally.results.report.unsupported += 1
                return True
            kind = self._settle(differs, seed) if differs else "identical"
            for each, trial in zip(self._pair, (first, second), strict=True):
                if trial.outcome.verifies is False and trial.ir_is_specified:
                    restart(each)
            report = self._tally.results.report
            setattr(report, kind, (getattr(report, kind) or 0) + 1)
            if kind != "unstable":
                self._tally.count(first)
                return True
        return False

    def _settle(self, differs: Failure, seed: str) -> str:
        change = self._comparison.classify(differs)
        if change and differs.cut_short and not change.bug and not self._shown[change.key]:
            again = difference(differs.trial.case, self._pair, None)[2]
            if again is None:
                return "identical"
            change = self._comparison.classify(again)
        if change is None:
            return "unstable"
        if self._must_reduce(change):
            with self._budget.spending(change.key[1]):
                self._shown[change.key] += 1
                change = self._comparison.reduce(change)
            self._report(change, seed)
        if change.bug:
            label = self._labels[change.side]
            self._tally.results.known(change.bug, label, change.reason, change.bug).matched += 1
            return "explained"
        differences = self._tally.results.report.differences
        differences[differs.breach] = differences.get(differs.breach, 0) + 1
        return "unexplained"

    def _must_reduce(self, change: Change) -> bool:
        if change.bug:
            return not self._shown[change.key]
        return self._comparison.may_fit_a_trigger(change) or self._budget.allows(change.key[1])

    def _report(self, change: Change, seed: str) -> None:
        results = self._tally.results
        finding = finding_of(change.difference, results, self._labels[0], seed)
        finding = replace(finding, against=self._labels[1], change=change.kind, bug=change.bug)
        if broken := change.broken:
            said = f"{self._labels[change.side]} breaks {broken.law}: {broken.violation.message}"
            finding = replace(
                finding, message=said, also=[broken.breach], signature=broken.signature
            )
        (results.report.changes if change.bug else results.report.findings).append(finding)
