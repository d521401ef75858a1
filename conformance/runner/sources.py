"""Where cases come from: Hypothesis for `run`, seeds for `fuzz` and `diff`."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random

import hypothesis

import strategies
from conformance.errors import InputError
from conformance.laws import LAWS, Law
from conformance.runner.examiner import Examiner
from refmodel.capabilities import Capabilities
from refmodel.case import DRIVERS, Case, Driver
from strategies import Profile

ENOUGH_VIOLATIONS = 20
DRIVER_WEIGHTS: dict[Driver, int] = {"conversion": 12, "greedy": 7, "verify": 1}
FOCUSED_SHARE = 0.25
RERUN_SHARE = 0.1


class _Enough(BaseException):
    """Leaves Hypothesis's loop. It is no `Exception`, which Hypothesis would try to shrink."""


def run_law(
    examiner: Examiner, law: Law, examples: int, seed: str, enough: int = ENOUGH_VIOLATIONS
) -> None:
    """Check a law on cases drawn for it, and on the way every law that needs no further run.

    Hypothesis only generates: a violation must be reduced as a case before it can be told from
    the known ones, and the search must go on afterwards.
    """
    laws = [each for each in examiner.laws if each is law or not each.rerun]
    before = examiner.violations[law.id]

    @hypothesis.seed(f"{seed}/{law.id}")
    @hypothesis.settings(
        max_examples=examples,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(
        strategies.cases(law.driver, law.profile(examiner.capabilities), shrinks=False)
    )
    def examine(case: Case) -> None:
        if examiner.violations[law.id] - before >= enough or examiner.is_hopeless(law.driver):
            raise _Enough
        try:
            examiner.examine(case, laws, focus=law)
        except Exception as error:
            raise _Enough from error

    try:
        examine()
    except _Enough as end:
        if end.__cause__ is not None:
            raise end.__cause__ from None


def case_of(seed: str, capabilities: Capabilities) -> Case:
    """A seed is `DRIVER@TEXT`, or `LAW@TEXT` for a case with the features that the law forces."""
    scope = seed.partition("@")[0]
    if scope in LAWS:
        return strategies.seeded_case(LAWS[scope].driver, seed, LAWS[scope].profile(capabilities))
    for driver in DRIVERS:
        if scope == driver:
            return strategies.seeded_case(driver, seed, Profile(capabilities))
    raise InputError(f"the seed {seed!r} does not start with a driver or a law, then `@`")


def fuzz_plan(laws: Sequence[Law], batch: str) -> Iterator[tuple[str, list[Law]]]:
    """Endless seeds, each with the laws to check. Laws that run a case again take turns."""
    random = Random(batch)
    by_driver = {driver: [law for law in laws if law.driver == driver] for driver in DRIVERS}
    drivers = [driver for driver in DRIVERS if by_driver[driver]]
    weights = [DRIVER_WEIGHTS[driver] for driver in drivers]
    for number in count():
        [driver] = random.choices(drivers, weights)
        own = by_driver[driver]
        focus = random.choice(own) if random.random() < FOCUSED_SHARE else None
        due = [law for law in own if not law.rerun or law is focus or random.random() < RERUN_SHARE]
        yield f"{focus.id if focus else driver}@{batch}/{number}", due or own


def fuzz(examiner: Examiner, batch: str, deadline: float) -> None:
    laws = [law for law in examiner.laws if not examiner.is_hopeless(law.driver)]
    for seed, due in fuzz_plan(laws, batch) if laws else ():
        if time.monotonic() >= deadline or examiner.is_hopeless(due[0].driver):
            return
        examiner.examine(case_of(seed, examiner.capabilities), due, seed)
