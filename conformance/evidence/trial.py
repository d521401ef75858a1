"""One case on one implementation: all that a law may look at."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

import refmodel
from conformance.evidence.drivers import DRIVERS, DriverRecord
from conformance.evidence.history import History
from conformance.implementations.interface import Runner
from conformance.implementations.model import Model
from refmodel.capabilities import Capabilities, supports
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.ir.core import Operation
from refmodel.ir.equivalence import equivalent
from refmodel.ir.parser import ParseError
from refmodel.ir.verifier import Diagnostic
from refmodel.outcome import Outcome


@dataclass
class _Runs:
    """The follow-up runs that each law looked at. A violation may come of any of them."""

    by_law: dict[str, list[Trial]] = field(default_factory=dict)
    current: list[Trial] = field(default_factory=list)


class Trial:
    """Everything is computed on first use, and once for all laws. Laws must not change the IR.

    `like` is a related trial. Where it has the same IR or the same case, this one takes the
    parsed input and the model's outcome from there.
    """

    def __init__(self, case: Case, implementation: Runner, like: Trial | None = None) -> None:
        self.case = case
        self.implementation = implementation
        self._like = like
        self._outcome: Outcome | None = None
        # Shared with follow-ups, so that their own follow-ups are recorded too.
        is_follow_up = like is not None and like.implementation is implementation
        self._runs: _Runs = like._runs if like and is_follow_up else _Runs()

    def start_law(self, law: str) -> None:
        self._runs.current = self._runs.by_law[law] = []

    def law_held(self) -> None:
        """Forget the law's follow-up runs, which need no explanation and may be large."""
        self._runs.current.clear()

    def consulted_by(self, law: str) -> list[Trial]:
        """This trial, and the follow-up runs that the law looked at when it was last checked."""
        asked = (each for each in self._runs.by_law.get(law, ()) if each._outcome is not None)
        return list(dict.fromkeys([self, *asked]))

    @property
    def driver(self) -> DriverRecord:
        return DRIVERS[self.case.driver]

    @property
    def capabilities(self) -> Capabilities:
        return self.implementation.capabilities

    @property
    def outcome(self) -> Outcome:
        if self._outcome is None:
            self._outcome = self.implementation.run(self.case)
        return self._outcome

    @outcome.setter
    def outcome(self, outcome: Outcome) -> None:
        self._outcome = outcome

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
        """The IR afterwards, if it is specified and its structure is sound.

        So a law may rely on what each op demands of itself, as that a constant has a value.
        `output-verifies` blames the implementation for any other IR.
        """
        malformed = any(fault.kind == "structure" for fault in self.faults)
        return None if malformed else self.returned

    @cached_property
    def faults(self) -> list[Diagnostic]:
        """What the model's verifier finds in the IR afterwards. The input is taken to be valid."""
        if self.returned is None or self.returned is self.before:
            return []
        return refmodel.verify(self.returned)

    @cached_property
    def returned(self) -> Operation | None:
        """The IR of the reply. None where it is unspecified, or too broken to be written down."""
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

    @property
    def with_other_listener(self) -> Trial:
        """The same case with a listener if it had none, and the other way round."""
        self._runs.current.append(self._with_other_listener)
        return self._with_other_listener

    @cached_property
    def _with_other_listener(self) -> Trial:
        return self.repeat(replace(self.case, listener=not self.case.listener))

    @property
    def with_listener(self) -> Trial:
        return self if self.case.listener else self.with_other_listener

    @property
    def history(self) -> History:
        """For a conversion: which pattern applications lasted. It needs a trace and a listener."""
        self._runs.current.append(self.with_listener)
        return self._history

    @cached_property
    def _history(self) -> History:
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
        if not supports(self.capabilities, case):
            return None
        trial = self.repeat(case)
        try:
            trial.model  # noqa: B018
        except CaseError:
            return None
        return trial

    def repeat(self, case: Case) -> Trial:
        """A follow-up that does the same rewrites, and so needs no screening for misuse."""
        self._runs.current.append(trial := Trial(case, self.implementation, like=self))
        return trial
