"""A case that shows a violation or a difference, and its reduction to a small one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from conformance.evidence import compare
from conformance.evidence.trial import Trial
from conformance.implementations import Implementation
from conformance.implementations.model import Model
from conformance.laws import LAWS, Law, Violation
from conformance.reports.results import FINDINGS, Results
from conformance.reports.schema import Finding
from conformance.runner import verdicts
from conformance.runner.verdicts import Unjudgeable, is_doubtful, new_trial
from conformance.storage.cases import count_ops
from conformance.triage import reducer
from conformance.triage.facts import Facts, facts
from refmodel.capabilities import required
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.outcome import Outcome

REDUCE_SECONDS = 20.0
MAX_MESSAGE = 3000
TRIES_WHEN_FLAKY = 4

HASTY = 1.0
PATIENT = 5.0
"""How long to wait for a reply, as a multiple of what a slow case takes. None is the timeout."""


@dataclass
class Witness:
    law: str
    violation: Violation
    trial: Trial
    other: Trial | None = None  # For a difference: the same case on the second implementation.

    @property
    def breach(self) -> str:
        return f"{self.law}/{self.violation.symptom}"

    @property
    def doubtful(self) -> bool:
        return any(is_doubtful(trial) for trial in (self.trial, self.other) if trial)

    @cached_property
    def facts(self) -> Facts:
        return facts(self.trial)

    def why_not_to_blame(self, implementation: Implementation) -> str:
        if isinstance(implementation, Model) or verdicts.model_keeps(LAWS[self.law], self.trial):
            return ""
        return f"the model breaks {self.law} too: the case's claims or the suite are at fault"

    def finding(self, results: Results, implementation: str, seed: str = "") -> Finding:
        """A finding whose case is kept in `results`."""
        trial = self.trial
        expected = self.other.outcome if self.other else trial.model
        return Finding(
            law=self.law,
            symptom=self.violation.symptom,
            case=results.keep(trial.case, FINDINGS, self.law),
            ops=count_ops(trial.before),
            message=self.violation.message[:MAX_MESSAGE],
            implementation=implementation,
            facts=sorted(self.facts),
            seed=seed,
            status=trial.outcome.status,
            ir=_specified_ir(trial.case, trial.outcome),
            expected_ir=_specified_ir(trial.case, expected),
        )


def _specified_ir(case: Case, outcome: Outcome) -> str | None:
    specified = case.driver != "verify" and case.has_specified_ir(outcome.status, outcome.failure)
    return outcome.ir if specified else None


Probe = Callable[[Case, float | None], Witness | None]
"""Tries a case with some patience, and returns the witness if it fails in the wanted way."""


def law_probe(law: Law, like: Witness, implementation: Implementation) -> Probe:
    """The same law breaks with the same symptom, and the model keeps it if it did before.

    Otherwise reduction could drift to a case whose claims are no longer true.
    """
    kept = not isinstance(implementation, Model) and verdicts.model_keeps(law, like.trial)

    def probe(case: Case, patience: float | None) -> Witness | None:
        if not required(case) <= implementation.capabilities:
            return None
        trial = new_trial(case, implementation, patience)
        verdicts.screen(trial)
        verdicts.vet(trial)
        verdict = trial.outcome.status != "unsupported" and verdicts.judge(law, trial)
        if not isinstance(verdict, Violation) or verdict.symptom != like.violation.symptom:
            return None
        if kept and not verdicts.model_keeps(law, trial):
            return None
        return Witness(law.id, verdict, trial)

    return probe


def difference(
    case: Case, pair: tuple[Implementation, Implementation], patience: float | None
) -> tuple[Trial, Trial, Witness | None]:
    """Run a case on two implementations. Raises `CaseError` or `Unjudgeable`."""
    first = new_trial(case, pair[0], patience)
    verdicts.screen(first)
    second = new_trial(case, pair[1], patience, like=first)
    for trial in (first, second):
        verdicts.vet(trial, expected=trial.model.ir)
    declined = "unsupported" in (first.outcome.status, second.outcome.status)
    violation = None if declined else compare.difference(first, second)
    witness = Witness(f"{case.driver}.agrees", violation, first, second) if violation else None
    return first, second, witness


def difference_probe(like: Witness | None, pair: tuple[Implementation, Implementation]) -> Probe:
    """The outcomes differ in the same way as in `like`, or without that, in any way."""

    def probe(case: Case, patience: float | None) -> Witness | None:
        if not required(case) <= pair[0].capabilities & pair[1].capabilities:
            return None
        witness = difference(case, pair, patience)[2]
        return witness if witness and witness.breach == (like or witness).breach else None

    return probe


def attempt(probe: Probe, case: Case, patience: float | None) -> Witness | None:
    try:
        return probe(case, patience)
    except (CaseError, Unjudgeable):
        return None


def reduced(witness: Witness, probe: Probe, seconds: float = REDUCE_SECONDS) -> Witness:
    """Hangs are cut short at first. If a busy machine made one up, start over more patiently."""
    if not witness.doubtful and not _always_recurs(witness, probe):
        probe = _persistent(probe)
    for patience in (HASTY, PATIENT):
        smallest = _reduce(witness, probe, patience, seconds)
        if not smallest.doubtful or attempt(probe, smallest.trial.case, patience * PATIENT):
            return smallest
    return witness


def _always_recurs(witness: Witness, probe: Probe) -> bool:
    return all(attempt(probe, witness.trial.case, PATIENT) for _ in range(TRIES_WHEN_FLAKY - 1))


def _persistent(probe: Probe) -> Probe:
    """A fault that depends on memory addresses shows only in some runs of a case."""

    def probe_again(case: Case, patience: float | None) -> Witness | None:
        return next(filter(None, (probe(case, patience) for _ in range(TRIES_WHEN_FLAKY))), None)

    return probe_again


def _reduce(witness: Witness, probe: Probe, patience: float, seconds: float) -> Witness:
    # The last case seen to fail is kept with its outcome, since a flaky one may not fail again.
    def still_fails(case: Case) -> bool:
        nonlocal witness
        smaller = attempt(probe, case, patience)
        witness = smaller or witness
        return smaller is not None

    reducer.reduce(witness.trial.case, still_fails, seconds)
    return witness
