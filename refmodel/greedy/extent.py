"""The parts of a module that a greedy config names: the driver's region or ops, and its scope."""

from refmodel.case import GreedyConfig
from refmodel.errors import CaseError
from refmodel.ir.core import Operation, Region
from refmodel.rewriting.names import Names


class Extent:
    """`ops` are those that the driver starts from. `region` is None for the op-based driver.

    `scope` is None if that driver is given the top op, which is in no region.
    """

    def __init__(self, config: GreedyConfig, module: Operation) -> None:
        names = Names("the greedy config", module)
        self.module = module
        self.region: Region | None = None
        self.scope: Region | None = None
        if config.ops is None:
            named = config.region
            self.region = names.isolated_region(named) if named else module.regions[0]
            self.ops = self.region.walk()
        else:
            self.ops = [names.op(id) for id in config.ops]
        if config.scope is not None:
            self.scope = names.region(config.scope)
        elif module not in self.ops:
            self.scope = self.region or self.closest_common_region() or module.regions[0]
        if self.region is None and not all(map(self.in_scope, self.ops)):
            raise CaseError("the greedy config lists an op that is outside its scope")

    def in_scope(self, op: Operation) -> bool:
        return self.scope is None or self.scope.contains(op)

    def closest_common_region(self) -> Region | None:
        around = (op.region for op in self.ops[0].ancestors()) if self.ops else ()
        return next((each for each in around if each and all(map(each.contains, self.ops))), None)
