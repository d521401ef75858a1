"""The counts that a worker has gathered since it last told the controller."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from conformance.errors import ImplementationError
from conformance.evidence.screening import Unjudgeable, screen_case
from conformance.evidence.trial import Trial
from conformance.implementations.interface import Implementation
from conformance.laws import Law
from conformance.reports.results import Results
from conformance.reports.schema import Problem, Sighting, Subject
from conformance.storage.cases import count_ops
from conformance.triage.checking import Checks, check
from conformance.triage.facts import facts
from conformance.triage.failure import Failure
from conformance.triage.verdict import Verdict
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.outcome import LOST

SEND_SECONDS = 0.5
SAMPLE_EVERY = 32
HOPELESS_AFTER = 6


class Tally:
    def __init__(self, send: Callable[[Results], None]) -> None:
        self._send = send
        self._sent_at = time.monotonic()
        self._cases = 0
        self._subjects: dict[int, Subject] = {}
        self._tried: Counter[str] = Counter()
        self._answered: set[str] = set()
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

    def note_try(self, driver: str) -> None:
        self._tried[driver] += 1

    def note_answers(self, *trials: Trial) -> None:
        if all(trial.outcome.status not in LOST for trial in trials):
            self._answered.add(trials[0].case.driver)

    def gives_up(self, driver: str) -> bool:
        """If the first cases all crashed, hung or were garbled, more add nothing."""
        is_hopeless = driver not in self._answered and self._tried[driver] >= HOPELESS_AFTER
        if is_hopeless:
            self.results.driver(driver).given_up = True
        return is_hopeless

    def count_declined(self, case: Case) -> None:
        self.results.report.unsupported += 1
        self.results.driver(case.driver).declined += 1

    def count(self, trial: Trial) -> None:
        report = self.results.report
        if self._cases % SAMPLE_EVERY == 0:
            screen_case(trial)
            report.sampled += 1
            report.ops += count_ops(trial.before)
            for fact in facts(trial):
                report.coverage[fact] = report.coverage.get(fact, 0) + 1
        report.cases += 1
        self.results.driver(trial.case.driver).cases += 1
        self._cases += 1

    def count_checks(
        self, checks: Checks, laws: Sequence[Law], implementation: str, focus: Law | None
    ) -> None:
        if checks.trial.outcome.status == "unsupported":
            self.count_declined(checks.trial.case)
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

    def count_verdict(self, verdict: Verdict, implementation: str) -> None:
        law = self.results.law(verdict.failure.law, implementation)
        if verdict.kind == "new":
            law.violations += 1
            return
        reason = verdict.entry.reason if verdict.entry else ""
        cause = self.results.known(verdict.name, implementation, reason, verdict.bug)
        if verdict.kind == "not judged":
            law.not_judged += 1
            cause.not_judged += 1
        else:
            law.excused += 1
            cause.matched += 1

    def keep_unsettled(self, failure: Failure, implementation: str, why: str) -> None:
        path = self.results.keep(failure.trial.case, "unsettled", failure.law)
        after = self.results.keep_in_order(failure.after or failure.earlier)
        self.results.report.unsettled.append(Sighting(why, implementation, path, after))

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
