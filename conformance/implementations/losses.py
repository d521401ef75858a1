"""Counts the cases that a used process lost, to a crash or a hang, though a fresh one ran them.

A rare loss is no reason to stop: a bug that depends on addresses shows only in some runs, and an
earlier case may have corrupted memory. But if losses are frequent or regular, the adapter carries
state from case to case, and none of its results can be trusted.
"""

from __future__ import annotations

from typing import NamedTuple


class Limit(NamedTuple):
    verb: str
    total: int  # So many losses are too many, if they are also one case in a hundred.
    in_a_row: int  # So many successive losses at the same position in their process are too many.


# Each hang costs the whole timeout, and honest adapters hang by chance far less than they crash.
LIMITS = {
    "crash": Limit("dying", 5, 3),
    "timeout": Limit("hanging", 3, 2),
    "out-of-memory": Limit("running out of memory", 5, 3),
}
EARLY = 10  # Below this position in a process, two losses often coincide by chance.
HANGS_PER_CHECK = 8


class Losses:
    def __init__(self) -> None:
        self.positions: dict[str, list[int]] = {status: [] for status in LIMITS}
        self._hangs = 0  # Since the last loss.

    def should_check_hang(self) -> bool:
        """Checks get rarer while they find nothing, as for a driver that really loops."""
        self._hangs += 1
        return self._hangs <= HANGS_PER_CHECK or self._hangs % HANGS_PER_CHECK == 0

    def record(self, status: str, position: int, runs: int) -> str:
        """Count the loss of a process's case number `position`. Returns a complaint, if any."""
        positions, limit = self.positions[status], LIMITS[status]
        positions.append(position)
        self._hangs = 0
        frequent = len(positions) >= max(limit.total, runs / 100)
        regular = position >= EARLY and positions[-limit.in_a_row :] == [position] * limit.in_a_row
        if not frequent and not regular:
            return ""
        return (
            f"keeps {limit.verb} on cases that it survives in a fresh process "
            f"({len(positions)} times, last on request {position} after `hello`)"
        )
