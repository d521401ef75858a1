"""Names the known bug that causes a violation, where an emulation of it proves the cause."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from itertools import takewhile
from weakref import WeakKeyDictionary

from conformance.evidence.screening import Unjudgeable, running_the_model, screen_case, screen_reply
from conformance.evidence.timeouts import new_trial
from conformance.evidence.trial import Trial
from conformance.implementations.interface import Implementation
from conformance.implementations.model import Model
from conformance.laws import LAWS, Violation
from conformance.triage.census import Census
from conformance.triage.checking import Checks, check_law, mlir_release, model_keeps
from conformance.triage.emulation import EMULATED, FORMER, Emulator, Explanation, explain
from conformance.triage.failure import Failure
from conformance.triage.known import Entry
from conformance.triage.known.shipped import ANY_MLIR, EMULATED_SINCE, load, shipped_for
from conformance.triage.reduction import Probe
from refmodel.capabilities import supports
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.outcome import Outcome

SLOW_RUNS = 10
"""An explanation may take hundreds of runs, and one that is cut short makes a known bug news."""


class Attribution:
    """For one implementation. `claimed` are bugs that the user says it has, beyond what we know."""

    def __init__(self, implementation: Implementation, claimed: Iterable[Entry] = ()) -> None:
        self.implementation = implementation
        self.shipped = shipped_for(implementation)
        # Any emulated bug may show, or come back, in a later release.
        is_recent = (mlir_release(implementation) or 0) >= EMULATED_SINCE
        entries = {
            e.name: e for e in (*claimed, *(load(ANY_MLIR) if is_recent else self.shipped).entries)
        }
        self.is_old = mlir_release(implementation) is not None and not is_recent
        self.census = Census(implementation, entries.values())
        self._bugs = frozenset(entry.cause for entry in entries.values()).intersection(EMULATED)
        self._explanations: WeakKeyDictionary[Trial, Explanation | None] = WeakKeyDictionary()

    def failures(self, checks: Checks) -> list[Failure]:
        return [self.failure(law.id, each, checks.trial) for law, each in checks.violations]

    def failure(self, law: str, violation: Violation, trial: Trial) -> Failure:
        """Every run that the law looked at must be explained, or something else went wrong too."""
        failure, runs = Failure(law, violation, trial), trial.consulted_by(law)
        explanations = list(takewhile(bool, map(self.explanation, runs)))
        explained = [each for each in explanations if each and each.bugs]
        if len(explanations) < len(runs) or not explained:
            return failure
        failure.went_on = any(each.went_on for each in explained)
        failure.varies = any(each.varies for each in explained)
        undefined = next(filter(None, (each.undefined for each in explained)), None)
        fired = list(dict.fromkeys(bug for each in explained for bug in each.bugs))
        failure.bug, failure.is_undefined = (
            undefined or self._cause(law, trial, fired),
            bool(undefined),
        )
        return failure

    def explanation(self, trial: Trial) -> Explanation | None:
        """The bugs with which the model gives the trial's very outcome, if there are such."""
        if isinstance(self.implementation, Model):
            return Explanation(())
        if self._bugs and trial not in self._explanations:
            self._explanations[trial] = self._explain(trial)
        return self._explanations.get(trial)

    def explanation_beside(self, other: Attribution, trial: Trial) -> Explanation | None:
        """Beside a later release, an old one may also do what MLIR has changed since."""
        found = self.explanation(trial)
        is_settled = (found and not found.went_on) or not self.is_old or other.is_old
        return found if is_settled else self._explain(trial, FORMER) or found

    def _explain(self, trial: Trial, former: Iterable[str] = ()) -> Explanation | None:
        """Only with the bugs that this build shows."""
        bugs = self._bugs.union(former)
        while found := self._explain_by(bugs, trial, trial.outcome):
            fired = self._bugs.intersection(found.bugs)
            gone = {bug for bug in fired if self.census.lacks(bug, trial.case.driver)}
            if not gone:
                return found
            bugs -= gone
        return None

    def _explain_by(
        self, bugs: frozenset[str], trial: Trial, outcome: Outcome
    ) -> Explanation | None:
        capabilities, build = self.implementation.capabilities, self.implementation.build
        try:
            with running_the_model(trial.case, runs=SLOW_RUNS):
                return explain(
                    trial.case, outcome, bugs, capabilities, build, trial.model, self.is_old
                )
        except (CaseError, Unjudgeable):
            return None

    def needs(self, bug: str, trial: Trial, fired: Iterable[str]) -> bool:
        """Whether the outcome cannot be explained without this one of the bugs that `fired`."""
        found = self._explain_by(self._bugs.union(fired) - {bug}, trial, trial.outcome)
        return found is None or found.went_on

    def may_hang(self, case: Case) -> bool:
        trial = Trial(case, self.implementation)
        return bool(self._bugs and self._explain_by(self._bugs, trial, Outcome("timeout")))

    def may_be_undefined(self, case: Case, bugs: Container[str] | None) -> bool:
        """Whether the case is misuse, or reaches the undefined step of one of `bugs`, or of any."""
        trial = Trial(case, self.implementation)
        trial.outcome = Outcome("crash")
        try:
            screen_case(trial)
        except (CaseError, Unjudgeable):
            return True
        found = self.explanation(trial)
        return bool(found and found.undefined and (bugs is None or found.undefined in bugs))

    def _cause(self, law: str, trial: Trial, fired: list[str]) -> str:
        if len(fired) == 1:
            return fired[0]
        sufficient = (bug for bug in fired if self._breaks(law, trial, {bug}))
        necessary = (bug for bug in fired if not self._breaks(law, trial, {*fired} - {bug}))
        return next(sufficient, None) or next(necessary, fired[0])

    def _breaks(self, law: str, like: Trial, bugs: set[str]) -> bool:
        emulator = Emulator(frozenset(bugs), like.capabilities, self.implementation.build)
        return isinstance(check_law(LAWS[law], Trial(like.case, emulator, like)), Violation)

    def probe(self, like: Failure, fits: Callable[[Failure], bool] | None = None) -> Probe:
        """Finds the same law broken in the same way, by the same bug or by no known one.

        So reduction cannot slip from a new bug to a known one. The model must keep the law if it
        did before, or reduction could drift to a case whose claims are no longer true. On an
        old release, a case that still `fits` a trigger is spared the search for an emulation.
        """
        law = LAWS[like.law]
        kept = not isinstance(self.implementation, Model) and model_keeps(law, like.trial)

        def probe(case: Case, wait: float | None) -> Failure | None:
            if not supports(self.implementation.capabilities, case):
                return None
            for earlier in like.after:
                self.implementation.run(earlier)
            trial = new_trial(case, self.implementation, wait)
            screen_case(trial)
            screen_reply(trial)
            result = trial.outcome.status != "unsupported" and check_law(law, trial)
            if not isinstance(result, Violation) or result.symptom != like.violation.symptom:
                return None
            found = Failure(law.id, result, trial)
            if like.bug or not (self.is_old and fits and fits(found)):
                found = self.failure(law.id, result, trial)
            found.after = like.after
            alike = (found.bug, found.signature) == (like.bug, like.signature)
            if not alike or (kept and not model_keeps(law, trial)):
                return None
            if fits and fits(found):  # Only a case that escapes the trigger could be blamed.
                return found
            return None if found.is_misuse_in_its_order > like.is_misuse_in_its_order else found

        return probe
