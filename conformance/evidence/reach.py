"""What a greedy config lets the driver visit, and what an outcome shows that it visited."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache

from conformance.evidence.queries import (
    OpKey,
    key,
    keys,
)
from conformance.evidence.trial import Trial
from refmodel.capabilities.waivers import PATTERN_EVENTS
from refmodel.case import Case, GreedyConfig
from refmodel.greedy.extent import Extent
from refmodel.ir.core import Operation, Region
from refmodel.outcome import Attempt, Event
from refmodel.patterns.language import Pattern
from refmodel.patterns.matcher import Matcher


@lru_cache(maxsize=1)  # One law after another asks about the same trial.
def extent(trial: Trial) -> Extent:
    return Extent(trial.case.greedy, trial.before)


def admitted_by_strictness(trial: Trial) -> Callable[[OpKey], bool]:
    strictness = trial.case.greedy.strictness
    existing, original = keys(extent(trial).ops), keys(trial.before.walk())
    new_too = strictness == "existing-and-new-ops"
    return lambda op: strictness == "any-op" or op in existing or (new_too and op not in original)


def afterwards(trial: Trial, region: Region | None) -> Region | None:
    """The region of the IR afterwards that `region` of the input became."""
    if region is None or region.parent is None or trial.after is None:
        return None
    owner = region.parent
    found = next((op for op in trial.after.walk() if key(op) == key(owner)), None)
    index = owner.regions.index(region)
    return found.regions[index] if found and index < len(found.regions) else None


def in_scope_afterwards(trial: Trial) -> list[Operation]:
    """The ops of the IR afterwards that are in the driver's scope."""
    scope = extent(trial).scope
    within = afterwards(trial, scope) if scope else trial.after
    return within.walk() if within else []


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
    return (each for each in case.patterns if matcher.matches(each) and not each.fails)


def rewrites(trial: Trial) -> list[Attempt]:
    return [each for each in trial.outcome.trace if each.pattern and each.result == "applied"]


def visited(trial: Trial) -> set[OpKey]:
    """The ops that a pattern or a folder ran on, and those that the op-based driver removed."""
    seen = {(attempt.op, attempt.name) for attempt in trial.outcome.trace}
    if trial.case.greedy.ops is not None and PATTERN_EVENTS in trial.capabilities:
        seen.update(_removed_by_driver(trial.outcome.events))
    return seen


def _removed_by_driver(events: list[Event]) -> Iterator[OpKey]:
    """The ops erased outside any pattern, less those that went along with an op around them."""
    in_pattern = in_erased_block = False
    for event in reversed(events):
        if event.kind.startswith("pattern-"):
            in_pattern, in_erased_block = event.kind != "pattern-begin", False
        elif event.kind == "block-erased":
            in_erased_block = True
        elif event.kind == "erased" and not in_pattern and not in_erased_block:
            yield event.op, event.name
