"""Small ways in which MLIR departs from its own documentation, and still leaves correct code."""

from collections.abc import Sequence

from conformance.triage.emulation.bug import Bug, fire, misreport
from refmodel.greedy.applicator import PatternApplicator
from refmodel.greedy.block_merging import BlockMerger
from refmodel.ir.core import Block, Operation
from refmodel.patterns.language import Pattern
from refmodel.subscribers import Listener


class AnalysisNotifies(Listener):
    def hears_of_changes(self) -> bool:
        if not super().hears_of_changes():
            misreport("analysis-notifies")
        return True


class ClusterMergesWholeOrNotAtAll(BlockMerger):
    def twins_in(self, cluster: Sequence[Block]) -> list[list[Block]]:
        if super().twins_in(cluster):
            fire("twins-stay-beside-a-third")
        return []


class RootWinsTie(PatternApplicator):
    def patterns_for(self, op: Operation) -> list[Pattern]:
        listed = super().patterns_for(op)
        ranked = sorted(listed, key=lambda each: (-each.benefit, each.root is None))
        if ranked != listed:
            fire("root-wins-tie")
        return ranked


BUGS = [
    Bug("analysis-notifies", (AnalysisNotifies,)),
    Bug("twins-stay-beside-a-third", (ClusterMergesWholeOrNotAtAll,)),
    Bug("root-wins-tie", (RootWinsTie,)),
]
