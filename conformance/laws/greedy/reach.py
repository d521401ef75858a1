"""What a greedy config lets the driver visit, and what an outcome shows that it visited."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from conformance.evidence.trial import Trial
from refmodel.case import Case, GreedyConfig
from refmodel.greedy.run import Extent
from refmodel.ir.core import Operation, Region
from refmodel.outcome import Attempt, Event
from refmodel.patterns.language import Fail, Pattern
from refmodel.patterns.matcher import Matcher

HEADER = "GreedyPatternRewriteDriver.h"
GUIDE = "PatternRewriter.md, Greedy Pattern Rewrite Driver"

Key = tuple[str, str]
"""An op's id and name. The id alone will not do: a folded op hands its id to the constant."""


def key(op: Operation) -> Key:
    return op.id, op.name


def keys(ops: Iterable[Operation]) -> set[Key]:
    return {key(op) for op in ops}


def label(op: Operation) -> str:
    return f"op '{op.id}' ({op.name})"


@lru_cache(maxsize=1)  # One law after another asks about the same trial.
def extent(trial: Trial) -> Extent:
    return Extent(trial.case.greedy, trial.before)


def afterwards(trial: Trial, region: Region | None) -> Region | None:
    """The region of the IR afterwards that `region` of the input became."""
    if region is None or region.parent is None or trial.after is None:
        return None
    owner = region.parent
    found = next((op for op in trial.after.walk() if key(op) == key(owner)), None)
    return found.regions[owner.regions.index(region)] if found else None


def converged_region(trial: Trial) -> Region | None:
    """The region afterwards, if the region driver ran on it until nothing changed."""
    if not trial.succeeded or trial.case.greedy.max_iterations == 0:
        return None
    return afterwards(trial, extent(trial).region)


def is_unlimited(config: GreedyConfig) -> bool:
    return config.max_rewrites is None and (config.ops is not None or config.max_iterations is None)


def rooted_at(case: Case, name: str) -> list[Pattern]:
    return [pattern for pattern in case.patterns if pattern.root in (name, None)]


def applicable(case: Case, op: Operation) -> Iterator[Pattern]:
    """The patterns that would succeed on the op."""
    matcher = Matcher(case, op)
    return (each for each in case.patterns if matcher.matches(each) and Fail() not in each.steps)


def rewrites(trial: Trial) -> list[Attempt]:
    return [each for each in trial.outcome.trace if each.pattern and each.result == "applied"]


def visited(trial: Trial) -> set[Key]:
    """The ops that a pattern or a folder ran on, and those that the op-based driver removed."""
    seen = {(attempt.op, attempt.name) for attempt in trial.outcome.trace}
    if trial.case.greedy.ops is not None:
        seen.update(_removed_by_driver(trial.outcome.events))
    return seen


def _removed_by_driver(events: list[Event]) -> Iterator[Key]:
    """Erasures outside any pattern, less those that may be part of erasing an op around them."""
    in_pattern = in_erased_block = False
    for event in reversed(events):
        if event.kind.startswith("pattern-"):
            in_pattern, in_erased_block = event.kind != "pattern-begin", False
        elif event.kind == "block-erased":
            in_erased_block = True
        elif event.kind == "erased" and not in_pattern and not in_erased_block:
            yield event.op, event.name
