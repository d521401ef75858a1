"""What happens to a case: check, count, attribute, excuse, and for what is left, reduce,
confirm and report.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from conformance.errors import ImplementationError
from conformance.evidence.timeouts import LONG_WAIT, SHORT_WAIT, new_trial, restart, was_hasty
from conformance.implementations.interface import Implementation
from conformance.laws import LAWS, Law, Violation
from conformance.runner.findings import Findings
from conformance.runner.fixes import Fixes
from conformance.runner.tally import Tally
from conformance.triage.budget import Budget
from conformance.triage.checking import Checks, check, check_law, is_basic, lacks
from conformance.triage.excuses import Excuse, Excuses, Unsettled
from conformance.triage.failure import Failure
from conformance.triage.harm import Harm, harm_of
from conformance.triage.known import KnownFailures
from conformance.triage.reduction import confirmed
from conformance.triage.triggers import Search, suspects
from refmodel.capabilities import supports
from refmodel.case import Case, Driver
from refmodel.errors import CaseError
from refmodel.ir.core import Operation
from refmodel.outcome import LOST

HOPELESS_AFTER = 6
UNCONFIRMED_LIMIT = 3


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
        self.deaths = 0  # Crashes and hangs that nothing excuses.
        self._tally = tally
        self._excuses = excuses = Excuses(implementation, known, baseline)
        self._findings = Findings(tally, self.label)
        self._fixes = excuses.baseline and Fixes(excuses.baseline, excuses.attribution, tally)
        self._budget = Budget()
        self._unconfirmed = 0
        self._tried: Counter[Driver] = Counter()
        self._answered: set[Driver] = set()
        for law in laws:
            tally.results.law(law.id, self.label).lacks = lacks(implementation, law, baseline)

    def is_hopeless(self, driver: Driver) -> bool:
        """Whether the first cases all crashed, hung or were garbled, so that more add nothing."""
        return driver not in self._answered and self._tried[driver] >= HOPELESS_AFTER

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
        with self._tally.accounting_for(case):
            checks, failures = self._check(case, laws, module)
            self._tally.count_checks(checks, laws, self.label, focus)
            pending = [failure for failure in failures if not self._excuse(failure)]
            pending.sort(key=lambda each: (LAWS[each.law] is not focus and not each.bug, each.harm))
            while pending:
                self._settle(pending.pop(0), pending, seed)
            if self._may_have_corrupted_memory(checks):
                restart(self.implementation)
            if self._fixes:
                self._fixes.look_for(checks, laws, seed)

    def _check(
        self, case: Case, laws: Sequence[Law], module: Operation | None
    ) -> tuple[Checks, list[Failure]]:
        """A crash or a late reply gets a second, longer try, unless an emulated bug predicts it."""
        self._tried[case.driver] += 1
        try:
            trial = new_trial(case, self.implementation, SHORT_WAIT)
            if module is not None:
                trial.before = module
            checks = check(trial, laws)
            failures = self._excuses.attribution.failures(checks)
            if was_hasty(trial) and not (failures and all(each.bug for each in failures)):
                wait = LONG_WAIT if all(map(self._is_familiar, failures)) else None
                checks = check(new_trial(case, self.implementation, wait, like=trial), laws)
                failures = self._excuses.attribution.failures(checks)
        except CaseError:
            restart(self.implementation)  # Misuse may have corrupted its memory.
            raise
        if checks.trial.outcome.status not in LOST:
            self._answered.add(case.driver)
        return checks, failures

    def _may_have_corrupted_memory(self, checks: Checks) -> bool:
        if any(is_basic(law) for law, _ in checks.violations):
            return True
        explanation = checks.violations and self._excuses.attribution.explanation(checks.trial)
        return bool(explanation and explanation.undefined)

    def _is_familiar(self, failure: Failure) -> bool:
        return bool(self._findings.like(failure)) or self._excuses.may_fit_a_trigger(failure)

    def _excuse(self, failure: Failure) -> bool:
        """Whether the failure is dealt with, and needs no reduction."""
        try:
            excuse = self._excuses.without_reducing(failure, bool(self._findings.like(failure)))
        except Unsettled:
            self._tally.results.law(failure.law, self.label).unsettled += 1
            return True
        if excuse:
            self._tally.count_excuse(failure.law, self.label, excuse)
        return excuse is not None

    def _settle(self, failure: Failure, pending: list[Failure], seed: str) -> None:
        """News is always reduced. What may be an old story is reduced if there is time."""
        finding = self._findings.like(failure)
        if self._excuses.may_fit_a_trigger(failure):
            if self._budget.allows(failure.kind):
                self._reduce(failure, pending, seed)
            else:
                self._tally.results.law(failure.law, self.label).unsettled += 1
        elif finding is None or (failure.bug and failure.harm < harm_of(finding.law)):
            held = self._findings.hold(failure, seed)
            self._reduce(failure, pending, seed)
            self._tally.results.withdrawn.append(held)
        elif self._findings.could_improve(finding, failure) and self._budget.allows(failure.kind):
            self._reduce(failure, pending, seed)
        else:
            self._blame(failure)
            self._findings.add_to(finding, failure, failure.digest)

    def _reduce(self, failure: Failure, pending: list[Failure], seed: str) -> None:
        if doubt := failure.why_not_to_blame():
            self._tally.add_problem(doubt, failure.trial.case)  # Reduction would hide why.
            return
        with self._budget.spending(failure.kind):
            search = self._excuses.reduce(failure)
            if search.entry:
                for each in (failure, *self._also_excused(search, pending)):
                    self._tally.count_excuse(each.law, self.label, Excuse.of(search.entry))
            elif small := self._confirm(search.smallest, failure):
                self._report(failure, Search(small, search.needed, None), pending, seed)
            elif not failure.cut_short:  # A slow reply is no fault.
                pending.clear()
                self._note_unconfirmed(failure)

    def _also_excused(self, search: Search, pending: list[Failure]) -> list[Failure]:
        """The same entry's other symptoms, where the reduced case shows them too."""
        entries = [search.entry] if search.entry else []
        fitting = [each for each in pending if suspects(each, entries)]
        return [_take(pending, each) for each in fitting if _shows(search.smallest, each)]

    def _confirm(self, small: Failure, large: Failure) -> Failure | None:
        if self._findings.like(small):
            return small
        # An emulation that predicts a hang leaves no need to wait out the whole timeout.
        wait = LONG_WAIT**2 if small.bug else None
        probe = self._excuses.probe(large)
        again = (confirmed(each, probe, self.implementation, wait) for each in (small, large))
        return next(filter(None, again), None)

    def _note_unconfirmed(self, failure: Failure) -> None:
        """A rare wrong reply may come of an earlier case's misuse. Many of them void the run."""
        self._tally.results.law(failure.law, self.label).unsettled += 1
        self._unconfirmed += failure.bug is None
        message = f"{failure.breach} broke on a case, and then held on it in a fresh process"
        if self._unconfirmed >= max(UNCONFIRMED_LIMIT, self._tried.total() / 1000):
            raise ImplementationError(f"{self.label} keeps state between cases: {message}")
        self._tally.results.report.notes.append(f"{message}.")

    def _report(self, failure: Failure, search: Search, pending: list[Failure], seed: str) -> None:
        """One finding, which takes in the case's other failures that the reduced case shows."""
        small = search.smallest
        seen = [] if failure.bug else [failure.digest, small.digest]
        finding = self._findings.add(small, seed, sorted(search.needed), seen)
        self._blame(failure)
        for each in [each for each in pending if not (failure.bug or each.bug)]:
            suspect = self._excuses.may_fit_a_trigger(each)
            if not suspect and _shows(small, each) and not each.why_not_to_blame():
                self._blame(_take(pending, each))
                self._findings.add_to(finding, each, failure.digest)

    def _blame(self, failure: Failure) -> None:
        self._tally.results.law(failure.law, self.label).violations += 1
        self.deaths += failure.harm == Harm.CRASH_OR_HANG


def _shows(small: Failure, other: Failure) -> bool:
    verdict = check_law(LAWS[other.law], small.trial)
    return isinstance(verdict, Violation) and verdict.symptom == other.violation.symptom


def _take(pending: list[Failure], failure: Failure) -> Failure:
    pending.remove(failure)
    return failure
