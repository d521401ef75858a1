"""The counts that a worker has gathered since it last told the controller."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from conformance.errors import ImplementationError
from conformance.evidence.screening import Unjudgeable, screen_case
from conformance.evidence.trial import Trial
from conformance.implementations.interface import Implementation
from conformance.laws import Law
from conformance.reports.results import Results
from conformance.reports.schema import Problem, Subject
from conformance.storage.cases import count_ops
from conformance.triage.checking import Checks, check
from conformance.triage.excuses import Excuse
from conformance.triage.facts import facts
from refmodel.case import Case
from refmodel.errors import CaseError

SEND_SECONDS = 0.5
SAMPLE_EVERY = 32


class Tally:
    def __init__(self, send: Callable[[Results], None]) -> None:
        self._send = send
        self._sent_at = time.monotonic()
        self._cases = 0
        self._subjects: dict[int, Subject] = {}
        self.results = Results()

    def flush(self) -> None:
        results, self.results = self.results, Results()
        results.report.implementations = list(self._subjects.values())
        self._sent_at = time.monotonic()
        self._send(results)

    def introduce(self, implementation: Implementation, subject: Subject) -> None:
        self._subjects[id(implementation)] = subject.told_apart_from(self._subjects.values())

    def label(self, implementation: Implementation) -> str:
        if id(implementation) not in self._subjects:
            self.introduce(implementation, Subject.of(implementation))
        return self._subjects[id(implementation)].label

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

    def count_checks(
        self, checks: Checks, laws: Sequence[Law], implementation: str, focus: Law | None
    ) -> None:
        if checks.trial.outcome.status == "unsupported":
            self.results.report.unsupported += 1
            # The model tells which laws the case would have exercised.
            for law in check(checks.trial.on_model, [focus] if focus else laws).exercised:
                self.results.law(law.id, implementation).declined += 1
            return
        self.count(checks.trial)
        broken = [law for law, _ in checks.violations]
        exercised = {law.id for law in checks.exercised}
        for law in checks.checked:
            if focus is None or law is focus or law in broken:
                counts = self.results.law(law.id, implementation)
                counts.checked += 1
                counts.exercised += law.id in exercised

    def count_excuse(self, law: str, implementation: str, excuse: Excuse) -> None:
        self.results.law(law, implementation).excused += 1
        self.results.known(excuse.name, implementation, excuse.reason, excuse.bug).matched += 1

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
        if self.results.has_news or time.monotonic() - self._sent_at > SEND_SECONDS:
            self.flush()
