"""The verifier: structure, isolation from above, and dominance."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from refmodel.ir import invariants
from refmodel.ir.core import Block, Operation, Region, Value
from refmodel.ir.dominance import Dominance, reachable_blocks
from refmodel.ir.traits import MODULE, inherent, traits


class Note(NamedTuple):
    op: Operation
    message: str


class Diagnostic(NamedTuple):
    op: Operation
    kind: Literal["structure", "isolation", "dominance"]
    message: str
    note: Note | None = None
    rule: str = ""  # A short, fixed name for the rule that is broken.


def verify(top: Operation) -> list[Diagnostic]:
    """The faults in `top` and all within it, from the first stage that finds any."""
    return Verifier().verify(top)


class Verifier:
    def __init__(self, dominance: Dominance | None = None) -> None:
        self.dominance = dominance or Dominance()

    def verify(self, top: Operation) -> list[Diagnostic]:
        return next(filter(None, self.stages(top)), [])

    def stages(self, top: Operation) -> Iterator[list[Diagnostic]]:
        """The faults of structure, then of isolation, then of dominance."""
        ops = top.walk()
        yield [fault for op in ops for fault in self.check_structure(op)]
        owners = [op for op in ops if op.regions]
        yield [fault for op in owners if traits(op).isolated for fault in self.check_isolation(op)]
        regions = (region for op in owners for region in op.regions)
        yield [fault for region in regions for fault in self.check_dominance(region)]

    def check_structure(self, op: Operation) -> list[Diagnostic]:
        complaint = invariants.complaint(op)
        faults = [_malformed(op, *complaint)] if complaint else []
        return [*faults, *self.check_regions(op)] if op.regions else faults

    def check_regions(self, op: Operation) -> Iterator[Diagnostic]:
        for region in op.regions:
            if region.blocks and region.blocks[0].uses:
                yield _malformed(op, "branch-to-entry", "entry block may not have predecessors")
            for block in region.blocks if self.needs_terminators(op, region) else ():
                yield from self.check_terminator(op, block)
        if op.name == MODULE:
            yield from self.check_symbols(op)

    def needs_terminators(self, owner: Operation, region: Region) -> bool:
        return len(region.blocks) > 1 or (traits(owner).registered and not traits(owner).graph)

    def check_terminator(self, owner: Operation, block: Block) -> Iterator[Diagnostic]:
        last = block.last
        if last is None:
            message = "has an empty block: expect at least a terminator"
            yield _malformed(owner, "empty-block", message)
        elif traits(last).registered and not traits(last).terminator:
            yield _malformed(last, "no-terminator", "ends a block with no terminator")

    def check_symbols(self, module: Operation) -> Iterator[Diagnostic]:
        defined: dict[str, Operation] = {}
        for op in module.children():
            name = inherent(op, "sym_name") or ""
            if name.startswith('"') and defined.setdefault(name, op) is not op:
                message = f"redefinition of symbol named {name}"
                note = Note(defined[name], "see existing symbol definition here")
                yield Diagnostic(op, "structure", message, note, "symbol")

    def check_isolation(self, isolated: Operation) -> Iterator[Diagnostic]:
        """Each op is visited once, because a nested isolated op checks its own regions."""
        for limit in isolated.regions:
            inside, pending = {limit}, [limit]
            while pending:
                for op in pending.pop().ops():
                    for value in op.operands:
                        if not self.is_defined_within(value, inside):
                            yield self.captured(value, op, isolated)
                            break
                    if op.regions and not traits(op).isolated:
                        inside.update(op.regions)
                        pending += op.regions

    def captured(self, value: Value, user: Operation, isolated: Operation) -> Diagnostic:
        message = f"'{user.name}' op using value defined outside the region"
        note = Note(isolated, "required by region isolation constraints")
        sibling = self.is_defined_within(value, set(isolated.regions))
        rule = "sibling-capture" if sibling else "capture"
        return Diagnostic(user, "isolation", message, note, rule)

    def is_defined_within(self, value: Value, regions: set[Region]) -> bool:
        block = value.block
        while block is not None and block.region not in regions:
            block = block.parent.block if block.parent else None
        return block is not None

    def check_dominance(self, region: Region) -> Iterator[Diagnostic]:
        """Ops in unreachable blocks are exempt, but the regions that they hold are not."""
        for block in reachable_blocks(region):
            yield from self.check_uses(block)

    def check_uses(self, block: Block) -> Iterator[Diagnostic]:
        for op in block.ops():
            for index, operand in enumerate(op.operands):
                if not self.dominance.dominates_use(operand, op):
                    message = f"operand #{index} does not dominate this use"
                    yield Diagnostic(op, "dominance", message, rule="undominated-use")


def _malformed(op: Operation, rule: str, message: str) -> Diagnostic:
    return Diagnostic(op, "structure", f"'{op.name}' op {message}", rule=rule)
