"""A case on which a law broke, or on which two implementations differ."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from conformance.evidence.timeouts import was_cut_short
from conformance.evidence.trial import Trial
from conformance.implementations.model import Model
from conformance.laws import LAWS, Violation
from conformance.storage.cases import digest
from conformance.triage import checking
from conformance.triage.facts import Facts, facts
from conformance.triage.harm import Harm, harm_of


@dataclass
class Failure:
    law: str
    violation: Violation
    trial: Trial
    other: Trial | None = None  # The same case on the implementation that it is compared with.
    bug: str | None = None  # The emulated bug that causes it.

    @property
    def breach(self) -> str:
        return f"{self.law}/{self.violation.symptom}"

    @property
    def harm(self) -> Harm:
        return harm_of(self.law)

    @property
    def signature(self) -> str:
        """What tells this crash from others. Empty, if the failure is no crash."""
        return self.trial.outcome.signature if self.harm == Harm.CRASH_OR_HANG else ""

    @property
    def kind(self) -> str:
        """Failures of one kind may have one cause. Those of one bug certainly do."""
        return self.bug or f"{self.breach} {self.signature}"

    @property
    def cut_short(self) -> bool:
        return any(was_cut_short(trial) for trial in (self.trial, self.other) if trial)

    @cached_property
    def facts(self) -> Facts:
        return facts(self.trial)

    @cached_property
    def digest(self) -> str:
        return digest(self.trial.case)

    def why_not_to_blame(self) -> str:
        is_model = isinstance(self.trial.implementation, Model)
        if is_model or checking.model_keeps(LAWS[self.law], self.trial):
            return ""
        return f"the model breaks {self.law} too: the case's claims or the suite are at fault"
