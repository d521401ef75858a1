"""Checks laws on one case."""

from __future__ import annotations

import signal
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from conformance.errors import ConformanceError, ImplementationError
from conformance.evidence import trial as trials
from conformance.evidence.trial import Trial
from conformance.implementations import Implementation
from conformance.implementations.client import Client
from conformance.implementations.model import Model
from conformance.laws import LAWS, Law, Violation
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.ir.parser import ParseError
from refmodel.outcome import Outcome

MODEL = Model()
MODEL_SECONDS = 2
MODEL_BYTES_PER_SECOND = 10_000

BASIC = ("no-crash", "terminates", "output-verifies")
"""When one of these breaks, whatever else breaks is likely a consequence."""

SHARED = ("before", "model")
"""What a trial computes from its case alone."""


class Unjudgeable(Exception):
    """The outcome is not one that laws can be checked on, or the suite itself failed."""


class Hasty:
    """An implementation whose hangs are cut short, and so must be confirmed before they count."""

    def __init__(self, client: Client, patience: float) -> None:
        self._client = client
        self._patience = patience
        self.capabilities = client.capabilities
        self.gave_up = False

    def run(self, case: Case) -> Outcome:
        outcome = self._client.run(case, self._patience)
        self.gave_up |= outcome.status == "timeout"
        return outcome


def new_trial(
    case: Case,
    implementation: trials.Implementation,
    patience: float | None = None,
    like: Trial | None = None,
) -> Trial:
    """`like` is a trial of the same case, whose work is reused."""
    if patience is not None and isinstance(implementation, Client):
        implementation = Hasty(implementation, patience)
    trial = Trial(case, implementation)
    if like is not None:
        vars(trial).update({name: vars(like)[name] for name in SHARED if name in vars(like)})
    if isinstance(implementation, Model):
        screen(trial)
        trial.outcome = trial.model
    return trial


def is_doubtful(trial: Trial) -> bool:
    """Whether a run for this trial was cut short, so that its verdicts may be wrong."""
    return isinstance(trial.implementation, Hasty) and trial.implementation.gave_up


def screen(trial: Trial) -> None:
    """Raise `CaseError` if the case is at fault. No implementation is blamed for such a case."""
    with running_the_model(trial.case):
        trial.model  # noqa: B018


@contextmanager
def running_the_model(case: Case) -> Iterator[None]:
    seconds = MODEL_SECONDS + len(case.ir) // MODEL_BYTES_PER_SECOND
    with _guarded("the model"), _cpu_limit(seconds):
        yield


def vet(trial: Trial, expected: str | None = None) -> None:
    """Run the case, and raise `Unjudgeable` unless the reply has IR that can be read.

    Text that is just the `expected` one is not parsed to find that out.
    """
    outcome = trial.outcome
    if expected and outcome.ir and outcome.ir.rstrip() == expected.rstrip():
        return
    if trial.case.driver == "verify" or not trial.ir_is_specified:
        return
    if outcome.ir is None and outcome.verifies is not False:
        raise Unjudgeable(f"a reply with the status `{outcome.status}` has no `ir`")
    try:
        trial.after  # noqa: B018
    except ParseError as error:
        raise Unjudgeable(f"a reply has IR that does not parse: {error}") from None


def judge(law: Law, trial: Trial) -> bool | Violation:
    """The violation, or else whether the law was exercised."""
    try:
        with _guarded(f"the law {law.id}"):
            return law.check(trial)
    except Violation as violation:
        return violation.with_traceback(None)


@dataclass
class Verdicts:
    trial: Trial
    checked: list[Law] = field(default_factory=list)
    exercised: list[Law] = field(default_factory=list)
    violations: list[tuple[Law, Violation]] = field(default_factory=list)  # Basic laws first.


def check(trial: Trial, laws: Sequence[Law]) -> Verdicts:
    """Check those of `laws` that are for the case's driver. Raises `CaseError`, `Unjudgeable`.

    Misuse is rare and the model is slow, so the case is screened only if something went wrong.
    """
    try:
        verdicts = _check(trial, laws)
    except (ImplementationError, Unjudgeable):
        screen(trial)
        raise
    if verdicts.violations or not verdicts.checked:
        screen(trial)
    return verdicts


def _check(trial: Trial, laws: Sequence[Law]) -> Verdicts:
    vet(trial)
    verdicts = Verdicts(trial)
    if trial.outcome.status == "unsupported":
        return verdicts
    if not trial.finished:
        # No selection of laws may pass because the implementation never got to the end.
        ends = [LAWS[f"{trial.case.driver}.{name}"] for name in ("no-crash", "terminates")]
        laws = [*laws, *(law for law in ends if law not in laws)]
    for law in laws:
        if law.driver == trial.case.driver:
            verdict = judge(law, trial)
            verdicts.checked.append(law)
            if verdict:
                verdicts.exercised.append(law)
            if isinstance(verdict, Violation):
                verdicts.violations.append((law, verdict))
    verdicts.violations.sort(key=lambda each: (not is_basic(each[0]), each[0].rerun))
    return verdicts


def model_keeps(law: Law, trial: Trial) -> bool:
    return not isinstance(judge(law, new_trial(trial.case, MODEL, like=trial)), Violation)


def is_basic(law: Law) -> bool:
    return law.id.endswith(BASIC)


def refresh(implementation: Implementation) -> None:
    """Misuse, or whatever broke a basic law, may have corrupted an adapter's memory."""
    if isinstance(implementation, Client):
        implementation.reset()


def lacks(implementation: Implementation, law: Law) -> str:
    """Why the law cannot be asked of the implementation. Empty if it can."""
    if missing := law.needs - implementation.capabilities:
        return f"needs {', '.join(sorted(missing))}"
    release = implementation.version.partition(".")[0]
    is_mlir = implementation.name == "mlir" and release.isdecimal()
    if is_mlir and law.since and int(release) < law.since:
        return f"promised since MLIR {law.since}"
    return ""


@contextmanager
def _guarded(what: str) -> Iterator[None]:
    """One case that trips the suite must not cost the results of all the others."""
    try:
        yield
    except (CaseError, ConformanceError, Unjudgeable, Violation):
        raise
    except ParseError as error:
        raise Unjudgeable(f"a reply has IR that does not parse: {error}") from None
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise Unjudgeable(f"{what} raised {error!r} at {place.filename}:{place.lineno}") from None


@contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    def expire(*_: object) -> None:
        raise Unjudgeable(f"the model does not finish in {seconds} s: do the patterns loop?")

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGVTALRM, expire)
    # It repeats, since an exception that is raised within a callback of the collector is lost.
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
