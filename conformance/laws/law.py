"""What a law is, and the registry that the `law` decorator fills."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, cast

from conformance.evidence.trial import Trial
from refmodel.capabilities import Capabilities
from refmodel.capabilities.optional import CONVERSION_LISTENER
from refmodel.capabilities.waivers import PATTERN_EVENTS
from refmodel.case import DRIVERS, Driver
from refmodel.ir.core import Operation
from strategies.choices import Profile

Check = Callable[[Trial], bool]
"""Raises `Violation`, or returns whether the trial really put the law to the test."""

OUR_JUDGEMENT = "This law rests on the suite's own judgement, and not on MLIR's word."

HISTORY = ("trace", "listener", PATTERN_EVENTS)  # The capabilities that `Trial.history` needs.
REPACKING = ("meaning", "tuples", "one-to-n", "mixed-dialects")
"""Generator features for long chains of casts: tuples that pass from op to op, converted or not."""


class Harm(IntEnum):
    """How bad it is when a law breaks. Reports put the worst findings first."""

    WRONG_CODE = 0
    INVALID_IR = 1
    CRASH_OR_HANG = 2
    WRONG_STATUS = 3  # Or any other wrong behaviour that leaves correct code.
    NOTIFICATION = 4
    UNKNOWN = 5  # For a finding that names no law of this release.


@dataclass(frozen=True)
class Law:
    id: str
    check: Check
    kind: Literal["contract", "exact"]
    harm: Harm
    if_broken: str  # What went wrong, in words that need no knowledge of the suite.
    source: str  # The promise that it rests on.
    rests_on_judgement: bool  # Whether it asks for more than MLIR's own words in `source` do.
    needs: Capabilities
    on: frozenset[str]  # Generator features to force, so that its premise often holds.
    off: frozenset[str]
    since: int | None  # The MLIR release that first made the promise, if later than 19.
    rerun: bool  # Whether it asks the implementation for follow-up runs.

    @property
    def driver(self) -> Driver:
        return cast(Driver, self.id.partition(".")[0])

    @property
    def statement(self) -> str:
        return inspect.getdoc(self.check) or ""

    def profile(self, capabilities: Capabilities) -> Profile:
        return Profile(capabilities, self.on, self.off)


REGISTRY: dict[str, Law] = {}


def law(
    *ids: str,
    harm: Harm,
    if_broken: str,
    source: str,
    rests_on_judgement: bool = False,
    kind: Literal["contract", "exact"] = "contract",
    needs: Iterable[str] = (),
    on: Iterable[str] = (),
    off: Iterable[str] = (),
    since: int | None = None,
    rerun: bool = False,
) -> Callable[[Check], Check]:
    """Register a check as a law, with one id for each driver. Its docstring is the statement."""

    def register(check: Check) -> Check:
        for id in ids:
            REGISTRY[id] = Law(
                id=id,
                check=check,
                kind=kind,
                harm=harm,
                if_broken=if_broken,
                source=source,
                rests_on_judgement=rests_on_judgement,
                needs=_all_needs(id.partition(".")[0], needs),
                on=frozenset(on),
                off=frozenset(off),
                since=since,
                rerun=rerun,
            )
        return check

    return register


def _all_needs(driver: str, needs: Iterable[str]) -> Capabilities:
    """A law for several drivers needs `greedy:no-fold`, say, only for the greedy one."""
    others = tuple(f"{other}:" for other in DRIVERS if other != driver)
    named = {driver, *needs, *[CONVERSION_LISTENER] * ("listener" in needs)}
    return frozenset(need for need in named if not need.startswith(others))


def converted(trial: Trial) -> Operation | None:
    """The premise of many laws: the result of a partial or full conversion that succeeded."""
    return trial.after if trial.succeeded and trial.case.conversion.mode != "analysis" else None
