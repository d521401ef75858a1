"""What the rest of the suite may ask of an implementation, whatever stands behind it."""

from __future__ import annotations

from typing import Protocol

import msgspec

from refmodel.capabilities import Capabilities
from refmodel.case import Case
from refmodel.outcome import Outcome


class Build(msgspec.Struct, frozen=True, omit_defaults=True):
    """What tells apart two builds of one version. An adapter that does not say has the defaults."""

    revision: str = ""
    assertions: bool = False
    sanitizers: tuple[str, ...] = ()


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

    @property
    def build(self) -> Build: ...
