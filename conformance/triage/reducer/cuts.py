"""What a pass of the reducer is."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from refmodel.case import Case


@dataclass(frozen=True)
class Cuts:
    """The numbered cuts of one kind that a case allows."""

    count: int
    make: Callable[[slice], Case]  # The case after those cuts.
    combine: bool  # Whether several can be made at once.


Pass = Callable[[Case], Cuts]


def one_at_a_time(variants: Callable[[Case], Iterable[Case]]) -> Pass:
    """A pass from a function that lists smaller cases. The last is tried first."""

    def cuts(case: Case) -> Cuts:
        listed = list(variants(case))
        return Cuts(len(listed), lambda chosen: listed[chosen.start], combine=False)

    return cuts
