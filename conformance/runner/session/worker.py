"""The state that one pytest process keeps between tests, and its line to the controller."""

from __future__ import annotations

import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

import msgspec
import pytest

from conformance.errors import ConformanceError
from conformance.implementations import Implementation, start
from conformance.implementations.client import Client
from conformance.laws import LAWS
from conformance.reports.results import Results
from conformance.reports.schema import Problem, Subject
from conformance.runner.diff import Diff
from conformance.runner.pipeline import Pipeline
from conformance.runner.session.plan import KEY, Plan
from conformance.runner.tally import Tally


class Worker:
    def __init__(self, plan: Plan, stack: ExitStack) -> None:
        self.plan = plan
        self.tally = Tally(self._send)
        self._stack = stack
        self._started: list[Implementation] = []
        self._item: pytest.Item | None = None
        self._failures: list[str] = []

    @cached_property
    def pipeline(self) -> Pipeline:
        laws = [LAWS[id] for id in self.plan.laws]
        implementation = self._start(self.plan.specs[0])
        baseline = self._start(self.plan.baseline) if self.plan.baseline else None
        self.tally.results.report.notes += (
            f"The known failures made for {known.label} apply to "
            f"{self.tally.label(implementation)} too, but their own cases were not tried."
            for known in self.plan.known
            if known.entries and not known.is_for(implementation)
        )
        return Pipeline(implementation, laws, self.tally, self.plan.known, baseline)

    @cached_property
    def diff(self) -> Diff:
        first, second = self.plan.specs
        return Diff((self._start(first), self._start(second)), self.tally)

    @cached_property
    def deadline(self) -> float:
        """The clock starts at the first use, so that building an adapter is not on it."""
        return time.monotonic() + self.plan.seconds - self.plan.seconds_gone

    def _start(self, spec: str) -> Implementation:
        plan = self.plan
        folder = Path(plan.folder) if Path(plan.folder).is_dir() else None  # It may be remote.
        starting = start(spec, plan.timeout, plan.python, folder, plan.memory_limit)
        implementation = self._stack.enter_context(starting)
        self._started.append(implementation)
        self.tally.introduce(implementation, Subject.of(implementation, spec, plan.python))
        return implementation

    @contextmanager
    def testing(self, item: pytest.Item) -> Iterator[None]:
        """Around each test: results go out whatever happens, and findings fail it."""
        self._item, self._failures = item, []
        try:
            yield
        except ConformanceError as error:
            self.tally.results.add_problem(Problem(str(error), status=error.status))
            item.session.shouldstop = "the implementation cannot be used"
        except Exception:
            self.tally.results.add_problem(Problem(f"the suite failed:\n{traceback.format_exc()}"))
        finally:
            self.tally.results.report.notes += self._losses()
            self.tally.flush()
        if self._failures:
            pytest.fail("\n".join(self._failures), pytrace=False)

    def _losses(self) -> Iterator[str]:
        for client in (each for each in self._started if isinstance(each, Client)):
            if client.unconfirmed_crashes:
                yield "The adapter died on a case that it then survived in a fresh process."
            if client.unconfirmed_hangs:
                yield "The adapter hung on a case that it then answered in a fresh process."

    def _send(self, results: Results) -> None:
        """Results travel as extra test reports, which xdist carries from any kind of worker."""
        item, report = self._item, results.report
        assert item is not None
        self._failures += [
            f"{f.law}: {f.message}" for f in report.findings if f.reduced and f.count
        ]
        self._failures += [problem.message for problem in report.problems]
        self._failures += [f"{entry.name} now passes" for entry in report.known if entry.stale]
        if item.config.pluginmanager.has_plugin("terminalreporter"):
            return  # Plain pytest would show each as a test.
        properties: list[tuple[str, object]] = [(KEY, msgspec.json.encode(results))]
        item.ihook.pytest_runtest_logreport(
            report=pytest.TestReport(
                item.nodeid, item.location, {}, "passed", None, "call", user_properties=properties
            )
        )
