"""Cases from Hypothesis or from a seed, through the same generators."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from hypothesis import strategies as st
from hypothesis.lowlevel import many

from refmodel.case import Case, Driver
from strategies import verify, walk
from strategies.choices import AVERAGE_OPS, AVERAGE_PATTERNS, Choices, Drawn, Profile, Stream
from strategies.conversion import cases as conversion
from strategies.greedy import cases as greedy

GENERATORS: dict[Driver, Callable[[Choices, Profile], Drawn]] = {
    "verify": verify.generate,
    "conversion": conversion.generate,
    "greedy": greedy.generate,
    "walk": walk.generate,
}
ANY = Profile()
MAX_OPS, MAX_PATTERNS = 60, 16
SEEDS = st.binary(min_size=4, max_size=4)


def seeded_case(
    driver: Driver,
    seed: int | str,
    profile: Profile = ANY,
    *,
    ops: int = MAX_OPS,
    patterns: int = MAX_PATTERNS,
) -> Case:
    """The same seed always gives the same case, within one release.

    `ops` and `patterns` limit how many of each are drawn. The case also has those that the drawn
    ones call for, such as terminators, or the patterns that lower each kind of op.
    """
    drawn = Choices.from_seed(seed)
    few = replace(drawn, ops=drawn.ops[:ops], patterns=drawn.patterns[:patterns])
    return GENERATORS[driver](few, profile).case


def seeded(driver: Driver, seed: str, profile: Profile) -> Drawn:
    return GENERATORS[driver](Choices.from_seed(seed), profile)


@st.composite
def cases(draw: st.DrawFn, driver: Driver, profile: Profile = ANY, shrinks: bool = True) -> Case:
    """Cases for one driver, which shrink towards few ops, few patterns and no features.

    Hypothesis makes most examples by changing a small part of the last one, so they tend to share
    their features. Without `shrinks`, each example has features of its own, and finds more.
    """

    def seeds(average: int, most: int) -> list[bytes]:
        with many(min_size=1, average_size=average, max_size=most) as elements:
            return [draw(SEEDS) for _ in elements]

    def stream(seed: bytes) -> Stream:
        return Stream(seed.hex() if any(seed) else "")

    ops, patterns = seeds(AVERAGE_OPS, MAX_OPS), seeds(AVERAGE_PATTERNS, MAX_PATTERNS)
    whole = b"".join([*ops, *patterns])
    seed_of = cache(lambda name: draw(SEEDS) if shrinks else whole)
    drawn = Choices(
        lambda name: stream(seed_of(name))[name], [*map(stream, ops)], [*map(stream, patterns)]
    )
    return GENERATORS[driver](drawn, profile).case
