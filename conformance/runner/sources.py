"""Where cases come from: Hypothesis for `run`, seeds for `fuzz` and `diff`."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from random import Random

from hypothesis import Phase, find, settings
from hypothesis.errors import NoSuchExample

import strategies
from conformance.errors import InputError
from conformance.evidence.drivers import DRIVERS
from conformance.implementations.client import Client
from conformance.laws import LAWS, Law
from conformance.runner.diff import Diff
from conformance.runner.pipeline import Pipeline
from conformance.triage.checking import laws_of
from refmodel.capabilities import Capabilities
from refmodel.case import Case, Driver
from strategies.choices import Drawn, Profile
from strategies.composer import has_composed_pattern
from strategies.sources import seeded

ENOUGH_DEATHS = 20
"""Each crash or hang costs a restart, so `run` goes on to the next law after this many."""
FOCUSED_SHARE = 0.25
RERUN_SHARE = 0.11
DRAWN_AHEAD = 24
MAX_DRAWS = 50


def for_each_case(
    law: Law,
    capabilities: Capabilities,
    examples: int,
    seed: str | None,
    visit: Callable[[Case], bool],
    key: str = "",
) -> None:
    """Visit the cases that Hypothesis draws for a law, for as long as `visit` returns true.

    With no `seed`, Hypothesis's profile applies. Its database keeps the case that ended the search
    under `key`, and tries that case first the next time.

    Hypothesis does not shrink: a violation must be reduced as a case before it can be told from
    the known ones, and the search must go on afterwards.
    """
    errors: list[Exception] = []
    has_ended = False

    def ends_search(case: Case) -> bool:
        nonlocal has_ended  # Hypothesis tries the last case once more, and wants the same answer.
        try:
            has_ended = has_ended or not visit(case)
        except Exception as error:
            errors.append(error)
            has_ended = True
        return has_ended

    profile = settings() if seed is None else settings.get_profile("default")
    phases = {Phase.reuse, Phase.generate}.intersection(profile.phases)
    with suppress(NoSuchExample):
        find(
            strategies.cases(law.driver, law.profile(capabilities), shrinks=False),
            ends_search,
            settings=settings(profile, max_examples=examples, phases=phases, deadline=None),
            random=None if seed is None else Random(f"{seed}/{law.id}"),
            database_key=key.encode(),
        )
    if errors:
        raise errors[0]


def laws_along(focus: Law, laws: Sequence[Law], case: Case) -> list[Law]:
    """What `run` checks on a case drawn for `focus`: also each law that needs no further run.

    A law on composed patterns gets every one of them. Its own cases are too few for all the steps.
    """
    is_composed = has_composed_pattern(case)
    return [
        law
        for law in laws_of(case.driver, laws)
        if law is focus or not law.rerun or (is_composed and "composed" in law.on)
    ]


def run_law(
    pipeline: Pipeline,
    law: Law,
    examples: int,
    seed: str | None,
    until: Callable[[], bool] = bool,
    key: str = "",
) -> None:
    """Check a law on cases drawn for it, and other laws on the way."""
    enough = pipeline.deaths + ENOUGH_DEATHS

    def visit(case: Case) -> bool:
        if pipeline.tally.gives_up(law.driver):
            return False
        pipeline.process(case, laws_along(law, pipeline.laws, case), focus=law)
        return pipeline.deaths < enough and not until()

    for_each_case(law, pipeline.capabilities, examples, seed, visit, key)


def case_of(seed: str, capabilities: Capabilities) -> Case:
    return drawn_from(seed, capabilities).case


def drawn_from(seed: str, capabilities: Capabilities) -> Drawn:
    """A seed is `DRIVER@TEXT`, or `LAW@TEXT` for a case with the features that the law forces."""
    scope = seed.partition("@")[0]
    if scope in LAWS:
        return seeded(LAWS[scope].driver, seed, LAWS[scope].profile(capabilities))
    if scope in DRIVERS:
        return seeded(DRIVERS[scope].name, seed, Profile(capabilities))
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


def compare(diff: Diff, drivers: Sequence[Driver], batch: str, numbers: range, end: float) -> None:
    """The drivers take turns. Another case stands in for one that is discarded."""
    common = [driver for driver in drivers if driver in diff.capabilities]
    laws = [law for law in LAWS.values() if law.needs <= diff.capabilities]
    for number in numbers:
        common = [driver for driver in common if not diff.tally.gives_up(driver)]
        if not common or time.monotonic() >= end:
            return
        driver, random = common[number % len(common)], Random(f"{batch}/{number}")
        is_focused = random.random() < FOCUSED_SHARE
        scope = random.choice(laws_of(driver, laws)).id if is_focused else driver
        seeds = (f"{scope}@{batch}/{number}/{draw}" for draw in range(MAX_DRAWS))
        for seed in seeds:
            if diff.tally.gives_up(driver) or diff.compare(case_of(seed, diff.capabilities), seed):
                break


def fuzz(pipeline: Pipeline, batch: str, deadline: float) -> None:
    laws = [law for law in pipeline.laws if not pipeline.tally.gives_up(law.driver)]
    plan = fuzz_plan(laws, batch)
    ahead: deque[tuple[str, list[Law], Drawn]] = deque()

    def draw_ahead() -> bool:
        if has_room := len(ahead) < DRAWN_AHEAD:
            seed, due = next(plan)
            ahead.append((seed, due, drawn_from(seed, pipeline.capabilities)))
        return has_room

    if isinstance(pipeline.implementation, Client):
        pipeline.implementation.meanwhile = draw_ahead
    while laws and time.monotonic() < deadline and (ahead or draw_ahead()):
        seed, due, (case, module) = ahead.popleft()
        if pipeline.tally.gives_up(case.driver):
            return
        pipeline.process(case, due, seed, module=module)
