"""Trials that do not wait out the whole timeout, which would make every hang cost seconds."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from conformance.evidence.screening import screen_case
from conformance.evidence.trial import Trial
from conformance.implementations.client import Client
from conformance.implementations.interface import Runner
from conformance.implementations.model import Model
from refmodel.case import Case
from refmodel.outcome import Outcome

SHORT_WAIT = 1.0
LONG_WAIT = 5.0
"""How long to wait for a reply, as a multiple of what a slow case takes. None is the timeout."""


class Waiting:
    """A client, as one trial uses it. A hang that was cut short must be confirmed to count."""

    def __init__(
        self, client: Client, wait: float | None, may_hang: Callable[[Case], bool]
    ) -> None:
        self._client = client
        self._wait = wait
        self._may_hang = may_hang
        self.capabilities = client.capabilities
        self.earlier: tuple[Case, ...] | None = None
        self.cut_short = False

    def run(self, case: Case) -> Outcome:
        if self.earlier is None:
            self.earlier = tuple(self._client.history)
        outcome = self._client.run(case, self._wait, self._may_hang)
        self.cut_short |= self._client.cut_short
        return outcome


def new_trial(
    case: Case,
    implementation: Runner,
    wait: float | None = None,
    like: Trial | None = None,
    may_hang: Callable[[Case], bool] = bool,
) -> Trial:
    """A late reply to a case that `may_hang` is given up at once."""
    if isinstance(implementation, Client):
        implementation = Waiting(implementation, wait, may_hang)
    trial = Trial(case, implementation, like)
    if isinstance(implementation, Model):
        screen_case(trial)
        return trial.on_model
    return trial


def was_cut_short(trial: Trial) -> bool:
    """Whether a wait for this trial ended early, so that what it showed may be wrong."""
    return isinstance(trial.implementation, Waiting) and trial.implementation.cut_short


def earlier_cases(trial: Trial) -> tuple[Case, ...]:
    runner = trial.implementation
    return runner.earlier or () if isinstance(runner, Waiting) else ()


def start_with(cases: Sequence[Case], implementation: Runner) -> None:
    """If there are any cases, have a fresh process run them before the next one."""
    if cases:
        restart(implementation)
    for case in cases:
        implementation.run(case)


def restart(implementation: Runner) -> None:
    """Have the next case run in a fresh process, if the implementation has one of its own."""
    if isinstance(implementation, Client):
        implementation.reset()
