"""Small questions that many laws ask about IR and about a case's patterns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from conformance.evidence.violation import Violation
from refmodel import dialect
from refmodel.case import Case
from refmodel.dialect.folders import has_folder
from refmodel.ir.core import Block, Operation, Region
from refmodel.ir.dominance import reachable_blocks
from refmodel.patterns.effects import Effects
from refmodel.patterns.language import Pattern

T = TypeVar("T")
OpKey = tuple[str, str]
"""An op's id and name. The id alone will not do: a folded op hands its id to the constant."""


def key(op: Operation) -> OpKey:
    return op.id, op.name


def keys(ops: Iterable[Operation]) -> set[OpKey]:
    return {key(op) for op in ops}


def by_key(ops: Iterable[Operation]) -> dict[OpKey, Operation]:
    return {key(op): op for op in ops}


def label(op: Operation) -> str:
    return f"op '{op.id}' ({op.name})"


def regions_in(top: Operation) -> list[Region]:
    return [region for op in top.walk() for region in op.regions]


def blocks_in(top: Operation) -> list[Block]:
    return [block for region in regions_in(top) for block in region.blocks]


def has_unreachable_block(top: Operation) -> bool:
    return any(len(reachable_blocks(region)) < len(region.blocks) for region in regions_in(top))


def unreachable_blocks(top: Operation) -> list[Block]:
    reachable = {block for region in regions_in(top) for block in reachable_blocks(region)}
    return [block for block in blocks_in(top) if block not in reachable]


def bridges_in(top: Operation) -> list[Operation]:
    """The driver's casts, and the materializations that were built in their place."""
    return [op for op in top.walk() if dialect.is_bridge(op)]


def pattern_named(case: Case, name: str | None) -> Pattern:
    """For a name from a trace or an event. A reply that makes one up breaks the law that asks."""
    for pattern in case.patterns:
        if pattern.name == name:
            return pattern
    raise Violation("unknown-pattern", f"the reply names a pattern '{name}', which the case lacks")


def effects_of(case: Case) -> list[Effects]:
    return [each for pattern in case.patterns for each in pattern.effects]


def created_names(effects: Iterable[Effects]) -> set[str]:
    return {each.makes for each in effects if each.makes}


def replaces_unseen(case: Case) -> bool:
    """Whether a step replaces only some uses of a value, which no trace records."""
    return any(step.redirects_uses and step.picks_uses for step in effects_of(case))


def may_fold(case: Case, top: Operation) -> bool:
    """Whether an op with a folder may be folded, by a conversion or as a pattern creates it."""
    effects = effects_of(case)
    folders = any(map(has_folder, {op.name for op in top.walk()} | created_names(effects)))
    return folders and (case.conversion.folding != "never" or any(each.folds for each in effects))


def closure(starts: Iterable[T], successors: Callable[[T], Sequence[T]]) -> Iterator[T]:
    """All that can be reached from `starts`, once each, depth first and from left to right."""
    seen: set[T] = set()
    pending = list(starts)[::-1]
    while pending:
        if (each := pending.pop()) not in seen:
            seen.add(each)
            yield each
            pending += reversed(successors(each))
