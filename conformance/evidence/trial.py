"""One case on one implementation: all that a law may look at."""

from __future__ import annotations

from functools import cached_property

from msgspec.structs import replace

import refmodel
from conformance.evidence.drivers import DRIVERS, DriverRecord
from conformance.evidence.history import History
from conformance.implementations.interface import Runner
from conformance.implementations.model import Model
from refmodel.capabilities import Capabilities, required
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.ir.core import Operation
from refmodel.ir.equivalence import equivalent
from refmodel.ir.parser import ParseError
from refmodel.outcome import Outcome


class Trial:
    """Everything is computed on first use, and once for all laws. Laws must not change the IR.

    `like` is a related trial. Where it has the same IR or the same case, this one takes the
    parsed input and the model's outcome from there.
    """

    def __init__(self, case: Case, implementation: Runner, like: Trial | None = None) -> None:
        self.case = case
        self.implementation = implementation
        self._like = like

    @property
    def driver(self) -> DriverRecord:
        return DRIVERS[self.case.driver]

    @property
    def capabilities(self) -> Capabilities:
        return self.implementation.capabilities

    @cached_property
    def outcome(self) -> Outcome:
        return self.implementation.run(self.case)

    @cached_property
    def model(self) -> Outcome:
        """The model's outcome. Raises `CaseError` if the case is at fault."""
        if self._like and self._like.case is self.case:
            return self._like.model
        return refmodel.run(self.case)

    @cached_property
    def before(self) -> Operation:
        if self._like and self._like.case.ir == self.case.ir:
            return self._like.before
        return refmodel.parse(self.case.ir)

    @cached_property
    def on_model(self) -> Trial:
        """The same case, with the model in the implementation's place."""
        trial = Trial(self.case, Model(), like=self)
        trial.outcome = self.model
        return trial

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
        if not required(case) <= self.capabilities:
            return None
        trial = self.repeat(case)
        try:
            trial.model  # noqa: B018
        except CaseError:
            return None
        return trial

    def repeat(self, case: Case) -> Trial:
        """A follow-up that does the same rewrites, and so needs no screening for misuse."""
        return Trial(case, self.implementation, like=self)
