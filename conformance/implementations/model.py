"""The reference model, run in this process."""

from __future__ import annotations

import gc

import refmodel
from conformance import __version__
from conformance.implementations.interface import Build
from refmodel.capabilities import ALL
from refmodel.case import Case
from refmodel.outcome import Outcome


def collect_garbage_rarely() -> None:
    """IR is cyclic garbage, on which the default settings spend up to a third of the time."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)


class Model:
    name = "refmodel"
    version = __version__
    build = Build()
    capabilities = ALL

    def run(self, case: Case) -> Outcome:
        return refmodel.run(case)
