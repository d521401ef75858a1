"""What the drivers say as they work. The trace, the listener and `explain` subscribe to it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal

import msgspec

from refmodel.ir.core import Block, Operation, Value
from refmodel.patterns.language import Pattern

Verdict = Literal["ignored", "legal", "recursively legal", "legalized", "not legalized"]
Cause = Literal["the pattern failed", "a product stays illegal", "the conversion failed"]


class Event(msgspec.Struct): ...


Emit = Callable[[Event], None]


class OpEvent(Event):
    op: Operation


class BlockEvent(Event):
    block: Block


# A replacement or an erasure is emitted just before it happens, and any other change just after.
class OpInserted(OpEvent): ...


class OpMoved(OpEvent): ...


class OpModified(OpEvent): ...


class OpReplaced(OpEvent): ...


class OpErased(OpEvent): ...


class BlockInserted(BlockEvent): ...


class BlockMoved(BlockEvent): ...


class BlockErased(BlockEvent): ...


class ConstantHoisted(OpEvent):
    """The greedy driver moved a constant, which is no reason to visit it again."""


class FolderApplied(OpEvent):
    """The op's folder gave a result. The driver may yet be unable to use it."""


class PatternBegan(OpEvent):
    pattern: Pattern


class PatternCalled(OpEvent):
    """The pattern's own code starts. Only a conversion has an adaptor."""

    pattern: Pattern
    adaptor: Sequence[Sequence[Value]] | None


class ReplacementAsked(Event):
    """A conversion pattern asks that each group of `new` stand for a value of `old`."""

    old: Sequence[Value]
    new: Sequence[Sequence[Value]]


class PatternReturned(Event):
    result: Literal["no-match", "failed", "applied"]


class PatternEnded(OpEvent):
    """In a conversion, a pattern succeeds only once all that it produced is legal."""

    pattern: Pattern
    success: bool


class PatternSkipped(Event):
    pattern: Pattern
    reason: Literal["recursion", "operands"]


class OpVisited(OpEvent): ...


class OpJudged(OpEvent):
    verdict: Verdict


class OpFolded(OpEvent):
    in_place: bool


class RolledBack(Event):
    entries: Sequence[object]
    cause: Cause


class Materialized(OpEvent):
    """The converter was asked for the real thing in place of a cast of `original`."""

    kind: Literal["source", "target"]
    original: Value
    built: bool
