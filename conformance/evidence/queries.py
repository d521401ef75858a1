"""Small questions that many laws ask about IR and about a case's patterns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from conformance.evidence.violation import Violation
from refmodel import dialect
from refmodel.case import Case
from refmodel.dialect.folders import has_folder
from refmodel.ir.core import Block, Operation, Region
from refmodel.ir.dominance import reachable_blocks
from refmodel.patterns.language import Create, CreateOrFold, Erase, Pattern, Replace, Step
from refmodel.patterns.references import ROOT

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


def steps_of(case: Case) -> list[Step]:
    return [step for pattern in case.patterns for step in pattern.steps]


def created_names(steps: Iterable[Step]) -> set[str]:
    return {step.name for step in steps if isinstance(step, Create | CreateOrFold)}


def with_step_on_root(case: Case, *kinds: type[Erase | Replace]) -> set[str]:
    """The names of the patterns that erase, or that replace, their root."""
    steps = ((pattern.name, step) for pattern in case.patterns for step in pattern.steps)
    return {name for name, step in steps if isinstance(step, kinds) and step.op == ROOT}


def may_fold(case: Case, top: Operation) -> bool:
    """Whether an op with a folder may be folded, by a conversion or as a pattern creates it."""
    names = {op.name for op in top.walk()} | created_names(steps_of(case))
    folders = any(map(has_folder, names))
    patterns_fold = any(isinstance(step, CreateOrFold) for step in steps_of(case))
    return folders and (patterns_fold or case.conversion.folding != "never")


def closure(starts: Iterable[T], successors: Callable[[T], Sequence[T]]) -> Iterator[T]:
    """All that can be reached from `starts`, once each, depth first and from left to right."""
    seen: set[T] = set()
    pending = list(starts)[::-1]
    while pending:
        if (each := pending.pop()) not in seen:
            seen.add(each)
            yield each
            pending += reversed(successors(each))
