"""What happens to a case: check the laws, get a verdict on each violation, report what is new."""

from __future__ import annotations

from collections.abc import Sequence

from conformance.evidence.timeouts import LONG_WAIT, SHORT_WAIT, new_trial, restart, was_cut_short
from conformance.evidence.trial import Trial
from conformance.implementations.interface import Implementation
from conformance.laws import LAWS, Harm, Law
from conformance.runner.findings import Findings, finding_of_change
from conformance.runner.tally import Tally
from conformance.triage.baseline import Comparison
from conformance.triage.checking import Checks, check, lacks, laws_of
from conformance.triage.failure import Failure
from conformance.triage.known import KnownFailures, is_shipped
from conformance.triage.verdict import Judge, Unsettled
from refmodel.capabilities import supports
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.ir.core import Operation


class Pipeline:
    def __init__(
        self,
        implementation: Implementation,
        laws: Sequence[Law],
        tally: Tally,
        known: Sequence[KnownFailures] = (),
        baseline: Implementation | None = None,
    ) -> None:
        self.implementation = implementation
        self.capabilities = implementation.capabilities & (baseline or implementation).capabilities
        self.laws = [law for law in laws if not lacks(implementation, law, baseline)]
        self.label = tally.label(implementation)
        self.deaths = 0  # Crashes and hangs that are new.
        self.tally = tally
        self._judge = Judge(implementation, known, baseline)
        self._findings = Findings(tally, self._judge)
        self._comparison = Comparison(self._judge) if baseline else None
        for law in laws:
            tally.results.law(law.id, self.label).lacks = lacks(implementation, law, baseline)

    def try_known_failures(self, law: str) -> None:
        """A user's entry whose case passes could only hide a new bug. For ours it is good news."""
        for known in self._judge.known if LAWS[law] in self.laws else ():
            is_ours = is_shipped(known)
            for entry in known.entries if is_ours or known.is_for(self.implementation) else ():
                if entry.law == law and self._judge.own.census.is_gone(entry):
                    counts = self.tally.results.known(
                        entry.name, self.label, entry.reason, entry.cause
                    )
                    counts.gone, counts.stale = is_ours, not is_ours

    def process(
        self,
        case: Case,
        laws: Sequence[Law],
        seed: str = "",
        focus: Law | None = None,
        module: Operation | None = None,
    ) -> None:
        """Check `laws` on a case. With a `focus`, the others count only where they break.

        `module` is the case's IR, if the caller has it.
        """
        if not supports(self.capabilities, case):
            return
        with self.tally.accounting_for(case):
            checks, failures = self._check(case, laws, module)
            comparison = self._comparison if checks.trial.finished else None
            old = comparison.on_old_build(checks.trial) if comparison else None
            if old and old.outcome != checks.trial.outcome:
                failures += self._check_the_other_laws(checks)
            self.tally.count_checks(checks, laws, self.label, focus)
            if any(failure.may_have_corrupted_memory for failure in failures):
                restart(self.implementation)
            failures.sort(
                key=lambda each: (LAWS[each.law] is not focus and not each.bug, each.harm)
            )
            were_judged = [self._settle(failure, seed) for failure in failures]
            if not all(were_judged):
                self.tally.results.driver(case.driver).not_judged += 1
            if comparison and old:
                self._report_fixes(comparison, old, checks, laws, seed)

    def _check_the_other_laws(self, checks: Checks) -> list[Failure]:
        """A case that two builds answer differently is too rare to be spared any law."""
        case = checks.trial.case
        others = [law for law in laws_of(case.driver, self.laws) if law not in checks.checked]
        if not others:
            return []
        more, failures = self._check(case, others, None)
        checks.checked += more.checked
        checks.exercised += more.exercised
        checks.violations += more.violations
        return failures

    def _check(
        self, case: Case, laws: Sequence[Law], module: Operation | None
    ) -> tuple[Checks, list[Failure]]:
        """A late reply gets a second, longer try, unless an emulated bug predicts it."""
        own = self._judge.own
        self.tally.note_try(case.driver)
        try:
            trial = new_trial(case, self.implementation, SHORT_WAIT, may_hang=own.may_hang)
            if module is not None:
                trial.before = module
            checks = check(trial, laws)
            failures = own.failures(checks)
            if was_cut_short(trial) and not (failures and all(each.bug for each in failures)):
                wait = LONG_WAIT if failures and all(map(self._is_familiar, failures)) else None
                checks = check(new_trial(case, self.implementation, wait, like=trial), laws)
                failures = own.failures(checks)
        except CaseError:
            restart(self.implementation)  # Misuse may have corrupted its memory.
            raise
        self.tally.note_answers(checks.trial)
        return checks, failures

    def _is_familiar(self, failure: Failure) -> bool:
        return self._findings.has_one_like(failure) or self._judge.may_fit_a_trigger(failure)

    def _settle(self, failure: Failure, seed: str) -> bool:
        """Says whether the violation could be judged."""
        try:
            verdict = self._judge.verdict(failure, self._findings.has_one_like(failure))
        except Unsettled as why:
            if not failure.cut_short:  # A reply that was only slow is no fault.
                self.tally.results.law(failure.law, self.label).unsettled += 1
                self.tally.keep_unsettled(why.failure, self.label, str(why))
            return True
        self.tally.count_verdict(verdict, self.label)
        if verdict.kind == "new":
            self.deaths += failure.harm == Harm.CRASH_OR_HANG
            self._findings.take(verdict.failure, failure, seed)
        return verdict.kind != "not judged"

    def _report_fixes(
        self, comparison: Comparison, old: Trial, checks: Checks, laws: Sequence[Law], seed: str
    ) -> None:
        for fix in comparison.fixes(old, checks, laws):
            finding = finding_of_change(comparison.reduce(fix), comparison, self.tally, seed)
            self.tally.results.report.changes.append(finding)
