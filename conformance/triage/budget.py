"""How much of a run may go into reducing."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

ALWAYS_REDUCED = 3
REDUCTION_SHARE = 1 / 6
REDUCTION_ALLOWANCE = 3.0


class Budget:
    """Keeps frequent bugs from spending the time in which rare ones would be found.

    The first few of each kind are always reduced. The rest share a part of the elapsed time, and
    a kind that has had the most of it must leave some for the others.
    """

    def __init__(self, always: int = ALWAYS_REDUCED) -> None:
        self._always = always
        self._started = time.monotonic()
        self._reductions: Counter[str] = Counter()
        self._spent: dict[str, float] = {}

    def allows(self, kind: str) -> bool:
        if self._reductions[kind] < self._always:
            return True
        allowance = REDUCTION_ALLOWANCE + REDUCTION_SHARE * (time.monotonic() - self._started)
        return sum(self._spent.values()) + self._spent[kind] / 4 < allowance

    @contextmanager
    def spending(self, kind: str) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            self._reductions[kind] += 1
            self._spent[kind] = self._spent.get(kind, 0) + time.monotonic() - started
