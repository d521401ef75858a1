"""Runs pytest on the suite, away from the user's folder, and gathers what the workers send."""

from __future__ import annotations

import contextlib
import math
import os
import signal
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import msgspec
import pytest
from msgspec.structs import replace

from conformance.errors import InputError
from conformance.reports.results import SUPERSEDED, Results, Watcher
from conformance.reports.schema import Problem, Report
from conformance.runner.session.internals import undelivered_reports
from conformance.runner.session.plan import KEY, PLAN, Plan
from conformance.storage import files

SAVE_SECONDS = 10
SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Controller:
    """A pytest plugin."""

    def __init__(self, plan: Plan, out: Path, watcher: Watcher) -> None:
        self.results = Results()
        self._plan = plan
        self._out = out
        self._watcher = watcher
        self._started = time.monotonic()
        self._saved = -math.inf
        self._first_result: float | None = None
        self._tests = self._finished = 0
        self._local_workers: dict[str, int] = {}
        self._config: pytest.Config | None = None
        self._busy = False
        self._written: set[str] = set()
        report = self.results.report
        report.seeds = [plan.seed]
        if plan.command == "diff":
            report.identical = report.explained = report.unexplained = 0

    def pytest_configure(self, config: pytest.Config) -> None:
        self._config = config
        config.stash[PLAN] = self._plan

    def pytest_configure_node(self, node: Any) -> None:
        plan = replace(self._plan, seconds_gone=self._working_seconds)
        node.workerinput[KEY] = msgspec.json.encode(plan)
        if node.gateway.spec.popen:
            asked = node.gateway.remote_exec("import os; channel.send(os.getpid())")
            self._local_workers[node.gateway.id] = asked.receive()

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._tests = len(session.items)

    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._tests = len(ids)

    def pytest_runtest_logfinish(self) -> None:
        self._finished += 1

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for name, value in report.user_properties:
            if name == KEY and isinstance(value, bytes):
                self._receive(msgspec.json.decode(value, type=Results))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.results.add_problem(Problem(f"a worker cannot load the suite:\n{report.longrepr}"))

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> bool:
        status = getattr(excinfo.value, "status", 3)
        self.results.add_problem(Problem(f"the run stopped: {excinfo.exconly()}", status=status))
        return True

    def pytest_testnodedown(self, node: Any, error: object) -> None:
        self._local_workers.pop(node.gateway.id, None)
        if error is None or self.results.report.interrupted:
            return
        said = f"The worker {node.gateway.id} died ({error}), and some cases with it. Run it again"
        self.results.add_problem(Problem(said))

    @pytest.hookimpl(tryfirst=True)
    def pytest_keyboard_interrupt(self) -> None:
        if self.results.report.interrupted:
            for pid in self._local_workers.values():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGINT)

    def interrupt(self, *_: object) -> None:
        """A signal handler. A merge that is under way is finished first."""
        first = not self.results.report.interrupted
        self.results.report.interrupted = True
        if first and not self._busy:
            raise KeyboardInterrupt

    @property
    def _working_seconds(self) -> float:
        return time.monotonic() - self._first_result if self._first_result else 0

    def _receive(self, news: Results) -> None:
        was_busy, self._busy = self._busy, True
        interrupted = self.results.report.interrupted
        self._first_result = self._first_result or time.monotonic()
        self.results.merge(news)
        if self._plan.stops_at_first and any(each.reduced for each in news.report.findings):
            self.results.report.interrupted = True
        self.results.report.seconds = round(time.monotonic() - self._started, 2)
        if news.has_news or time.monotonic() - self._saved > SAVE_SECONDS:
            self.save(complete=False)
        if self._plan.seconds:
            self._watcher(self.results, min(1, self._working_seconds / self._plan.seconds))
        else:
            self._watcher(self.results, self._finished / max(1, self._tests))
        self._busy = was_busy
        if self.results.report.interrupted and not interrupted and not was_busy:
            raise KeyboardInterrupt

    def save(self, complete: bool) -> None:
        """Until the end the report says that it was interrupted, as it will be if we are killed."""
        results = self.results
        if not results.has_begun:
            return  # A run that could not start keeps the last report.
        results.report.runs = [self._plan.as_run(results.report.implementations)]
        self._saved = time.monotonic()
        try:
            self._write(
                replace(results.report, interrupted=results.report.interrupted or not complete)
            )
        except InputError as error:
            if complete:
                results.add_problem(Problem(str(error), status=error.status))

    def _write(self, report: Report) -> None:
        cases = self.results.cases
        self._written |= {path for path in cases if not os.path.exists(self._out / path)}
        Results(report, cases).save(self._out)
        # Cases of earlier runs stay. Ours go when a smaller one has taken their place.
        for path in [SUPERSEDED, *self._written - cases.keys()]:
            files.remove(self._out / path)
        self._written &= cases.keys()

    def finish(self) -> None:
        """However a worker was stopped, the run is whole only if each of its tests has ended."""
        self._busy = True
        for undelivered in undelivered_reports(self._config) if self._config else ():
            self.pytest_runtest_logreport(undelivered)
        report = self.results.report
        report.seconds = round(time.monotonic() - self._started, 2)
        report.interrupted |= self._finished < self._tests and not report.problems
        self.save(complete=True)


def execute(plan: Plan, out: Path, watcher: Watcher, remotes: Sequence[str] = ()) -> Results:
    """Run a plan on its workers, of which `remotes` are xdist's `--tx`, and save the report."""
    controller = Controller(plan, out.absolute(), watcher)
    arguments = ["--pyargs", "conformance.runner.session.items", "--config-file=" + os.devnull]
    arguments += ["--noconftest", "--disable-plugin-autoload", "-pxdist.plugin", "--assert=plain"]
    arguments += [f"-pno:{name}" for name in ("terminal", "cacheprovider", "faulthandler")]
    arguments += ["--capture=no", "--import-mode=importlib"]
    if plan.workers:
        specs = [*remotes, *["popen"] * (plan.workers - len(remotes))]
        arguments += ["--dist=load", "--maxschedchunk=1", *(f"--tx={spec}" for spec in specs)]
    with _handling_signals(controller.interrupt):
        with _isolated(), contextlib.suppress(KeyboardInterrupt):
            pytest.main(arguments, [controller])
        controller.finish()
    return controller.results


@contextlib.contextmanager
def _isolated() -> Iterator[None]:
    """Workers import from their working folder, and pytest reads options from the environment."""
    with (
        tempfile.TemporaryDirectory(prefix="mlir-conformance-") as folder,
        contextlib.chdir(folder),
        mock.patch.dict(os.environ, PYTEST_ADDOPTS="", PYTEST_PLUGINS=""),
    ):
        yield


@contextlib.contextmanager
def _handling_signals(handler: Callable[..., None]) -> Iterator[None]:
    heeded = [number for number in SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, old in previous.items():
            signal.signal(number, old)
