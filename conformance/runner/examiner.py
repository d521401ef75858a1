"""Checks cases on one implementation, and sorts each violation into known or new."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from conformance.errors import ImplementationError
from conformance.evidence.trial import Trial
from conformance.implementations import Implementation
from conformance.laws import LAWS, Law, Violation
from conformance.reports.schema import label_of
from conformance.runner import verdicts
from conformance.runner.ledger import Budget, Ledger
from conformance.runner.verdicts import Verdicts, check, is_doubtful, lacks, new_trial, refresh
from conformance.runner.witness import HASTY, PATIENT, Probe, Witness, attempt, law_probe, reduced
from conformance.triage.known import NOTHING, Entry, KnownFailures
from refmodel.capabilities import required
from refmodel.case import Case, Driver
from refmodel.errors import CaseError

HOPELESS_AFTER = 6
FLAKY_TRIES = 20
UNCONFIRMED_LIMIT = 3


class Examiner:
    def __init__(
        self,
        implementation: Implementation,
        laws: Sequence[Law],
        ledger: Ledger,
        known: KnownFailures = NOTHING,
    ) -> None:
        self.implementation = implementation
        self.capabilities = implementation.capabilities
        self.laws = [law for law in laws if not lacks(implementation, law)]
        self.violations: Counter[str] = Counter()  # Those that nothing excuses, by law.
        self._ledger = ledger
        self._known = known
        self._label = label_of(implementation)
        self._budget = Budget()
        self._found: set[str] = set()
        self._unconfirmed = 0
        self._tried: Counter[Driver] = Counter()
        self._answered: set[Driver] = set()
        for law in laws:
            ledger.results.law(law.id, self._label).lacks = lacks(implementation, law)
        if known.entries and not known.is_for(implementation):
            ledger.results.report.notes.append(
                f"The known failures were made for {known.label}. They apply to {self._label} too, "
                "but their own cases were not tried."
            )

    def is_hopeless(self, driver: Driver) -> bool:
        """Whether the first cases all crashed, hung or were garbled, so that more add nothing."""
        return driver not in self._answered and self._tried[driver] >= HOPELESS_AFTER

    def examine(
        self, case: Case, laws: Sequence[Law], seed: str = "", focus: Law | None = None
    ) -> None:
        """Check `laws` on a case. With a `focus`, the others count only where they break."""
        if not required(case) <= self.capabilities:
            return
        with self._ledger.examining(case):
            self._tried[case.driver] += 1
            try:
                result = self._check(new_trial(case, self.implementation, HASTY), laws)
                self._count(result, focus)
            except CaseError:
                refresh(self.implementation)
                raise
            if result.trial.outcome.status not in ("crash", "timeout"):
                self._answered.add(case.driver)
            if result.violations:
                self._triage(result, seed, focus)

    def _check(self, trial: Trial, laws: Sequence[Law]) -> Verdicts:
        result = check(trial, laws)
        if not is_doubtful(trial):
            return result
        witnesses = [Witness(law.id, violation, trial) for law, violation in result.violations]
        familiar = all(w.breach in self._found or self._suspect(w) for w in witnesses)
        again = new_trial(trial.case, self.implementation, PATIENT if familiar else None, trial)
        return check(again, laws)

    def _count(self, result: Verdicts, focus: Law | None) -> None:
        results = self._ledger.results
        if result.trial.outcome.status == "unsupported":
            results.report.unsupported += 1
            return
        self._ledger.count(result.trial)
        broken = [law for law, _ in result.violations]
        exercised = {law.id for law in result.exercised}
        for law in result.checked:
            if focus is None or law is focus or law in broken:
                counts = results.law(law.id, self._label)
                counts.checked += 1
                counts.exercised += law.id in exercised

    def _suspect(self, witness: Witness) -> Entry | None:
        return self._known.suspect(witness.breach, witness.facts)

    def _triage(self, result: Verdicts, seed: str, focus: Law | None) -> None:
        ordered = sorted(result.violations, key=lambda each: each[0] is not focus)
        pending = [Witness(law.id, violation, result.trial) for law, violation in ordered]
        while pending:
            witness = pending.pop(0)
            suspect = self._suspect(witness)
            familiar = suspect is not None or witness.breach in self._found
            if not familiar or self._budget.allows(witness.breach):
                held = [] if familiar else [self._ledger.send_unreduced(witness, self._label, seed)]
                with self._budget.spending(witness.breach):
                    self._finish(witness, pending, seed)
                self._ledger.results.withdrawn += held
            elif suspect is None or witness.breach in self._found:
                self._blame(witness)
            else:
                self._excuse(witness, suspect, presumed=True)
        if any(verdicts.is_basic(law) for law, _ in ordered):
            refresh(self.implementation)

    def _finish(self, witness: Witness, pending: list[Witness], seed: str) -> None:
        """Reduce a violation, and settle with it those of `pending` that the small case shows."""
        if doubt := witness.why_not_to_blame(self.implementation):
            self._ledger.add_problem(doubt, witness.trial.case)  # Reduction would hide why.
            return
        probe = law_probe(LAWS[witness.law], witness, self.implementation)
        small = reduced(witness, probe)
        entry = self._known.excuse(small.breach, small.facts)
        if entry is None and small.breach not in self._found:
            confirmed = self._confirmed(probe, small) or self._confirmed(probe, witness)
            if confirmed is None:
                self._dismiss(witness, pending)
                return
            small = confirmed
        unexcused = []
        for each in (small, *_shown_by(small, pending)):
            if entry := self._known.excuse(each.breach, small.facts):
                self._excuse(each, entry, presumed=False)
            elif doubt := each.why_not_to_blame(self.implementation):
                self._ledger.add_problem(doubt, small.trial.case)
            else:
                self._blame(each)
                unexcused.append(each)
        if unexcused:
            results = self._ledger.results
            finding = unexcused[0].finding(results, self._label, seed)
            finding.also = [each.breach for each in unexcused[1:]]
            results.report.findings.append(finding)
            self._found.add(finding.breach)

    def _confirmed(self, probe: Probe, witness: Witness) -> Witness | None:
        """The violation again, in a fresh process and with the whole timeout."""
        for _ in range(1 if witness.doubtful else FLAKY_TRIES):
            refresh(self.implementation)  # Memory addresses differ most between processes.
            if again := attempt(probe, witness.trial.case, None):
                return again
        return None

    def _dismiss(self, witness: Witness, pending: list[Witness]) -> None:
        """A slow reply is no fault. A rare wrong one may come of an earlier case's misuse."""
        if witness.doubtful:
            return
        pending.clear()
        self._unconfirmed += 1
        message = f"{witness.breach} broke on a case, and then held on it in a fresh process"
        if self._unconfirmed >= max(UNCONFIRMED_LIMIT, self._tried.total() / 1000):
            raise ImplementationError(f"{self._label} keeps state between cases: {message}")
        self._ledger.results.report.notes.append(f"{message}.")

    def _blame(self, witness: Witness) -> None:
        self._ledger.results.law(witness.law, self._label).violations += 1
        self.violations[witness.law] += 1

    def _excuse(self, witness: Witness, entry: Entry, presumed: bool) -> None:
        results = self._ledger.results
        results.law(witness.law, self._label).excused += 1
        counts = results.known(entry.name, self._label, entry.reason)
        counts.presumed += presumed
        counts.matched += not presumed

    def audit(self, entry: Entry) -> bool:
        """Whether a known failure's own case still fails. If not, that is recorded."""
        if LAWS[entry.law] not in self.laws or not required(entry.case) <= self.capabilities:
            return True
        # Corrupt memory may show as another of the entry's symptoms from one build to the next.
        laws = [LAWS[id] for id in entry.laws if not lacks(self.implementation, LAWS[id])]
        for _ in range(FLAKY_TRIES):
            result = check(new_trial(entry.case, self.implementation, PATIENT), laws)
            refresh(self.implementation)
            if any(broken in laws for broken, _ in result.violations):
                return True
        self._ledger.results.known(entry.name, self._label, entry.reason).stale = True
        return False


def _shown_by(small: Witness, pending: list[Witness]) -> list[Witness]:
    """Take from `pending` the violations that the small case has too, as its own."""
    shown = []
    for witness in list(pending):
        verdict = verdicts.judge(LAWS[witness.law], small.trial)
        if isinstance(verdict, Violation) and verdict.symptom == witness.violation.symptom:
            pending.remove(witness)
            shown.append(Witness(witness.law, verdict, small.trial))
    return shown
