"""What the rest of the suite may ask of an implementation, whatever stands behind it."""

from __future__ import annotations

from typing import Protocol

from refmodel.capabilities import Capabilities
from refmodel.case import Case
from refmodel.outcome import Outcome


class Runner(Protocol):
    """Runs any case that needs no more than its capabilities."""

    @property
    def capabilities(self) -> Capabilities: ...

    def run(self, case: Case) -> Outcome: ...


class Implementation(Runner, Protocol):
    """A runner that a report can name."""

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str: ...
