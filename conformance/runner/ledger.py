"""What a worker has seen since it last told the controller."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from conformance.errors import ImplementationError
from conformance.evidence.trial import Trial
from conformance.reports.results import Results
from conformance.reports.schema import Problem
from conformance.runner.verdicts import Unjudgeable, screen
from conformance.runner.witness import Witness
from conformance.storage.cases import count_ops
from conformance.triage.facts import facts
from refmodel.case import Case
from refmodel.errors import CaseError

SEND_SECONDS = 0.5
SAMPLE_EVERY = 16

ALWAYS_REDUCED = 3
REDUCTION_SHARE = 1 / 6
REDUCTION_ALLOWANCE = 3.0


class Ledger:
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
            screen(trial)
            report.sampled += 1
            report.ops += count_ops(trial.before)
            for fact in facts(trial):
                report.coverage[fact] = report.coverage.get(fact, 0) + 1
        report.cases += 1
        self._cases += 1

    def add_problem(self, message: str, case: Case) -> None:
        path = self.results.keep(case, "problems", case.driver)
        self.results.add_problem(Problem(message, path))

    @contextmanager
    def examining(self, case: Case) -> Iterator[None]:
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

    def send_unreduced(self, witness: Witness, implementation: str, seed: str) -> str:
        """Have the controller hold a finding, in case we are killed while we reduce it."""
        finding = witness.finding(self.results, implementation, seed)
        finding.reduced = False
        self.results.report.findings.append(finding)
        self.flush()
        return finding.case


class Budget:
    """Keeps frequent bugs from spending the time in which rare ones would be found.

    The first few of each kind are always reduced. The rest share a part of the elapsed time, and
    a kind that has had the most of it must leave some for the others.
    """

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._reductions: Counter[str] = Counter()
        self._spent: dict[str, float] = {}

    def allows(self, kind: str) -> bool:
        if self._reductions[kind] < ALWAYS_REDUCED:
            return True
        allowance = REDUCTION_ALLOWANCE + REDUCTION_SHARE * (time.monotonic() - self._started)
        return sum(self._spent.values()) + self._spent[kind] / 4 < allowance

    @contextmanager
    def spending(self, kind: str) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            self._reductions[kind] += 1
            self._spent[kind] = self._spent.get(kind, 0) + time.monotonic() - started
