"""Rewords a pattern's steps, so that it builds the same IR by way of detached ops."""

from __future__ import annotations

from typing import Any

from msgspec.structs import astuple, replace

from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies.choices import Stream


def with_detached_ops(draw: Stream, steps: list[lang.Step]) -> list[lang.Step]:
    """Some ops are created detached, and inserted once the steps that fill them are done."""
    for index in reversed(range(len(steps))):
        step = steps[index]
        if isinstance(step, lang.Create) and draw[index].chance(70 if step.regions else 15):
            filled = _end_of_filling(steps, index)
            steps = _with_step(steps, filled, lang.Insert(ref.Created(index), step.at))
            steps[index] = replace(step, detached=True, at=ref.BEFORE_ROOT)
    return steps


def _end_of_filling(steps: list[lang.Step], maker: int) -> int:
    """The first later step that does not put something into the new op."""
    inside: set[ref.Node] = {ref.Created(maker)}
    for index in range(maker + 1, len(steps)):
        match steps[index]:
            case lang.CreateBlock(op=home) | lang.InlineRegion(into=home) if home in inside:
                inside.add(ref.CreatedBlock(index))
            case lang.CloneRegion(into=home) if home in inside:
                pass
            case lang.Create(at=ref.End(block)) | lang.Insert(at=ref.End(block)) if block in inside:
                pass
            case lang.Create(detached=True):
                pass
            case _:
                return index
    return len(steps)


def _with_step(steps: list[lang.Step], position: int, new: lang.Step) -> list[lang.Step]:
    def renumbered(part: Any) -> Any:
        if isinstance(part, ref.StepRef):
            return type(part)(part.step + (part.step >= position))
        if isinstance(part, ref.Node):
            return type(part)(*map(renumbered, astuple(part)))
        return tuple(map(renumbered, part)) if isinstance(part, tuple) else part

    return [*steps[:position], new, *map(renumbered, steps[position:])]
