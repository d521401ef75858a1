"""Region simplification: unreachable blocks, dead code, identical blocks, redundant arguments."""

from refmodel.greedy.block_merging import BlockMerger, BranchEditor
from refmodel.greedy.dead_code import Live, Liveness
from refmodel.ir.core import Region, Use, Value
from refmodel.ir.dominance import reachable_blocks
from refmodel.ir.traits import edges_to, passed_to, passing, splice
from refmodel.ir.traversal import backwards, regions_within
from refmodel.rewriting.parts import Context
from refmodel.rewriting.rewriter import Rewriter


class Simplifier(BranchEditor):
    """Each step works on a region and all within it, and says whether it changed anything."""

    def __init__(self, context: Context, rewriter: Rewriter, liveness: Liveness) -> None:
        super().__init__(context, rewriter)
        self.liveness = liveness
        self.merger = context.parts[BlockMerger](context, rewriter)

    def simplify(self, root: Region) -> bool:
        changed = self.erase_unreachable_blocks(root)
        live = self.liveness.find_live(root)
        changed |= self.erase_dead_ops(root, live)
        changed |= self.erase_dead_arguments(root, live)
        if self.context.case.greedy.simplify == "aggressive":
            changed |= self.merge_identical_blocks(root)
            changed |= self.drop_redundant_arguments(root)
        return changed

    def erase_unreachable_blocks(self, root: Region) -> bool:
        erased = False
        for region in regions_within(root):
            reachable = set(reachable_blocks(region))
            unreachable = [block for block in region.blocks if block not in reachable]
            # Such blocks may use each other's values in any order, so all uses go first.
            for op in (op for block in unreachable for op in block.walk()):
                op.drop_references()
            for block in unreachable:
                self.rewriter.erase_block(block)
                erased = True
        return erased

    def erase_dead_ops(self, root: Region, live: Live) -> bool:
        """Branches also stop passing values to dead arguments."""
        erased = False
        for op in backwards(root):
            if op not in live:
                self.rewriter.erase_op(op)
                erased = True
            for successor, block in reversed(list(enumerate(op.successors))):
                for argument in reversed(block.arguments):
                    if argument not in live:
                        self.stop_passing((op, successor), argument)
        return erased

    def erase_dead_arguments(self, root: Region, live: Live) -> bool:
        """An entry block's arguments belong to its op, and stay."""
        blocks = (block for region in regions_within(root) for block in region.blocks[1:])
        dead = [(block, each) for block in blocks for each in block.arguments if each not in live]
        for block, argument in dead:
            block.erase_argument(argument.index)
        return bool(dead)

    def merge_identical_blocks(self, root: Region) -> bool:
        """Merging gives more blocks the same successors, so it repeats until it finds nothing."""
        merged, pending = False, [root]
        while pending:
            region = pending.pop()
            if self.merger.merge_once(region):
                merged = True
                pending.append(region)
            pending += (nested for op in region.ops() for nested in op.regions)
        return merged

    def drop_redundant_arguments(self, root: Region) -> bool:
        """An argument that gets the same value on every edge is replaced with that value."""
        dropped = False
        for block in (block for region in regions_within(root) for block in region.blocks[1:]):
            redundant = []
            for argument in block.arguments:
                if value := self.only_value(argument):
                    self.rewriter.replace_all_uses(argument, value)
                    redundant.append(argument)
            for argument in reversed(redundant):
                for edge in edges_to(block):
                    self.stop_passing(edge, argument)
                block.erase_argument(argument.index)
                dropped = True
        return dropped

    def stop_passing(self, edge: Use, argument: Value) -> None:
        position = passing(*edge, argument.index)
        assert position is not None
        splice(edge, position, 1, [])
        self.announce(edge[0])

    def only_value(self, argument: Value) -> Value | None:
        values = set(passed_to(argument))
        return values.pop() if len(values) == 1 else None
