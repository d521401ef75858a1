"""Where cases come from: Hypothesis for `run`, seeds for `fuzz` and `diff`."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import count, pairwise
from random import Random

import hypothesis

import strategies
from conformance.errors import InputError
from conformance.evidence.drivers import DRIVERS
from conformance.implementations.client import Client
from conformance.laws import LAWS, Law
from conformance.runner.pipeline import Pipeline
from conformance.triage.verdicts import laws_of
from refmodel.capabilities import Capabilities
from refmodel.case import Case
from strategies import Profile

ENOUGH_DEATHS = 20
"""Each crash or hang costs a restart, so `run` goes on to the next law after this many."""
FOCUSED_SHARE = 0.25
RERUN_SHARE = 0.1


class _Enough(BaseException):
    """Leaves Hypothesis's loop. It is no `Exception`, which Hypothesis would try to shrink."""


def for_each_case(
    law: Law, capabilities: Capabilities, examples: int, seed: str, visit: Callable[[Case], bool]
) -> None:
    """Visit the cases that Hypothesis draws for a law, for as long as `visit` returns true.

    Hypothesis only generates: a violation must be reduced as a case before it can be told from
    the known ones, and the search must go on afterwards.
    """

    @hypothesis.seed(f"{seed}/{law.id}")
    @hypothesis.settings(
        max_examples=examples,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategies.cases(law.driver, law.profile(capabilities), shrinks=False))
    def search(case: Case) -> None:
        try:
            go_on = visit(case)
        except Exception as error:
            raise _Enough from error
        if not go_on:
            raise _Enough

    try:
        search()
    except _Enough as end:
        if end.__cause__ is not None:
            raise end.__cause__ from None


def run_law(
    pipeline: Pipeline, law: Law, examples: int, seed: str, until: Callable[[], bool] = bool
) -> None:
    """Check a law on cases drawn for it, and on the way every law that needs no further run."""
    laws = [each for each in pipeline.laws if each is law or not each.rerun]
    enough = pipeline.deaths + ENOUGH_DEATHS

    def visit(case: Case) -> bool:
        if pipeline.deaths >= enough or pipeline.is_hopeless(law.driver) or until():
            return False
        pipeline.process(case, laws, focus=law)
        return True

    for_each_case(law, pipeline.capabilities, examples, seed, visit)


def case_of(seed: str, capabilities: Capabilities) -> Case:
    """A seed is `DRIVER@TEXT`, or `LAW@TEXT` for a case with the features that the law forces."""
    scope = seed.partition("@")[0]
    if scope in LAWS:
        return strategies.seeded_case(LAWS[scope].driver, seed, LAWS[scope].profile(capabilities))
    if scope in DRIVERS:
        return strategies.seeded_case(DRIVERS[scope].name, seed, Profile(capabilities))
    raise InputError(f"the seed {seed!r} does not start with a driver or a law, then `@`")


def fuzz_plan(laws: Sequence[Law], batch: str) -> Iterator[tuple[str, list[Law]]]:
    """Endless seeds, each with the laws to check. Laws that run a case again take turns."""
    random = Random(batch)
    by_driver = {driver: laws_of(driver, laws) for driver in DRIVERS}
    drivers = [driver for driver in DRIVERS if by_driver[driver]]
    weights = [DRIVERS[driver].fuzz_weight for driver in drivers]
    for number in count():
        [driver] = random.choices(drivers, weights)
        own = by_driver[driver]
        focus = random.choice(own) if random.random() < FOCUSED_SHARE else None
        due = [law for law in own if not law.rerun or law is focus or random.random() < RERUN_SHARE]
        yield f"{focus.id if focus else driver}@{batch}/{number}", due or own


def fuzz(pipeline: Pipeline, batch: str, deadline: float) -> None:
    laws = [law for law in pipeline.laws if not pipeline.is_hopeless(law.driver)]
    draws = (
        (seed, due, cache(partial(case_of, seed, pipeline.capabilities)))
        for seed, due in (fuzz_plan(laws, batch) if laws else ())
    )
    for (seed, due, draw), (_, _, draw_next) in pairwise(draws):
        if time.monotonic() >= deadline or pipeline.is_hopeless(due[0].driver):
            return
        if isinstance(pipeline.implementation, Client):
            pipeline.implementation.meanwhile = draw_next
        pipeline.process(draw(), due, seed)
