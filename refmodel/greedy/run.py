"""Runs a greedy case: finds what its config names, picks the driver, and writes the outcome."""

from __future__ import annotations

from collections.abc import Sequence

from refmodel.case import Case, GreedyConfig, RegionRef
from refmodel.dialect import traits
from refmodel.errors import CaseError, MisuseError
from refmodel.greedy.driver import GreedyDriver, OpDriver, RegionDriver
from refmodel.greedy.fuel import Fuel
from refmodel.ir.core import Operation, Region
from refmodel.listener import Listener, Recorder
from refmodel.outcome import Outcome


class Extent:
    """The parts of a module that a config names.

    `ops` are those that the driver starts from. `region` is None for the op-based driver.
    """

    def __init__(self, config: GreedyConfig, module: Operation) -> None:
        self.all_ops = module.walk()
        self.by_id = {op.id: op for op in self.all_ops}
        self.region: Region | None = None
        if config.ops is None:
            self.region = (
                self._isolated_region(config.region) if config.region else module.regions[0]
            )
            self.ops = self.region.walk()
        else:
            self.ops = [self._nested_op(id) for id in config.ops]
        if config.scope is not None:
            self.scope = self._region(config.scope)
        else:
            self.scope = self.region or closest_common_region(self.ops) or module.regions[0]
        if self.region is None and not all(map(self.scope.contains, self.ops)):
            raise CaseError("the greedy config lists an op that is outside its scope")

    def _op(self, id: str) -> Operation:
        if id not in self.by_id:
            raise CaseError(f"the greedy config names op '{id}', which is not in the IR")
        return self.by_id[id]

    def _nested_op(self, id: str) -> Operation:
        if self._op(id).block is None:
            raise CaseError(f"the greedy config lists the top op '{id}', which is in no region")
        return self._op(id)

    def _region(self, ref: RegionRef) -> Region:
        regions = self._op(ref.op).regions
        if not 0 <= ref.region < len(regions):
            raise CaseError(f"the greedy config names region {ref.region}, which '{ref.op}' lacks")
        return regions[ref.region]

    def _isolated_region(self, ref: RegionRef) -> Region:
        if not traits(self._op(ref.op)).isolated:
            raise CaseError(f"the region driver needs an isolated op, and '{ref.op}' is not one")
        return self._region(ref)


def closest_common_region(ops: Sequence[Operation]) -> Region | None:
    around = (op.region for op in ops[0].ancestors()) if ops else ()
    return next((region for region in around if region and all(map(region.contains, ops))), None)


def run_greedy(case: Case, module: Operation) -> Outcome:
    extent = Extent(case.greedy, module)
    recorder = Recorder()
    observer = recorder if case.listener else Listener()
    setup = case, extent.scope, extent.ops, observer, Fuel(len(extent.all_ops))
    driver: GreedyDriver
    if extent.region is None:
        driver = OpDriver(*setup)
        converged, all_erased = driver.run(extent.ops), driver.all_erased(extent.ops)
    else:
        driver = RegionDriver(*setup)
        converged, all_erased = driver.run(extent.region), None
    for region in filter(None, (extent.region, extent.scope)):
        if region.parent is not None and driver.rewriter.is_gone(region.parent):
            raise MisuseError(
                f"op '{region.parent.id}' holds the driver's region or scope, and was erased"
            )
    return Outcome(
        "success" if converged else "failure",
        failure=None if converged else "not-converged",
        trace=driver.trace,
        events=recorder.events,
        changed=driver.changed,
        all_erased=all_erased,
    )
