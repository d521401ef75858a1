"""Runs cases on two implementations, and explains or reduces each difference."""

from __future__ import annotations

from collections.abc import Iterator

from conformance.evidence.timeouts import LONG_WAIT, SHORT_WAIT, restart, was_cut_short
from conformance.evidence.trial import Trial
from conformance.implementations import Implementation
from conformance.laws import LAWS, Law, Violation
from conformance.reports.schema import label_of
from conformance.runner.pipeline import HOPELESS_AFTER
from conformance.runner.tally import Tally, finding_of
from conformance.triage import known, verdicts
from conformance.triage.budget import Budget
from conformance.triage.failure import Failure
from conformance.triage.reduction import (
    FRESH_TRIES,
    difference,
    difference_probe,
    law_probe,
    reduced,
)
from refmodel.capabilities import required
from refmodel.case import Case


class Differ:
    def __init__(self, pair: tuple[Implementation, Implementation], tally: Tally) -> None:
        self.capabilities = pair[0].capabilities & pair[1].capabilities
        self._pair = pair
        self._tally = tally
        self._labels = [label_of(each) for each in pair]
        self._known = [known.shipped_for(each) for each in pair]
        self._budget = Budget()
        self._found: set[str] = set()
        self._tried = 0
        self._answered = False

    @property
    def is_hopeless(self) -> bool:
        return not self._answered and self._tried >= HOPELESS_AFTER

    def compare(self, case: Case, seed: str) -> bool:
        """Compare the outcomes of a case. False if the case was discarded."""
        if not required(case) <= self.capabilities:
            return False
        with self._tally.accounting_for(case):
            self._tried += 1
            first, second, failure = difference(case, self._pair, SHORT_WAIT)
            if was_cut_short(first) or was_cut_short(second):
                first, second, failure = difference(case, self._pair, LONG_WAIT)
            statuses = {first.outcome.status, second.outcome.status}
            self._answered |= statuses.isdisjoint(("crash", "timeout"))
            if "unsupported" in statuses:
                self._tally.results.report.unsupported += 1
                return True
            kind = self._settle(failure, seed) if failure else "identical"
            for each, trial in zip(self._pair, (first, second), strict=True):
                if trial.outcome.verifies is False and trial.ir_is_specified:
                    restart(each)
            report = self._tally.results.report
            setattr(report, kind, (getattr(report, kind) or 0) + 1)
            self._tally.count(first)
            return True
        return False

    def _settle(self, failure: Failure, seed: str) -> str:
        if self._is_explained(failure):
            return "explained"
        if failure.cut_short and failure.breach not in self._found:
            confirmed = difference(failure.trial.case, self._pair, None)[2]
            if confirmed is None:
                return "identical"
            failure = confirmed
        small = self._reduced(failure)
        # In a large case, folders and casts can hide from the laws what a small one shows.
        if small and (self._is_explained(small) or self._is_explained(self._core(small))):
            return "explained"
        self._report(failure.breach, small, seed)
        return "unexplained"

    def _is_explained(self, failure: Failure) -> bool:
        trials = filter(None, (failure.trial, failure.other))
        return any(self._explains(side, trial) for side, trial in enumerate(trials))

    def _explains(self, side: int, trial: Trial) -> bool:
        """Whether this side breaks a law that the model keeps, in the way of a known failure."""
        implementation, failures = self._pair[side], self._known[side]
        excusable = {id for entry in failures.entries for id in entry.laws}
        laws = [law for law in LAWS.values() if law.id in excusable and law.kind == "contract"]
        laws = [law for law in laws if not verdicts.lacks(implementation, law)]
        for law, violation in _violations(trial, laws):
            if not verdicts.model_keeps(law, trial):
                continue
            failure = Failure(law.id, violation, trial)
            small = reduced(failure, law_probe(law, failure, implementation))
            if entry := failures.excuse(small.breach, small.facts):
                label = self._labels[side]
                self._tally.results.known(entry.name, label, entry.reason).matched += 1
                return True
        return False

    def _reduced(self, failure: Failure) -> Failure | None:
        if not self._budget.allows(failure.breach):
            return None
        with self._budget.spending(failure.breach):
            return reduced(failure, difference_probe(failure, self._pair))

    def _core(self, small: Failure) -> Failure:
        """A later rewrite can erase what a bug broke, and leave only a difference in order."""
        with self._budget.spending(small.breach):
            return reduced(small, difference_probe(None, self._pair))

    def _report(self, breach: str, small: Failure | None, seed: str) -> None:
        differences = self._tally.results.report.differences
        differences[breach] = differences.get(breach, 0) + 1
        if small is None:
            return
        results = self._tally.results
        finding = finding_of(small, results, self._labels[0], seed)
        finding.against = self._labels[1]
        results.report.findings.append(finding)
        self._found.add(small.breach)


def _violations(trial: Trial, laws: list[Law]) -> Iterator[tuple[Law, Violation]]:
    """If a result varies, two runs may still agree, so the search for that is repeated."""
    yield from verdicts.check(trial, laws).violations
    determinism = [law for law in laws if law.id.endswith(".deterministic")]
    for _ in range(FRESH_TRIES if determinism else 0):
        if found := verdicts.check(trial, determinism).violations:
            yield from found
            return
