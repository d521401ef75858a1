"""Bugs in which valid IR trips an assertion. A build without assertions gives the right result."""

from collections.abc import Container, Sequence

from conformance.triage.emulation.bug import RUN, Bug, fail_assertion, undefined
from refmodel.conversion.commit import Commit
from refmodel.greedy.block_merging import BlockMerger
from refmodel.greedy.worklist import Scheduler
from refmodel.ir.core import Block, Operation, Value, types_of
from refmodel.ir.traits import traits
from refmodel.observers.trace import Trace
from refmodel.rewriting.events import OpErased
from refmodel.rewriting.parts import Context
from refmodel.rewriting.rewriter import erasure_order

NO_TERMINATOR = "merging-asks-module-for-terminator"
NULL_SCOPE = "erasure-reads-null-scope"
UNREACHABLE_USER = "erased-before-unreachable-user"


class AsksForTerminator(BlockMerger):
    """Where two blocks take different values from outside, MLIR checks that no terminator defines
    either. It asks each value's block for its terminator, though a module's body has none.

    Each block is compared with the first block of each cluster so far, until it finds its own.
    """

    def clusters(self, blocks: Sequence[Block]) -> list[list[Block]]:
        clusters = super().clusters(blocks)
        first_of = {block: cluster[0] for cluster in clusters for block in cluster}
        leaders: list[Block] = []
        for block in blocks:
            if self.holds_regions(block) or _used_outside(block, block.arguments):
                continue
            for leader in leaders:
                self.compare(leader, block)
                if first_of.get(block) is leader:
                    break
            else:
                leaders.append(block)
        return clusters

    def compare(self, first: Block, second: Block) -> None:
        """Go through the operands in order, as far as the first that rules out a merge."""
        if _outline(first) != _outline(second):
            return
        counterpart = dict(zip(first.values(), second.values(), strict=True))
        for ours, theirs in zip(first.ops(), second.ops(), strict=True):
            if types_of(ours.operands) != types_of(theirs.operands):
                return
            for one, other in zip(ours.operands, theirs.operands, strict=True):
                if one is other or counterpart.get(one) is other:
                    continue
                if one.block is first or other.block is second:
                    return
                if not (_might_have_terminator(one) and _might_have_terminator(other)):
                    fail_assertion(NO_TERMINATOR, "mightHaveTerminator()")
            if _used_outside(first, ours.results) or _used_outside(second, theirs.results):
                return


def _outline(block: Block) -> object:
    """What two blocks must share for their operands to be compared at all."""
    return types_of(block.arguments), [
        (op.name, op.attributes, op.properties, len(op.operands), types_of(op.results))
        for op in block.ops()
    ]


def _used_outside(block: Block, values: Sequence[Value]) -> bool:
    return any(user.block is not block for value in values for user in value.users())


def _might_have_terminator(value: Value) -> bool:
    last = value.block.last if value.block else None
    return last is not None and (traits(last).terminator or not traits(last).registered)


def _expect_no_users(op: Operation, erased: Container[Operation] = ()) -> None:
    """`eraseOp` takes the blocks within an op from the entry on, and the unreachable ones last.

    It asserts that users go before definitions, which fails for a user in an unreachable block.
    """
    owner = traits(op.parent) if op.parent else None
    in_use = any(user not in erased for result in op.results for user in result.users())
    if owner and owner.registered and not owner.graph and in_use:
        fail_assertion(UNREACHABLE_USER, "expected that op has no uses")


class ErasureExpectsNoUsers(Trace):
    """A conversion erases op by op only if it has a listener, and with rollback only at its end."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        case = context.case
        if case.driver != "conversion" or (case.listener and not case.conversion.rollback):
            context.on(OpErased, lambda event: _expect_no_users(event.op))


class CommittedErasureExpectsNoUsers(Commit):
    """The uses of a replaced op's own results are dropped first, but not those of ops within."""

    def destroy_garbage(self) -> None:
        erased: set[Operation] = set()
        for part in self.garbage:
            for root in reversed(part.ops()) if isinstance(part, Block) else [part]:
                for op in (each for each in erasure_order(root) if isinstance(each, Operation)):
                    if op is not root and op not in erased:
                        _expect_no_users(op, erased)
                    erased.add(op)
        super().destroy_garbage()


class ErasureAsksForTheScope(Scheduler):
    """A check that the scope's own op stays does not expect that there may be no scope."""

    def op_erased(self, op: Operation) -> None:
        if self.scope is None and RUN.get().build.assertions:
            undefined(NULL_SCOPE)
        super().op_erased(op)


BUGS = [
    Bug(NULL_SCOPE, (ErasureAsksForTheScope,)),
    Bug(NO_TERMINATOR, (AsksForTerminator,)),
    Bug(UNREACHABLE_USER, (ErasureExpectsNoUsers, CommittedErasureExpectsNoUsers)),
]
