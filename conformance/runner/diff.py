"""Runs cases on an old and a new implementation, and sorts each difference by its cause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container

from conformance.evidence.timeouts import LONG_WAIT, SHORT_WAIT, restart, was_cut_short
from conformance.evidence.trial import Trial
from conformance.implementations.interface import Implementation
from conformance.runner.findings import finding_of_change
from conformance.runner.tally import Tally
from conformance.triage.baseline import NEW, OLD, Change, Comparison
from conformance.triage.budget import Budget
from conformance.triage.emulation import FORMER
from conformance.triage.failure import Failure
from conformance.triage.reduction import difference
from conformance.triage.verdict import Judge, Unsettled
from refmodel.capabilities import supports
from refmodel.case import Case


class Diff:
    def __init__(self, pair: tuple[Implementation, Implementation], tally: Tally) -> None:
        self.capabilities = pair[0].capabilities & pair[1].capabilities
        self.tally = tally
        self._pair = pair
        self._comparison = Comparison(Judge(pair[NEW], baseline=pair[OLD]))
        self._labels = [tally.label(each) for each in pair]
        self._budget = Budget()
        self._shown: Counter[tuple[str, str]] = Counter()

    def compare_fixed_bugs(self, drivers: Container[str]) -> None:
        for case in self._comparison.cases_of_fixed_bugs():
            if case.driver in drivers:
                self.compare(case, seed="")

    def compare(self, case: Case, seed: str) -> bool:
        """Compare the outcomes of a case. False if another case should take its place."""
        if not supports(self.capabilities, case):
            return False
        with self.tally.accounting_for(case):
            first, second, differs = self._run(case)
            self.tally.note_answers(first, second)
            if "unsupported" in (first.outcome.status, second.outcome.status):
                self.tally.count_declined(case)
                return True
            kind = self._settle(differs, seed) if differs else "identical"
            for each, trial in zip(self._pair, (first, second), strict=True):
                if trial.outcome.verifies is False and trial.ir_is_specified:
                    restart(each)
            report = self.tally.results.report
            setattr(report, kind, (getattr(report, kind) or 0) + 1)
            self.tally.count(first)
            self.tally.results.driver(case.driver).not_judged += kind == "unstable"
            return True
        return False

    def _run(self, case: Case) -> tuple[Trial, Trial, Failure | None]:
        """A late reply gets a second, longer try, unless an emulated bug predicts it."""
        self.tally.note_try(case.driver)
        may_hang = self._comparison.may_hang
        first, second, differs = difference(case, self._pair, SHORT_WAIT, may_hang)
        if (was_cut_short(first) or was_cut_short(second)) and not may_hang(case):
            return difference(case, self._pair, LONG_WAIT)
        return first, second, differs

    def _settle(self, differs: Failure, seed: str) -> str:
        try:
            change = self._comparison.classify(differs)
        except Unsettled as why:
            self.tally.keep_unsettled(why.failure, self._labels[NEW], str(why))
            return "unstable"
        if change is None:
            return "unstable"
        if self._must_reduce(change):
            with self._budget.spending(change.key[1]):
                self._shown[change.key] += 1
                change = self._comparison.reduce(change)
            finding = finding_of_change(change, self._comparison, self.tally, seed)
            report = self.tally.results.report
            (report.changes if change.is_explained else report.findings).append(finding)
        if bug := change.bug:
            reason = change.entry.reason if change.entry else FORMER[bug].sentence
            self.tally.results.known(bug, self._labels[change.side], reason, bug).matched += 1
        if change.is_explained:
            return "explained"
        differences = self.tally.results.report.differences
        differences[differs.breach] = differences.get(differs.breach, 0) + 1
        return "unexplained"

    def _must_reduce(self, change: Change) -> bool:
        if change.bug or (change.broken and change.broken.after):
            return not self._shown[change.key]
        may_be_known = change.side == NEW and self._comparison.may_fit_a_trigger(change)
        return may_be_known or self._budget.allows(change.key[1])
