"""What other correct drivers might do with a case.

MLIR's documentation leaves open in which order blocks are visited, whether unreachable ones are,
which of two equally good patterns goes first, and whether casts are reused. These choices can
decide whether a conversion succeeds, so the model's success does not show that a failure is wrong.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import refmodel
from conformance.evidence.queries import effects_of, has_unreachable_block
from refmodel.case import Case
from refmodel.conversion.casts import Casts
from refmodel.conversion.cost import CostModel
from refmodel.conversion.mapping import ValueMapping, Values
from refmodel.conversion.target import ConversionTarget
from refmodel.dialect.folders import fold
from refmodel.errors import CaseError
from refmodel.greedy.walk import WalkDriver
from refmodel.greedy.worklist import Worklist
from refmodel.ir.core import Block, InsertPoint, Operation, Region, Value, types_of
from refmodel.ir.dominance import reachable_blocks
from refmodel.outcome import Outcome
from refmodel.patterns.language import Pattern
from refmodel.rewriting.rewriter import Rewriter
from refmodel.run import CHECKED

SAMPLES = 40
"""An outcome that takes two particular choices of two is missed once in 100,000 cases."""


@dataclass
class PermittedRun:
    """`outcome` is None if these choices turn the case into misuse, after which anything goes."""

    case: Case
    outcome: Outcome | None = None
    had_choice: bool = False
    made_unbuildable_cast: bool = False

    @property
    def may_abort(self) -> bool:
        """Whether it would have had to roll back."""
        return self.outcome is None or self.outcome.status == "fatal"

    @property
    def may_fail_to_materialize(self) -> bool:
        """The cast counts even if it is gone by the end, as a driver may build each at once."""
        builds = self.case.conversion.build_materializations
        return self.outcome is None or (builds and self.made_unbuildable_cast)

    @property
    def may_fail(self) -> bool:
        succeeds = self.outcome is not None and self.outcome.status == "success"
        return not succeeds or self.may_fail_to_materialize


def may_fail_for_dead_code(case: Case, top: Operation) -> bool:
    """MLIR skips unreachable blocks, but its header says that they make a conversion fail."""
    if case.conversion.mode != "partial":
        return has_unreachable_block(top)
    target = ConversionTarget(case)
    reachable = set(target.ops_to_convert(top))
    everything = InBlockOrder(case).ops_to_convert(top)
    return any(target.is_illegal(op) for op in everything if op not in reachable)


def permitted_runs(case: Case) -> Iterator[PermittedRun]:
    """The model's own run, one that reuses no cast, and runs that choose at random."""
    yield _observed(PermittedRun(case))
    yield _observed(PermittedRun(case), NoReuse)
    for seed in range(SAMPLES):
        run = PermittedRun(case)
        yield _observed(run, *_choosing(run, Random(seed)))
        if not run.had_choice:
            return


def in_other_orders(case: Case) -> Iterator[Outcome | None]:
    """The model's outcomes with other choices that a driver may make. None stands for misuse."""
    if any(step.folds for step in effects_of(case)):
        yield _observed(PermittedRun(case), FoldsOnce).outcome
    if case.driver == "conversion":
        yield from (run.outcome for run in permitted_runs(case))
    for seed in range(SAMPLES if case.driver == "greedy" else 0):
        yield _observed(PermittedRun(case), _any_op_next(Random(seed))).outcome


def through_unreachable_blocks(case: Case) -> Outcome | None:
    """The outcome of a walk that skips no block. None stands for misuse."""

    class EveryBlock(WalkDriver):
        def blocks_of(self, region: Region) -> list[Block]:
            return list(region.blocks)

    return _observed(PermittedRun(case), EveryBlock).outcome


def _any_op_next(random: Random) -> type:
    class AnyOpNext(Worklist):
        def pop(self) -> Operation:
            self.remove(op := random.choice(list(self.ops)))
            return op

    return AnyOpNext


def _observed(run: PermittedRun, *overrides: type) -> PermittedRun:
    class Observed(Casts):
        def reconcile(self) -> None:
            casts = self.unresolved.items()
            buildable = all(why.materializer(types_of(cast.results)) for cast, why in casts)
            run.made_unbuildable_cast = not buildable
            super().reconcile()

    try:
        run.outcome = refmodel.run(run.case, CHECKED.overridden(Observed, *overrides))
    except CaseError:
        run.outcome = None
    return run


def _choosing(run: PermittedRun, random: Random) -> tuple[type, ...]:
    class AnyPatternOrder(CostModel):
        def patterns_for(self, name: str) -> list[Pattern]:
            rooted = [each for each in self.patterns if each.root in (name, None)]
            run.had_choice |= len(rooted) > 1 or any(each.generated for each in rooted)
            return _in_a_permitted_order(rooted, random)

    class AnyBlockOrder(InBlockOrder):
        def blocks_of(self, region: Region) -> list[Block]:
            run.had_choice |= len(region.blocks) > 1
            blocks = random.choice([region.blocks, reachable_blocks(region)])
            return blocks[:1] + random.sample(blocks[1:], len(blocks[1:]))

    return AnyPatternOrder, AnyBlockOrder


def _in_a_permitted_order(patterns: list[Pattern], random: Random) -> list[Pattern]:
    """Only those with the same root, and no declared products, are sure to go by benefit."""
    order = random.sample(patterns, len(patterns))
    for root in dict.fromkeys(each.root for each in order):
        places = [n for n, each in enumerate(order) if each.root == root and not each.generated]
        ranked = sorted((order[n] for n in places), key=lambda each: -each.benefit)
        for place, pattern in zip(places, ranked, strict=True):
            order[place] = pattern
    return order


class FoldsOnce(Rewriter):
    """`createOrFold` does not promise to fold again after a fold in place."""

    def insert_or_fold(self, op: Operation, at: InsertPoint) -> list[Value]:
        if fold(op) != []:
            return super().insert_or_fold(op, at)
        self.insert_op(op, at)
        return op.results


class NoReuse(ValueMapping):
    """Each pattern gets casts of its own."""

    def remember_cast(self, inputs: Values, results: Sequence[Value]) -> None:
        pass


class InBlockOrder(ConversionTarget):
    """A plain preorder walk, which takes in unreachable blocks."""

    def blocks_of(self, region: Region) -> list[Block]:
        return region.blocks
