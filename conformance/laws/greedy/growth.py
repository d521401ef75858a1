"""The law that merging blocks does not make the IR explode."""

from __future__ import annotations

from msgspec.structs import replace

from conformance.evidence.queries import blocks_in
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.law import Harm, law
from refmodel.capabilities.optional import SEVERAL_BLOCKS
from refmodel.ir.core import Operation


@law(
    "greedy.merging-stays-small",
    harm=Harm.WRONG_STATUS,
    if_broken="Merging blocks makes the number of block arguments explode.",
    source="RegionUtils.h allows 'merged blocks with extra arguments', and sets no bound. We set "
    "one, as a simplification whose result grows exponentially is of no use",
    rests_on_judgement=True,
    needs=["greedy:merge-blocks", SEVERAL_BLOCKS],
    on=["simplify", "merge-blocks", "diamonds", "few-patterns"],
    off=["ops", "limits"],
)
def merging_stays_small(trial: Trial) -> bool:
    """Merging gives no block more new arguments than the input has operands.

    Each new argument stands for an operand in which the merged blocks differed, so one for each
    operand is always enough. If a run exceeds that, a run without its patterns decides.
    """
    if trial.case.greedy.simplify != "aggressive" or trial.after is None:
        return False
    operands = sum(len(op.operands) for op in trial.before.walk())
    allowed = operands + _most_arguments(trial.before)
    if _most_arguments(trial.after) > allowed:
        bare = trial.follow_up(replace(trial.case, patterns=())) if trial.case.patterns else trial
        if bare and bare.after and (most := _most_arguments(bare.after)) > allowed:
            said = f"a block ends with {most} arguments, from an input with {operands} operands"
            raise Violation("arguments", said)
    return len(blocks_in(trial.after)) < len(blocks_in(trial.before))


def _most_arguments(top: Operation) -> int:
    return max((len(block.arguments) for block in blocks_in(top)), default=0)
