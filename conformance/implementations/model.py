"""The reference model, run in this process."""

from __future__ import annotations

import refmodel
from conformance import __version__
from refmodel.capabilities import ALL
from refmodel.case import Case
from refmodel.outcome import Outcome


class Model:
    name = "refmodel"
    version = __version__
    capabilities = ALL

    def run(self, case: Case) -> Outcome:
        return refmodel.run(case)
