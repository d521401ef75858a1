"""Runs a greedy case: picks the driver, and writes the outcome."""

from __future__ import annotations

from refmodel.greedy.driver import OpDriver, RegionDriver
from refmodel.greedy.extent import Extent as Extent
from refmodel.ir.core import Operation
from refmodel.outcome import Outcome
from refmodel.rewriting.parts import Context


def run_greedy(context: Context, module: Operation) -> Outcome:
    extent = context.parts[Extent](context.case.greedy, module)
    kind = context.parts[OpDriver] if extent.region is None else context.parts[RegionDriver]
    driver = kind(context, extent)
    outcome = Outcome("success") if driver.run() else Outcome("failure", failure="not-converged")
    outcome.changed = driver.changed
    outcome.all_erased = driver.all_erased() if isinstance(driver, OpDriver) else None
    return outcome
