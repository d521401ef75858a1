"""Cases from Hypothesis or from a seed, through the same decoders."""

from __future__ import annotations

from dataclasses import replace
from hashlib import shake_128
from importlib import import_module

from hypothesis import strategies as st
from hypothesis.lowlevel import many

from refmodel.case import Case, Driver
from strategies import choices
from strategies.choices import Choices, Profile

ANY = Profile()


def decode(driver: Driver, drawn: Choices, profile: Profile = ANY) -> Case:
    case: Case = import_module(f"strategies.{driver}").decode(drawn, profile)
    return case


def seeded_case(driver: Driver, seed: int | str, profile: Profile = ANY) -> Case:
    """The same seed always gives the same case, within one release."""
    return decode(driver, Choices.from_seed(seed), profile)


@st.composite
def cases(draw: st.DrawFn, driver: Driver, profile: Profile = ANY, shrinks: bool = True) -> Case:
    """Cases for one driver, which shrink towards few ops, few patterns and no features.

    Hypothesis makes most examples by copying one row of the last, so four in five repeat a header.
    Without `shrinks` each has a header of its own, and finds more.
    """

    def row(width: int) -> bytes:
        return draw(st.binary(min_size=width, max_size=width))

    def rows(width: int, average: int, most: int) -> list[bytes]:
        with many(min_size=1, average_size=average, max_size=most) as elements:
            return [row(width) for _ in elements]

    drawn = Choices(
        row(choices.HEADER_BYTES),
        rows(choices.OP_BYTES, choices.AVERAGE_OPS, choices.MAX_OPS),
        rows(choices.PATTERN_BYTES, choices.AVERAGE_PATTERNS, choices.MAX_PATTERNS),
    )
    if not shrinks:
        digest = shake_128(b"".join([drawn.header, *drawn.ops, *drawn.patterns]))
        drawn = replace(drawn, header=digest.digest(choices.HEADER_BYTES))
    return decode(driver, drawn, profile)
