"""Common subexpression elimination, which the region driver may run after each iteration."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import takewhile

from refmodel.greedy.dead_code import Liveness
from refmodel.ir.core import Operation, Region
from refmodel.ir.dominance import Dominance
from refmodel.ir.equivalence import body, head
from refmodel.ir.traits import traits
from refmodel.ir.traversal import postorder
from refmodel.rewriting.events import OpReplaced
from refmodel.rewriting.rewriter import Rewriter


class Eliminator:
    """One pass. An op without effects is replaced with an equal op that dominates it.

    Dead ops go too. Like region simplification, it heeds neither strictness nor the scope.
    """

    def __init__(self, rewriter: Rewriter, liveness: Liveness) -> None:
        self.rewriter = rewriter
        self.liveness = liveness
        self.dominance = Dominance()
        self.kept: dict[Hashable, list[Operation]] = defaultdict(list)
        self.changed = False

    def run(self, root: Region) -> bool:
        """Says whether it changed anything."""
        for op in self.live_ops(root):
            if not self.is_expression(op):
                continue
            if original := self.original_of(op, op):
                self.replace(op, original)
            else:
                self.kept[head(op)].append(op)
        return self.changed

    def erase(self, op: Operation) -> None:
        self.rewriter.erase_op(op)
        self.changed = True

    def live_ops(self, root: Region) -> Iterator[Operation]:
        """Each op comes after its dominators and its contents. Dead ops are erased on the way."""
        return postorder(self.survivors([root]), lambda op: self.survivors(op.regions))

    def survivors(self, regions: list[Region]) -> Iterator[Operation]:
        for op in [op for region in regions for op in self.in_dominance_order(region)]:
            if self.liveness.is_trivially_dead(op):
                self.erase(op)
            else:
                yield op

    def in_dominance_order(self, region: Region) -> list[Operation]:
        tree = self.dominance.subtrees(region) if region.blocks else {}
        blocks = sorted(tree, key=lambda block: tree[block].start)
        return [op for block in blocks for op in block.ops()]

    def is_expression(self, op: Operation) -> bool:
        straight = all(len(region.blocks) <= 1 for region in op.regions)
        return straight and self.liveness.is_removable(op)

    def original_of(self, op: Operation, seen_from: Operation) -> Operation | None:
        """A kept op that equals `op`, and whose results `seen_from` could use."""
        alike = reversed(self.kept[head(op)])
        usable = (each for each in alike if self.is_available(each, seen_from))
        return next((each for each in usable if body(each) == body(op)), None)

    def is_available(self, original: Operation, op: Operation) -> bool:
        """An unregistered op might be isolated, so no new use may reach out of one either."""
        inner = takewhile(lambda each: each.region is not original.region, op.ancestors())
        between = (traits(each.parent) for each in inner if each.parent)
        is_open = all(kind.registered and not kind.isolated for kind in between)
        return is_open and self.dominance.dominates_use(original.results[0], op)

    def replace(self, op: Operation, original: Operation) -> None:
        """In a graph region a user may come first. A user that was kept keeps its operands."""
        assert op.region is not None
        users = {user for result in op.results for user in result.users()}
        is_graph = self.dominance.is_graph_region(op.region)
        settled = {user for user in users if is_graph and self.original_of(user, op)}
        if not settled:
            self.rewriter.emit(OpReplaced(op))
        for old, new in zip(op.results, original.results, strict=True):
            self.rewriter.replace_uses_if(old, [new], lambda user: user not in settled)
        if not settled:
            self.erase(op)
        original.id = original.id or op.id  # A merged constant has no location of its own.
        self.changed |= users != settled
