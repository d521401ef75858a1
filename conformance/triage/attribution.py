"""Names the known bug that causes a violation, where an emulation of it proves the cause."""

from __future__ import annotations

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from conformance.evidence.screening import Unjudgeable, running_the_model, screen_case, screen_reply
from conformance.evidence.timeouts import new_trial
from conformance.evidence.trial import Trial
from conformance.implementations.interface import Implementation
from conformance.implementations.model import Model
from conformance.laws import LAWS, Violation
from conformance.triage.checking import Checks, check_law, mlir_release, model_keeps
from conformance.triage.emulation import EMULATED, Emulator, Explanation, explain
from conformance.triage.failure import Failure
from conformance.triage.known.shipped import EMULATED_SINCE, shipped_for
from conformance.triage.reduction import Probe
from refmodel.capabilities import supports
from refmodel.case import Case
from refmodel.errors import CaseError

SLOW_RUNS = 10
"""An explanation may take hundreds of runs, and one that is cut short makes a known bug news."""


class Attribution:
    """For one implementation. `claimed` are bugs that the user says it has, beyond what we know."""

    def __init__(self, implementation: Implementation, claimed: Iterable[str] = ()) -> None:
        self.implementation = implementation
        self.shipped = shipped_for(implementation)
        # Any emulated bug may show, or come back, in a later release.
        is_recent = (mlir_release(implementation) or 0) >= EMULATED_SINCE
        names = EMULATED if is_recent else self.shipped.causes
        self._bugs = frozenset({*names, *claimed}).intersection(EMULATED)
        self._explanations: WeakKeyDictionary[Trial, Explanation | None] = WeakKeyDictionary()

    def failures(self, checks: Checks) -> list[Failure]:
        return [self.failure(law.id, each, checks.trial) for law, each in checks.violations]

    def failure(self, law: str, violation: Violation, trial: Trial) -> Failure:
        return Failure(law, violation, trial, bug=self._cause(law, trial))

    def explanation(self, trial: Trial) -> Explanation | None:
        """The bugs with which the model gives the trial's very outcome, if there are such."""
        if isinstance(self.implementation, Model):
            return Explanation(())
        if self._bugs and trial not in self._explanations:
            self._explanations[trial] = self._explain(trial)
        return self._explanations.get(trial)

    def _explain(self, trial: Trial) -> Explanation | None:
        build = self.implementation.build
        try:
            with running_the_model(trial.case, runs=SLOW_RUNS):
                return explain(trial.case, trial.outcome, self._bugs, trial.capabilities, build)
        except (CaseError, Unjudgeable):
            return None

    def _cause(self, law: str, trial: Trial) -> str | None:
        """Every run that the law looked at must be explained, or something else went wrong too."""
        fired: list[str] = []
        undefined = None
        for run in trial.consulted_by(law):
            if (explanation := self.explanation(run)) is None:
                return None
            fired += (bug for bug in explanation.bugs if bug not in fired)
            undefined = undefined or explanation.undefined
        if undefined or len(fired) < 2:
            return undefined or next(iter(fired), None)
        sufficient = (bug for bug in fired if self._breaks(law, trial, {bug}))
        necessary = (bug for bug in fired if not self._breaks(law, trial, {*fired} - {bug}))
        return next(sufficient, None) or next(necessary, fired[0])

    def _breaks(self, law: str, like: Trial, bugs: set[str]) -> bool:
        emulator = Emulator(frozenset(bugs), like.capabilities, self.implementation.build)
        return isinstance(check_law(LAWS[law], Trial(like.case, emulator, like)), Violation)

    def probe(self, like: Failure) -> Probe:
        """Finds the same law broken in the same way, by the same bug or by no known one.

        So reduction cannot slip from a new bug to a known one. The model must keep the law if it
        did before, or reduction could drift to a case whose claims are no longer true.
        """
        law = LAWS[like.law]
        kept = not isinstance(self.implementation, Model) and model_keeps(law, like.trial)

        def probe(case: Case, wait: float | None) -> Failure | None:
            if not supports(self.implementation.capabilities, case):
                return None
            trial = new_trial(case, self.implementation, wait)
            screen_case(trial)
            screen_reply(trial)
            verdict = trial.outcome.status != "unsupported" and check_law(law, trial)
            if not isinstance(verdict, Violation) or verdict.symptom != like.violation.symptom:
                return None
            found = self.failure(law.id, verdict, trial)
            alike = (found.bug, found.signature) == (like.bug, like.signature)
            return found if alike and (not kept or model_keeps(law, trial)) else None

        return probe
