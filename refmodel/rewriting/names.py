"""Finds the ops and regions that a driver's config names by their ids."""

from refmodel.case import RegionRef
from refmodel.errors import CaseError
from refmodel.ir.core import Operation, Region
from refmodel.ir.traits import traits


class Names:
    def __init__(self, config: str, top: Operation) -> None:
        self.config = config  # What an error calls it.
        self.by_id = {op.id: op for op in top.walk()}

    def op(self, id: str) -> Operation:
        if id not in self.by_id:
            raise CaseError(f"{self.config} names op '{id}', which is not in the IR")
        return self.by_id[id]

    def region(self, ref: RegionRef) -> Region:
        regions = self.op(ref.op).regions
        if not 0 <= ref.region < len(regions):
            raise CaseError(f"{self.config} names region {ref.region}, which '{ref.op}' lacks")
        return regions[ref.region]

    def isolated_region(self, ref: RegionRef) -> Region:
        if not traits(self.op(ref.op)).isolated:
            raise CaseError(f"the region driver needs an isolated op, and '{ref.op}' is not one")
        return self.region(ref)
