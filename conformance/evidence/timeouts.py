"""Trials that do not wait out the whole timeout, which would make every hang cost seconds."""

from __future__ import annotations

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


class ShortTimeout:
    """A client whose waits are cut short. Its hangs must be confirmed before they count."""

    def __init__(self, client: Client, wait: float) -> None:
        self._client = client
        self._wait = wait
        self.capabilities = client.capabilities
        self.expired = self.crashed = False

    def run(self, case: Case) -> Outcome:
        outcome = self._client.run(case, self._wait)
        self.expired |= outcome.status == "timeout"
        self.crashed |= outcome.status == "crash"
        return outcome


def new_trial(
    case: Case, implementation: Runner, wait: float | None = None, like: Trial | None = None
) -> Trial:
    if wait is not None and isinstance(implementation, Client):
        implementation = ShortTimeout(implementation, wait)
    trial = Trial(case, implementation, like)
    if isinstance(implementation, Model):
        screen_case(trial)
        return trial.on_model
    return trial


def was_cut_short(trial: Trial) -> bool:
    """Whether a wait for this trial expired early, so that its verdicts may be wrong."""
    return isinstance(trial.implementation, ShortTimeout) and trial.implementation.expired


def was_hasty(trial: Trial) -> bool:
    """The same, or it had a crash, which the client may not have checked in a fresh process."""
    runner = trial.implementation
    return isinstance(runner, ShortTimeout) and (runner.expired or runner.crashed)


def restart(implementation: Runner) -> None:
    """Have the next case run in a fresh process, if the implementation has one of its own."""
    if isinstance(implementation, Client):
        implementation.reset()
