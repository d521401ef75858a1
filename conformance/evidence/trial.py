"""One case on one implementation: all that a law may look at."""

from __future__ import annotations

from functools import cached_property
from typing import Protocol

from msgspec.structs import replace

import refmodel
from conformance.evidence.history import History
from refmodel import capabilities
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.ir.core import Operation
from refmodel.ir.equivalence import equivalent
from refmodel.ir.parser import ParseError
from refmodel.outcome import Outcome


class Implementation(Protocol):
    @property
    def capabilities(self) -> capabilities.Capabilities: ...

    def run(self, case: Case) -> Outcome: ...


class Trial:
    """Everything is computed on first use, and once for all laws. Laws must not change the IR."""

    def __init__(self, case: Case, implementation: Implementation) -> None:
        self.case = case
        self.implementation = implementation

    @cached_property
    def outcome(self) -> Outcome:
        return self.implementation.run(self.case)

    @cached_property
    def model(self) -> Outcome:
        """The model's outcome. Raises `CaseError` if the case is at fault."""
        return refmodel.run(self.case)

    @cached_property
    def before(self) -> Operation:
        return refmodel.parse(self.case.ir)

    @cached_property
    def after(self) -> Operation | None:
        """The IR afterwards. None where it is unspecified, or too broken to be written down."""
        if self.outcome.ir is None or not self.ir_is_specified:
            return None
        if self.outcome.ir.rstrip() == self.case.ir.rstrip():
            return self.before
        try:
            return refmodel.parse(self.outcome.ir)
        except ParseError:
            if self.outcome.verifies is False:
                return None
            raise

    @cached_property
    def rewrote(self) -> bool:
        """Whether the IR afterwards is specified, and differs from the input."""
        if self.after is None or self.after is self.before:
            return False
        return not equivalent(self.before, self.after)

    @property
    def succeeded(self) -> bool:
        return self.outcome.status == "success"

    @property
    def finished(self) -> bool:
        return self.outcome.status in ("success", "failure")

    @property
    def ir_is_specified(self) -> bool:
        return self.case.has_specified_ir(self.outcome.status, self.outcome.failure)

    @cached_property
    def with_other_listener(self) -> Trial:
        """The same case with a listener if it had none, and the other way round."""
        return self.repeat(replace(self.case, listener=not self.case.listener))

    @property
    def with_listener(self) -> Trial:
        return self if self.case.listener else self.with_other_listener

    @cached_property
    def history(self) -> History:
        """For a conversion: which pattern applications lasted. It needs a trace and a listener."""
        heard = self.with_listener
        return History(self.case, self.before, heard.outcome, same_run=self._ran_like(heard))

    def _ran_like(self, other: Trial) -> bool:
        ours, theirs = self.outcome, other.outcome
        if (ours.status, ours.trace) != (theirs.status, theirs.trace):
            return False
        if ours.ir == theirs.ir:
            return True
        if self.after is None or other.after is None:
            return self.after is other.after
        return equivalent(self.after, other.after)

    def follow_up(self, case: Case) -> Trial | None:
        """Another run on the same implementation; None if it is beyond it, or misuse."""
        if not capabilities.required(case) <= self.implementation.capabilities:
            return None
        trial = Trial(case, self.implementation)
        if case.ir == self.case.ir:
            trial.before = self.before
        try:
            trial.model  # noqa: B018
        except CaseError:
            return None
        return trial

    def repeat(self, case: Case) -> Trial:
        """A follow-up that does the same rewrites, and so needs no screening for misuse."""
        trial = Trial(case, self.implementation)
        trial.before = self.before
        return trial
