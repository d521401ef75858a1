"""Cases from Hypothesis or from a seed, through the same generators."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache, partial

from hypothesis import strategies as st
from hypothesis.lowlevel import many

from refmodel.case import Case, Driver
from strategies import composer, verify, walk
from strategies.choices import AVERAGE_OPS, AVERAGE_PATTERNS, Choices, Drawn, Profile, Tape
from strategies.conversion import cases as conversion
from strategies.conversion import features
from strategies.greedy import cases as greedy

GENERATORS: dict[Driver, Callable[[Choices, Profile], Drawn]] = {
    "verify": verify.generate,
    "conversion": composer.composing(conversion.generate),
    "greedy": composer.composing(greedy.generate),
    "walk": composer.composing(walk.generate),
}
FEATURES: dict[Driver, Collection[str]] = {
    "verify": verify.FEATURES,
    "conversion": {*features.FEATURES, *composer.FEATURES},
    "greedy": {*greedy.FEATURES, "ops", "terminating", *composer.FEATURES},
    "walk": {*walk.FEATURES, *composer.FEATURES},
}
_OF_ANY_DRIVER = frozenset[str]().union(*FEATURES.values())
ANY = Profile()
MAX_OPS, MAX_PATTERNS = 60, 16
ONE_DECISION = st.binary(min_size=1, max_size=1)
DECISIONS = st.binary(min_size=24, max_size=24)  # Enough for most ops and patterns.


def generate(driver: Driver, choices: Choices, profile: Profile) -> Drawn:
    """A profile may name the features of other drivers too, as one law may be for several."""
    if unknown := (profile.on | profile.off) - _OF_ANY_DRIVER:
        known = ", ".join(sorted(FEATURES[driver]))
        raise ValueError(f"unknown feature {min(unknown)!r}. Those of {driver} are: {known}")
    return GENERATORS[driver](choices, profile)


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
    return generate(driver, few, profile).case


def seeded(driver: Driver, seed: str, profile: Profile) -> Drawn:
    return generate(driver, Choices.from_seed(seed), profile)


@st.composite
def cases(draw: st.DrawFn, driver: Driver, profile: Profile = ANY, shrinks: bool = True) -> Case:
    """Cases for one driver, which shrink towards few ops, few patterns and no features.

    Hypothesis draws every decision. It sees each op, pattern and feature as a part of the example,
    which it can delete or simplify by itself. But it also makes most examples by copying one part
    of the last over another. Without `shrinks` it sees no parts, so each example is a new one.
    """
    if not shrinks:
        tape = Tape.of(b"", partial(draw(st.randoms()).randbytes, 64))
        return generate(driver, Choices.from_stream(tape), profile).case

    def part(first: st.SearchStrategy[bytes]) -> Tape:
        return Tape.of(draw(first), partial(draw, DECISIONS))

    def parts(average: int, most: int) -> list[Tape]:
        with many(min_size=1, average_size=average, max_size=most) as elements:
            return [part(DECISIONS) for _ in elements]

    ops, patterns = parts(AVERAGE_OPS, MAX_OPS), parts(AVERAGE_PATTERNS, MAX_PATTERNS)
    named = cache(lambda name: part(ONE_DECISION))
    return generate(driver, Choices(lambda name: named(name)[name], ops, patterns), profile).case
