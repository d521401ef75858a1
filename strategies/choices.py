"""The random choices that a case is made from, whether Hypothesis or a seed supplies them.

Each decision reads a byte from a stream that is named for it, and a zero gives the first option.
From a seed, a stream's bytes depend only on the seed and that name. So adding a feature, or forcing
one, leaves all other decisions as they were. Any bytes give a case, and deleting one op's bytes
changes little else. That is what lets Hypothesis shrink a case.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2s
from itertools import chain, count, repeat
from typing import NamedTuple, TypeVar

from refmodel.capabilities import ALL, Capabilities, granted
from refmodel.case import Case
from refmodel.ir.core import Operation

T = TypeVar("T")

AVERAGE_OPS, AVERAGE_PATTERNS = 11, 5
_SPENT: Iterator[int] = iter(())


class Stream:
    """An endless supply of decisions. With an empty key, each is the simplest one.

    `stream["name"]` is a separate stream, which starts afresh each time it is asked for.
    """

    __slots__ = ("_bytes", "_key", "_refills")

    def __init__(self, key: str) -> None:
        self._key, self._refills = key, 0
        self._bytes: Iterator[int] = _SPENT if key else repeat(0)

    def __getitem__(self, name: object) -> Stream:
        return Stream(self._key and f"{self._key}/{name}")

    def below(self, bound: int) -> int:
        for byte in self._bytes:
            return byte % bound
        self._refills += 1
        self._bytes = iter(blake2s(f"{self._key}#{self._refills}".encode()).digest())
        return next(self._bytes) % bound

    def chance(self, percent: int) -> bool:
        return self.below(256) * 100 >= (100 - percent) * 256

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]


class Tape(Stream):
    """A stream whose bytes, and those of the streams within it, are taken in turn from a supply."""

    def __init__(self, key: str, byte_at: Callable[[str, int], int]) -> None:
        self._key, self._byte_at = key, byte_at
        self._bytes = (byte_at(key, position) for position in count())

    def __getitem__(self, name: object) -> Stream:
        return Tape(f"{self._key}/{name}", self._byte_at)

    @staticmethod
    def of(first: bytes, more: Callable[[], bytes]) -> Tape:
        """A stream that is asked for again repeats its decisions, and takes no more bytes."""
        supply = chain(first, chain.from_iterable(iter(more, None)))
        return Tape("", cache(lambda key, position: next(supply)))


@dataclass(frozen=True)
class Choices:
    """Streams by name for what concerns the whole case, and a stream for each op and pattern."""

    named: Callable[[str], Stream]
    ops: Sequence[Stream]
    patterns: Sequence[Stream]

    @staticmethod
    def from_seed(seed: int | str) -> Choices:
        return Choices.from_stream(Stream(f"seed {seed!r}"))

    @staticmethod
    def from_stream(root: Stream) -> Choices:
        ops = _mostly_few(root["op count"], 2, AVERAGE_OPS)
        patterns = _mostly_few(root["pattern count"], 1, AVERAGE_PATTERNS)
        return Choices(
            root.__getitem__,
            [root[f"op {number}"] for number in range(ops)],
            [root[f"pattern {number}"] for number in range(patterns)],
        )


def _mostly_few(stream: Stream, least: int, average: int) -> int:
    """Most bugs show in a small case, which is also cheap. A few need a large one."""
    return least + min(stream.below(3 * (average - least) + 2) for _ in range(2))


class Drawn(NamedTuple):
    """A case, with the IR that it was printed from, which nobody then has to parse."""

    case: Case
    module: Operation


@dataclass(frozen=True)
class Profile:
    """Which cases to draw: only those within `capabilities`, with some features forced.

    A feature in neither `on` nor `off` is decided for each case. Each generator lists its features.
    `capabilities` are as an adapter declares them, so they may include opt-outs.
    """

    capabilities: Capabilities = ALL
    on: frozenset[str] = frozenset()
    off: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        object.__setattr__(self, "capabilities", granted(self.capabilities))

    def switch(self, choices: Choices, feature: str, percent: int, *needs: str) -> bool:
        """Whether a case has a feature. It never has one that needs a missing capability."""
        if feature in self.off or not self.capabilities.issuperset(needs):
            return False
        return feature in self.on or choices.named(f"has {feature}").chance(percent)

    def features(self, choices: Choices, table: FeatureTable) -> set[str]:
        return {name for name, row in table.items() if self.switch(choices, name, *row)}


FeatureTable = dict[str, tuple[int, *tuple[str, ...]]]
"""For each feature, how many cases in a hundred have it, and the capabilities that it needs."""
