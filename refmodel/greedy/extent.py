"""The parts of a module that a greedy config names: the driver's region or ops, and its scope."""

from __future__ import annotations

from refmodel.case import GreedyConfig, RegionRef
from refmodel.errors import CaseError
from refmodel.ir.core import Operation, Region
from refmodel.ir.traits import traits


class Extent:
    """`ops` are those that the driver starts from. `region` is None for the op-based driver.

    `scope` is None if that driver is given the top op, which is in no region.
    """

    def __init__(self, config: GreedyConfig, module: Operation) -> None:
        self.all_ops = module.walk()
        self.by_id = {op.id: op for op in self.all_ops}
        self.region: Region | None = None
        self.scope: Region | None = None
        if config.ops is None:
            named = config.region
            self.region = self._isolated_region(named) if named else module.regions[0]
            self.ops = self.region.walk()
        else:
            self.ops = [self._op(id) for id in config.ops]
        if config.scope is not None:
            self.scope = self._region(config.scope)
        elif module not in self.ops:
            self.scope = self.region or self.closest_common_region() or module.regions[0]
        if self.region is None and not all(map(self.in_scope, self.ops)):
            raise CaseError("the greedy config lists an op that is outside its scope")

    def in_scope(self, op: Operation) -> bool:
        return self.scope is None or self.scope.contains(op)

    def _op(self, id: str) -> Operation:
        if id not in self.by_id:
            raise CaseError(f"the greedy config names op '{id}', which is not in the IR")
        return self.by_id[id]

    def _region(self, ref: RegionRef) -> Region:
        regions = self._op(ref.op).regions
        if not 0 <= ref.region < len(regions):
            raise CaseError(f"the greedy config names region {ref.region}, which '{ref.op}' lacks")
        return regions[ref.region]

    def _isolated_region(self, ref: RegionRef) -> Region:
        if not traits(self._op(ref.op)).isolated:
            raise CaseError(f"the region driver needs an isolated op, and '{ref.op}' is not one")
        return self._region(ref)

    def closest_common_region(self) -> Region | None:
        around = (op.region for op in self.ops[0].ancestors()) if self.ops else ()
        return next((each for each in around if each and all(map(each.contains, self.ops))), None)
