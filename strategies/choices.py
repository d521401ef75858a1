"""The raw choices that a case is decoded from, whether Hypothesis or a seed made them.

Decoders are total: any rows give a case, zeros give the simplest, and deleting a row changes
little else. That is what lets Hypothesis shrink them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

from refmodel.capabilities import ALL, Capabilities

T = TypeVar("T")

HEADER_BYTES = 256
OP_BYTES = 24
PATTERN_BYTES = 32
AVERAGE_OPS, MAX_OPS = 18, 60
AVERAGE_PATTERNS, MAX_PATTERNS = 6, 16


class Row:
    """Bytes read one decision at a time. Past the end, every decision is the simplest."""

    __slots__ = ("_bytes",)

    def __init__(self, data: bytes) -> None:
        self._bytes = iter(data)

    def below(self, bound: int) -> int:
        return next(self._bytes, 0) % bound

    def chance(self, percent: int) -> bool:
        return next(self._bytes, 0) * 100 >= (100 - percent) * 256

    def pick(self, options: Sequence[T]) -> T:
        return options[next(self._bytes, 0) % len(options)]


@dataclass(frozen=True)
class Choices:
    """A header for what holds for the whole case, a row for each op, a row for each pattern."""

    header: bytes
    ops: Sequence[bytes]
    patterns: Sequence[bytes]

    @staticmethod
    def from_seed(seed: int | str) -> Choices:
        random = Random(seed)
        ops = random.randint(2, 2 * AVERAGE_OPS - 2)
        patterns = random.randint(1, 2 * AVERAGE_PATTERNS - 1)
        return Choices(
            random.randbytes(HEADER_BYTES),
            [random.randbytes(OP_BYTES) for _ in range(ops)],
            [random.randbytes(PATTERN_BYTES) for _ in range(patterns)],
        )


@dataclass(frozen=True)
class Profile:
    """Which cases to draw: only those within `capabilities`, with some features forced.

    Features in neither `on` nor `off` are switched per case. Each decoder lists its own.
    """

    capabilities: Capabilities = ALL
    on: frozenset[str] = frozenset()
    off: frozenset[str] = frozenset()

    def switch(self, row: Row, feature: str, percent: int, *needs: str) -> bool:
        """Decide a feature. It reads one byte even when forced, so later decisions stay put."""
        drawn = row.chance(percent)
        if feature in self.off or not self.capabilities.issuperset(needs):
            return False
        return drawn or feature in self.on
