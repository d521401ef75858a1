"""Drivers that differ from the model and are correct. No contract law may reject one."""

import refmodel
from refmodel import capabilities
from refmodel.run import CHECKED


class Variant:
    """The model, with some of its parts overridden."""

    capabilities = capabilities.ALL

    def __init__(self, name, *overrides, base=CHECKED):
        self.name = name
        self.parts = base.overridden(*overrides)

    def run(self, case):
        return refmodel.run(case, self.parts)
