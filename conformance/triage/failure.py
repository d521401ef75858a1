"""A case on which a law broke, or on which two implementations differ."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from conformance.evidence.timeouts import was_cut_short
from conformance.evidence.trial import Trial
from conformance.implementations.model import Model
from conformance.laws import LAWS, Violation
from conformance.triage import verdicts
from conformance.triage.facts import Facts, facts


@dataclass
class Failure:
    law: str
    violation: Violation
    trial: Trial
    other: Trial | None = None  # For a difference: the same case on the second implementation.

    @property
    def breach(self) -> str:
        return f"{self.law}/{self.violation.symptom}"

    @property
    def cut_short(self) -> bool:
        return any(was_cut_short(trial) for trial in (self.trial, self.other) if trial)

    @cached_property
    def facts(self) -> Facts:
        return facts(self.trial)

    def why_not_to_blame(self) -> str:
        is_model = isinstance(self.trial.implementation, Model)
        if is_model or verdicts.model_keeps(LAWS[self.law], self.trial):
            return ""
        return f"the model breaks {self.law} too: the case's claims or the suite are at fault"
