"""The tests of `run`, `fuzz` and `diff`. The plan decides which of them have any parameters."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import ExitStack

import pytest

from conformance.implementations.model import collect_garbage_rarely
from conformance.laws import LAWS
from conformance.runner import sources
from conformance.runner.session.plan import DIFF_BATCH, plan_of
from conformance.runner.session.worker import Worker
from conformance.triage.checking import laws_of
from conformance.triage.stale import stale_entries
from refmodel.case import Case

MAX_DRAWS = 50


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    plan = plan_of(metafunc.config)
    # The costly laws go first, so that the workers finish together.
    laws = sorted(plan.laws, key=lambda id: (not LAWS[id].rerun, LAWS[id].driver))
    parameters = {
        "stored": plan.stored,
        "known_law": sorted({entry.law for known in plan.known for entry in known.entries}),
        "law": laws if plan.command == "run" else (),
        "fuzz_batch": range(plan.batches if plan.command == "fuzz" else 0),
        "diff_batch": range(plan.batches if plan.command == "diff" else 0),
    }
    for name, values in parameters.items():
        if name in metafunc.fixturenames:
            metafunc.parametrize(name, list(values))


@pytest.fixture(scope="session")
def worker(pytestconfig: pytest.Config) -> Iterator[Worker]:
    collect_garbage_rarely()
    with ExitStack() as stack:
        yield Worker(plan_of(pytestconfig), stack)


def test_stored_finding(worker: Worker, request: pytest.FixtureRequest, stored: Case) -> None:
    with worker.testing(request.node):
        if laws := laws_of(stored.driver, worker.pipeline.laws):
            worker.pipeline.process(stored, laws)


def test_known_failures(worker: Worker, request: pytest.FixtureRequest, known_law: str) -> None:
    with worker.testing(request.node):
        pipeline, results = worker.pipeline, worker.tally.results
        laws = [law for law in pipeline.laws if law.id == known_law]
        for entry in stale_entries(worker.plan.known, pipeline.implementation, laws):
            results.known(entry.name, pipeline.label, entry.reason, entry.cause).stale = True


def test_law(worker: Worker, request: pytest.FixtureRequest, law: str) -> None:
    with worker.testing(request.node):
        if LAWS[law] in worker.pipeline.laws:
            sources.run_law(worker.pipeline, LAWS[law], worker.plan.examples, worker.plan.seed)


def test_fuzz(worker: Worker, request: pytest.FixtureRequest, fuzz_batch: int) -> None:
    with worker.testing(request.node):
        pipeline, plan = worker.pipeline, worker.plan
        end = min(worker.deadline, time.monotonic() + plan.batch_seconds)
        sources.fuzz(pipeline, f"{plan.seed}/{plan.shard}/{fuzz_batch}", end)


def test_diff(worker: Worker, request: pytest.FixtureRequest, diff_batch: int) -> None:
    with worker.testing(request.node):
        diff, plan = worker.diff, worker.plan
        drivers = [driver for driver in plan.drivers if driver in diff.capabilities]
        numbers = range(plan.cases)[diff_batch * DIFF_BATCH :][:DIFF_BATCH]
        for number in numbers if drivers else ():
            for draw in range(MAX_DRAWS):  # Another case stands in for a discarded one.
                seed = f"{drivers[number % len(drivers)]}@{plan.seed}/{number}/{draw}"
                if diff.is_hopeless:
                    return
                if diff.compare(sources.case_of(seed, diff.capabilities), seed):
                    break
