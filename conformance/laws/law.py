"""What a law is, and the registry that the `law` decorator fills."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, cast

from conformance.evidence.trial import Trial
from refmodel.capabilities import Capabilities
from refmodel.case import Driver
from strategies.choices import Profile

Check = Callable[[Trial], bool]
"""Returns whether the law's premise really held on this trial, or raises `Violation`."""


class Violation(Exception):
    """A law is broken.

    `symptom` is a short, fixed word for the way in which it broke, free of ids and counts. The
    reducer keeps it, findings are grouped by it, and known failures name it.
    """

    def __init__(self, symptom: str, message: str) -> None:
        super().__init__(message)
        self.symptom = symptom
        self.message = message


@dataclass(frozen=True)
class Law:
    id: str
    check: Check
    kind: Literal["contract", "exact"]
    source: str  # The promise that it rests on.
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
        """When it holds, and its exceptions."""
        return inspect.getdoc(self.check) or ""

    def profile(self, capabilities: Capabilities) -> Profile:
        return Profile(capabilities, self.on, self.off)


REGISTRY: dict[str, Law] = {}


def law(
    id: str,
    *,
    source: str,
    kind: Literal["contract", "exact"] = "contract",
    needs: Iterable[str] = (),
    on: Iterable[str] = (),
    off: Iterable[str] = (),
    since: int | None = None,
    rerun: bool = False,
) -> Callable[[Check], Check]:
    """Register a check as the law `id`. Stack the decorator to share one between drivers."""

    def register(check: Check) -> Check:
        required = frozenset({id.partition(".")[0], *needs})
        REGISTRY[id] = Law(
            id, check, kind, source, required, frozenset(on), frozenset(off), since, rerun
        )
        return check

    return register
