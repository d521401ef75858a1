"""What a session is to do. It holds all that a worker needs, as workers share no disk with us."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal

import msgspec
import pytest

from conformance.errors import InputError
from conformance.implementations import DEFAULT_MEMORY_LIMIT, DEFAULT_TIMEOUT
from conformance.laws import LAWS, Law
from conformance.reports.gate import DEFAULT_EXAMPLES
from conformance.reports.schema import Run, Subject
from conformance.runner.session.internals import keyword_matcher
from conformance.storage.cases import digest
from conformance.triage.known import KnownFailures
from refmodel.case import DRIVERS, Case, Driver

DIFF_BATCH = 250
MIN_BATCH_SECONDS = 2.0
MAX_BATCHES_PER_WORKER = 200

KEY = "mlir-conformance"
"""Names the plan among a worker's inputs, and results among the properties of a test report."""


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    command: Literal["run", "fuzz", "diff"] = "run"
    specs: tuple[str, ...] = ("refmodel",)
    python: str | None = None
    timeout: float = DEFAULT_TIMEOUT
    memory_limit: int = DEFAULT_MEMORY_LIMIT
    folder: str = "."
    seed: str = "0"
    laws: tuple[str, ...] = tuple(id for id, law in LAWS.items() if law.kind == "contract")
    known: tuple[KnownFailures, ...] = ()
    baseline: str | None = None
    workers: int = 0
    examples: int = DEFAULT_EXAMPLES
    seconds: float = 0
    shard: int = 1
    shards: int = 1
    seconds_gone: float = 0  # When the worker was started, if it replaces one that died.
    stored: tuple[Case, ...] = ()
    drivers: tuple[Driver, ...] = DRIVERS
    cases: int = 0  # For `diff`. With 0, it goes on for its seconds.
    accepted_losses: tuple[str, ...] = ()
    stops_at_first: bool = False

    @property
    def batch_seconds(self) -> float:
        return max(MIN_BATCH_SECONDS, self.seconds / MAX_BATCHES_PER_WORKER)

    @property
    def batches(self) -> int:
        if self.cases:
            return math.ceil(self.cases / DIFF_BATCH)
        # A worker holds two items at a time. Batches that start after the deadline end at once.
        return (math.ceil(self.seconds / self.batch_seconds) + 2) * max(1, self.workers)

    def as_run(self, subjects: Sequence[Subject]) -> Run:
        examples = self.examples if self.command == "run" else 0
        builds = [each.description for each in subjects]
        work = self.command, builds, self.laws, self.drivers, examples, self.cases
        return Run(
            id=digest([work, self.seed, self.shard, self.shards]),
            subject=", ".join(f"{each.name} {each.version}".strip() for each in subjects[:1]),
            seed=self.seed,
            shard=self.shard,
            shards=self.shards,
            examples=examples,
        )


PLAN = pytest.StashKey[Plan]()


def plan_of(config: pytest.Config) -> Plan:
    """Under plain pytest, the plan is the default run on the model."""
    if PLAN not in config.stash:
        sent = getattr(config, "workerinput", {}).get(KEY, b"{}")
        config.stash[PLAN] = msgspec.json.decode(sent, type=Plan)
    return config.stash[PLAN]


def select(keyword: str, exact: bool) -> list[Law]:
    """The laws whose ids match a pytest `-k` expression."""
    try:
        matches = keyword_matcher(keyword.strip() or "not -none-")
    except (SyntaxError, RecursionError) as error:
        raise InputError(f"cannot read -k {keyword!r}: {error}") from None
    matching = [law for law in LAWS.values() if matches(law.id)]
    laws = [law for law in matching if exact or law.kind == "contract"]
    if not laws:
        advice = "add --exact for the exact laws" if matching else "`laws` lists them"
        raise InputError(f"-k {keyword!r} selects no law; {advice}")
    return laws
