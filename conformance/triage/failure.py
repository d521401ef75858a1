"""A case on which a law broke, or on which two implementations differ."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from conformance.evidence.screening import is_misuse_in_its_order
from conformance.evidence.timeouts import earlier_cases, was_cut_short
from conformance.evidence.trial import Trial
from conformance.implementations.model import Model
from conformance.laws import LAWS, Harm, Violation, harm_of
from conformance.storage.cases import digest
from conformance.triage import checking
from conformance.triage.facts import Facts, facts
from refmodel.case import Case


@dataclass
class Failure:
    law: str
    violation: Violation
    trial: Trial
    other: Trial | None = None  # The same case on the implementation that it is compared with.
    bug: str | None = None  # The emulated bug that causes it.
    is_undefined: bool = False  # The emulation ended at a step of that bug.
    went_on: bool = False  # And the implementation outlived that step.
    varies: bool = False  # In the emulation, addresses had a say in the outcome.
    after: tuple[Case, ...] = ()  # It shows only in a process that has run these cases.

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

    @property
    def is_hang(self) -> bool:
        return self.cut_short or self.trial.outcome.status == "timeout"

    @property
    def earlier(self) -> tuple[Case, ...]:
        """The cases that the implementation's process had run before this one."""
        return earlier_cases(self.trial)

    @property
    def may_have_corrupted_memory(self) -> bool:
        return self.is_undefined or checking.is_basic(LAWS[self.law])

    @cached_property
    def facts(self) -> Facts:
        return facts(self.trial)

    @cached_property
    def digest(self) -> str:
        return digest(self.trial.case)

    @cached_property
    def is_misuse_in_its_order(self) -> bool:
        """An emulation has checked the very order that the implementation took."""
        runs = () if self.bug else self.trial.consulted_by(self.law)
        return any(map(is_misuse_in_its_order, runs))

    def also_shows(self, other: Failure) -> bool:
        """Whether this run breaks the other failure's law too, in the same way."""
        result = checking.check_law(LAWS[other.law], self.trial)
        return isinstance(result, Violation) and result.symptom == other.violation.symptom

    def why_not_to_blame(self) -> str:
        is_model = isinstance(self.trial.implementation, Model)
        if is_model or checking.model_keeps(LAWS[self.law], self.trial):
            return ""
        return f"the model breaks {self.law} too: the case's claims or the suite are at fault"
