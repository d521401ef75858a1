"""What a worker has seen since it last told the controller."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from conformance.errors import ImplementationError
from conformance.evidence.screening import Unjudgeable, screen_case
from conformance.evidence.trial import Trial
from conformance.laws import Law
from conformance.reports.results import FINDINGS, Results
from conformance.reports.schema import Finding, Problem
from conformance.storage.cases import count_ops
from conformance.triage.facts import facts
from conformance.triage.failure import Failure
from conformance.triage.verdicts import Verdicts
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.outcome import Outcome

SEND_SECONDS = 0.5
SAMPLE_EVERY = 16
MAX_MESSAGE = 3000


class Tally:
    def __init__(self, send: Callable[[Results], None]) -> None:
        self._send = send
        self._sent_at = time.monotonic()
        self._cases = 0
        self.results = Results()

    def flush(self) -> None:
        results, self.results = self.results, Results()
        self._sent_at = time.monotonic()
        self._send(results)

    def count(self, trial: Trial) -> None:
        report = self.results.report
        if self._cases % SAMPLE_EVERY == 0:
            screen_case(trial)
            report.sampled += 1
            report.ops += count_ops(trial.before)
            for fact in facts(trial):
                report.coverage[fact] = report.coverage.get(fact, 0) + 1
        report.cases += 1
        self._cases += 1

    def count_verdicts(self, verdicts: Verdicts, implementation: str, focus: Law | None) -> None:
        if verdicts.trial.outcome.status == "unsupported":
            self.results.report.unsupported += 1
            return
        self.count(verdicts.trial)
        broken = [law for law, _ in verdicts.violations]
        exercised = {law.id for law in verdicts.exercised}
        for law in verdicts.checked:
            if focus is None or law is focus or law in broken:
                counts = self.results.law(law.id, implementation)
                counts.checked += 1
                counts.exercised += law.id in exercised

    def add_problem(self, message: str, case: Case) -> None:
        path = self.results.keep(case, "problems", case.driver)
        self.results.add_problem(Problem(message, path))

    @contextmanager
    def accounting_for(self, case: Case) -> Iterator[None]:
        """Account for a case that cannot be judged, and send what is due afterwards."""
        try:
            yield
        except CaseError:
            self.results.report.discarded += 1
        except (Unjudgeable, ImplementationError) as error:
            self.add_problem(str(error), case)
            if isinstance(error, ImplementationError):
                raise
        if self.results.report.findings or time.monotonic() - self._sent_at > SEND_SECONDS:
            self.flush()

    def send_unreduced(self, failure: Failure, implementation: str, seed: str) -> str:
        """Have the controller hold a finding, in case we are killed while we reduce it."""
        finding = finding_of(failure, self.results, implementation, seed)
        finding.reduced = False
        self.results.report.findings.append(finding)
        self.flush()
        return finding.case


def finding_of(failure: Failure, results: Results, implementation: str, seed: str = "") -> Finding:
    """A finding whose case is kept in `results`."""
    trial = failure.trial
    expected = failure.other.outcome if failure.other else trial.model
    return Finding(
        law=failure.law,
        symptom=failure.violation.symptom,
        case=results.keep(trial.case, FINDINGS, failure.law),
        ops=count_ops(trial.before),
        message=failure.violation.message[:MAX_MESSAGE],
        implementation=implementation,
        facts=sorted(failure.facts),
        seed=seed,
        status=trial.outcome.status,
        ir=_specified_ir(trial, trial.outcome),
        expected_ir=_specified_ir(trial, expected),
    )


def _specified_ir(trial: Trial, outcome: Outcome) -> str | None:
    specified = trial.case.has_specified_ir(outcome.status, outcome.failure)
    return outcome.ir if specified and trial.driver.rewrites else None
