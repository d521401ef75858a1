"""What happens to a case: it is checked and counted, and each violation is then settled."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from conformance.errors import ImplementationError
from conformance.evidence.timeouts import LONG_WAIT, SHORT_WAIT, new_trial, restart, was_cut_short
from conformance.implementations.interface import Implementation
from conformance.laws import LAWS, Law, Violation
from conformance.reports.schema import label_of
from conformance.runner.tally import Tally, finding_of
from conformance.triage.budget import Budget
from conformance.triage.failure import Failure
from conformance.triage.known import NOTHING, Entry, KnownFailures
from conformance.triage.reduction import confirmed, law_probe, reduced
from conformance.triage.verdicts import Verdicts, check, is_basic, judge, lacks
from refmodel.capabilities import required
from refmodel.case import Case, Driver
from refmodel.errors import CaseError

HOPELESS_AFTER = 6
UNCONFIRMED_LIMIT = 3


class Pipeline:
    def __init__(
        self,
        implementation: Implementation,
        laws: Sequence[Law],
        tally: Tally,
        known: KnownFailures = NOTHING,
    ) -> None:
        self.implementation = implementation
        self.capabilities = implementation.capabilities
        self.laws = [law for law in laws if not lacks(implementation, law)]
        self.violations: Counter[str] = Counter()  # Those that nothing excuses, by law.
        self._tally = tally
        self._known = known
        self._label = label_of(implementation)
        self._budget = Budget()
        self._found: set[str] = set()
        self._unconfirmed = 0
        self._tried: Counter[Driver] = Counter()
        self._answered: set[Driver] = set()
        for law in laws:
            tally.results.law(law.id, self._label).lacks = lacks(implementation, law)
        if known.entries and not known.is_for(implementation):
            tally.results.report.notes.append(
                f"The known failures were made for {known.label}. They apply to {self._label} too, "
                "but their own cases were not tried."
            )

    def is_hopeless(self, driver: Driver) -> bool:
        """Whether the first cases all crashed, hung or were garbled, so that more add nothing."""
        return driver not in self._answered and self._tried[driver] >= HOPELESS_AFTER

    def process(
        self, case: Case, laws: Sequence[Law], seed: str = "", focus: Law | None = None
    ) -> None:
        """Check `laws` on a case. With a `focus`, the others count only where they break."""
        if not required(case) <= self.capabilities:
            return
        with self._tally.accounting_for(case):
            verdicts = self._check(case, laws)
            self._tally.count_verdicts(verdicts, self._label, focus)
            pending = sorted(_failures(verdicts), key=lambda each: LAWS[each.law] is not focus)
            while pending:
                self._settle(pending.pop(0), pending, seed)
            if any(is_basic(law) for law, _ in verdicts.violations):
                restart(self.implementation)  # Its memory may be corrupt.

    def _check(self, case: Case, laws: Sequence[Law]) -> Verdicts:
        """A reply that is late gets a second, longer wait: the whole timeout if that is news."""
        self._tried[case.driver] += 1
        try:
            verdicts = check(trial := new_trial(case, self.implementation, SHORT_WAIT), laws)
            if was_cut_short(trial):
                wait = LONG_WAIT if all(map(self._is_familiar, _failures(verdicts))) else None
                verdicts = check(new_trial(case, self.implementation, wait, like=trial), laws)
        except CaseError:
            restart(self.implementation)  # Misuse may have corrupted its memory.
            raise
        if verdicts.trial.outcome.status not in ("crash", "timeout"):
            self._answered.add(case.driver)
        return verdicts

    def _is_familiar(self, failure: Failure) -> bool:
        suspect = self._known.suspect(failure.breach, failure.facts)
        return failure.breach in self._found or suspect is not None

    def _settle(self, failure: Failure, pending: list[Failure], seed: str) -> None:
        familiar = self._is_familiar(failure)
        if not familiar or self._budget.allows(failure.breach):
            held = [] if familiar else [self._tally.send_unreduced(failure, self._label, seed)]
            with self._budget.spending(failure.breach):
                if small := self._reduce_and_confirm(failure, pending):
                    self._excuse_or_report([small, *_shown_by(small, pending)], seed)
            self._tally.results.withdrawn += held
        elif failure.breach in self._found:
            self._blame(failure)
        elif suspect := self._known.suspect(failure.breach, failure.facts):
            self._excuse(failure, suspect, presumed=True)

    def _reduce_and_confirm(self, failure: Failure, pending: list[Failure]) -> Failure | None:
        if doubt := failure.why_not_to_blame():
            self._tally.add_problem(doubt, failure.trial.case)  # Reduction would hide why.
            return None
        probe = law_probe(LAWS[failure.law], failure, self.implementation)
        small = reduced(failure, probe)
        if small.breach in self._found or self._known.excuse(small.breach, small.facts):
            return small
        for each in (small, failure):
            if again := confirmed(each, probe, self.implementation):
                return again
        if not failure.cut_short:  # A slow reply is no fault.
            pending.clear()
            self._note_unconfirmed(failure)
        return None

    def _note_unconfirmed(self, failure: Failure) -> None:
        """A rare wrong reply may come of an earlier case's misuse. Many of them void the run."""
        self._unconfirmed += 1
        message = f"{failure.breach} broke on a case, and then held on it in a fresh process"
        if self._unconfirmed >= max(UNCONFIRMED_LIMIT, self._tried.total() / 1000):
            raise ImplementationError(f"{self._label} keeps state between cases: {message}")
        self._tally.results.report.notes.append(f"{message}.")

    def _excuse_or_report(self, failures: list[Failure], seed: str) -> None:
        """All of `failures` are of one reduced case, and those that are new make one finding."""
        new = []
        for failure in failures:
            if entry := self._known.excuse(failure.breach, failure.facts):
                self._excuse(failure, entry, presumed=False)
            elif doubt := failure.why_not_to_blame():
                self._tally.add_problem(doubt, failure.trial.case)
            else:
                self._blame(failure)
                new.append(failure)
        if new:
            finding = finding_of(new[0], self._tally.results, self._label, seed)
            finding.also = [each.breach for each in new[1:]]
            self._tally.results.report.findings.append(finding)
            self._found.add(finding.breach)

    def _blame(self, failure: Failure) -> None:
        self._tally.results.law(failure.law, self._label).violations += 1
        self.violations[failure.law] += 1

    def _excuse(self, failure: Failure, entry: Entry, presumed: bool) -> None:
        self._tally.results.law(failure.law, self._label).excused += 1
        counts = self._tally.results.known(entry.name, self._label, entry.reason)
        counts.presumed += presumed
        counts.matched += not presumed


def _failures(verdicts: Verdicts) -> list[Failure]:
    return [Failure(law.id, violation, verdicts.trial) for law, violation in verdicts.violations]


def _shown_by(small: Failure, pending: list[Failure]) -> list[Failure]:
    """Take from `pending` the violations that the small case has too, as its own."""
    shown = []
    for failure in list(pending):
        verdict = judge(LAWS[failure.law], small.trial)
        if isinstance(verdict, Violation) and verdict.symptom == failure.violation.symptom:
            pending.remove(failure)
            shown.append(Failure(failure.law, verdict, small.trial))
    return shown
