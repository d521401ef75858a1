"""The tests of `run`, `fuzz` and `diff`. The plan decides which of them have any parameters."""

from __future__ import annotations

import math
import sys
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
from refmodel.case import Case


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
        worker.pipeline.try_known_failures(known_law)


def test_law(worker: Worker, request: pytest.FixtureRequest, law: str) -> None:
    with worker.testing(request.node):
        if LAWS[law] in worker.pipeline.laws:
            sources.run_law(worker.pipeline, LAWS[law], worker.plan.examples, worker.plan.seed)


def test_fuzz(worker: Worker, request: pytest.FixtureRequest, fuzz_batch: int) -> None:
    with worker.testing(request.node):
        pipeline, plan = worker.pipeline, worker.plan
        end = min(worker.deadline, time.monotonic() + plan.batch_seconds)
        sources.fuzz(pipeline, f"{plan.seed}/{plan.shard}of{plan.shards}/{fuzz_batch}", end)


def test_diff(worker: Worker, request: pytest.FixtureRequest, diff_batch: int) -> None:
    with worker.testing(request.node):
        diff, plan = worker.diff, worker.plan
        if diff_batch == 0:
            diff.compare_fixed_bugs(plan.drivers)
        size = DIFF_BATCH if plan.cases else sys.maxsize // plan.batches
        numbers = range(plan.cases or sys.maxsize)[diff_batch * size :][:size]
        end = worker.deadline if plan.seconds else math.inf
        if not plan.cases:
            end = min(end, time.monotonic() + plan.batch_seconds)
        sources.compare(diff, plan.drivers, plan.seed, numbers, end)
