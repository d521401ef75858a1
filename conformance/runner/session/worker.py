"""The state that one pytest process keeps between tests, and its line to the controller."""

from __future__ import annotations

import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

import msgspec
import pytest

from conformance.errors import ConformanceError
from conformance.implementations import Implementation, start
from conformance.laws import LAWS
from conformance.reports.results import Results
from conformance.reports.schema import Problem, Subject
from conformance.runner.diff import Diff
from conformance.runner.pipeline import Pipeline
from conformance.runner.session.plan import KEY, Plan
from conformance.runner.tally import Tally
from conformance.triage.known import is_shipped
from refmodel.capabilities import ALL


class Worker:
    def __init__(self, plan: Plan, stack: ExitStack) -> None:
        self.plan = plan
        self.tally = Tally(self._send)
        self._stack = stack
        self._item: pytest.Item | None = None
        self._failures: list[str] = []

    @cached_property
    def pipeline(self) -> Pipeline:
        laws = [LAWS[id] for id in self.plan.laws]
        implementation = self._start(self.plan.specs[0])
        baseline = self._start(self.plan.baseline) if self.plan.baseline else None
        pipeline = Pipeline(implementation, laws, self.tally, self.plan.known, baseline)
        self._note_losses(baseline or implementation, implementation)
        self.tally.results.report.notes += (
            f"The known failures made for {known.label} apply to "
            f"{self.tally.label(implementation)} too, though some may no longer fail."
            for known in self.plan.known
            if not (is_shipped(known) or known.is_for(implementation))
        )
        return pipeline

    @cached_property
    def diff(self) -> Diff:
        old, new = map(self._start, self.plan.specs)
        self._note_losses(old, new)
        return Diff((old, new), self.tally)

    def _note_losses(self, old: Implementation, new: Implementation) -> None:
        self.tally.results.report.lost = [
            name
            for name in sorted((ALL & old.capabilities) - new.capabilities)
            if not any(fnmatchcase(name, accepted) for accepted in self.plan.accepted_losses)
        ]

    @cached_property
    def deadline(self) -> float:
        """The clock starts at the first use, so that building an adapter is not on it."""
        return time.monotonic() + self.plan.seconds - self.plan.seconds_gone

    def _start(self, spec: str) -> Implementation:
        plan = self.plan
        folder = Path(plan.folder) if Path(plan.folder).is_dir() else None  # It may be remote.
        starting = start(spec, plan.timeout, plan.python, folder, plan.memory_limit)
        implementation = self._stack.enter_context(starting)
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
            self.tally.flush()
        if self._failures:
            pytest.fail("\n".join(self._failures), pytrace=False)

    def _send(self, results: Results) -> None:
        """Results travel as extra test reports, which xdist carries from any kind of worker."""
        item, report = self._item, results.report
        assert item is not None
        self._failures += [
            f"{f.law}: {f.message}" for f in report.findings if f.reduced and f.count
        ]
        self._failures += [each.message for each in report.problems]
        self._failures += [each.message for each in report.unsettled]
        self._failures += [f"{entry.name} now passes" for entry in report.known if entry.stale]
        if item.config.pluginmanager.has_plugin("terminalreporter"):
            return  # Plain pytest would show each as a test.
        properties: list[tuple[str, object]] = [(KEY, msgspec.json.encode(results))]
        item.ihook.pytest_runtest_logreport(
            report=pytest.TestReport(
                item.nodeid, item.location, {}, "passed", None, "call", user_properties=properties
            )
        )
