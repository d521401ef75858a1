"""The plan of a composed pattern: new steps, or those of other patterns in a new arrangement."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

from msgspec import structs

from refmodel.capabilities import Capabilities
from refmodel.case import Case
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies.choices import Stream
from strategies.composer.stage import Stage
from strategies.composer.steps import MOVES, Move, perhaps_detached

ON_OPERANDS = ("modify", "modify", "replace")
"""The steps with which a pattern that applies again and again usually makes its progress."""

ON_BLOCKS = ("erase_block", "inline_block", "move_block", "inline_region", "clone_region")
"""The steps that can stand alone on few ops, and so need more draws than the others."""

ON_SOME_USES = ("replace_uses_if", "replace_uses_except")
"""A conversion has these only without rollback. Few cases are such, so there they count more."""


@dataclass(frozen=True)
class Borrowed:
    """A step of another pattern. It is left out if a step that it refers to was."""

    source: lang.Pattern
    index: int
    is_retargeted: bool = False
    is_detached: bool = False

    def __call__(self, stage: Stage) -> None:
        try:
            step = self._renumbered(self.source.steps[self.index], stage)
        except KeyError:
            return
        if self.is_retargeted:
            step = _retargeted(step, stage)
        if self.is_detached and isinstance(step, lang.Create) and not step.successors:
            step = perhaps_detached(stage, step, 100 if step.regions else 30)
        stage.numbers[self.source.name, self.index] = stage.add(step)

    def _renumbered(self, part: Any, stage: Stage) -> Any:
        if isinstance(part, ref.StepRef):
            return type(part)(stage.numbers[self.source.name, part.step])
        if isinstance(part, ref.Node):
            return type(part)(*self._renumbered(structs.astuple(part), stage))
        if isinstance(part, tuple):
            return tuple(self._renumbered(each, stage) for each in part)
        return part


def _retargeted(step: lang.Step, stage: Stage) -> lang.Step:
    """With another place, or else another op."""
    for field in {"at", "to"}.intersection(step.__struct_fields__):
        return structs.replace(step, **{field: stage.place()})
    other = stage.one_of(stage.ops())
    return structs.replace(step, op=other) if other and hasattr(step, "op") else step


def kinds_of_step(case: Case, able: Capabilities) -> list[str]:
    """The kinds of step that can be lawful with the case's driver and mode, as a pool to draw."""
    in_conversion = case.driver == "conversion"
    steps = (each for each in get_args(lang.Step) if in_conversion or not each.conversion_only)
    kinds = [step.tag() for step in steps if f"step:{step.tag()}" in able]
    if in_conversion and case.conversion.rollback:
        return [kind for kind in kinds if kind not in ON_SOME_USES]
    again = [kind for kind in ON_SOME_USES if in_conversion and kind in kinds] * 3
    return [kind for kind in kinds if kind != "fail"] + again


def new_steps(draw: Stream, kinds: Sequence[str], is_tied: bool) -> list[Move]:
    if not is_tied:
        kinds = [*kinds, *[kind for kind in ON_OPERANDS if kind in kinds] * 10]
    count = draw.pick((1, 2, 2, 3, 3, 4, 5) if is_tied else (1, 1, 2))
    return [MOVES[draw.pick(kinds)] for _ in range(count)]


def solo_step(draw: Stream, kinds: Sequence[str]) -> Move:
    return MOVES[draw.pick([*kinds, *[kind for kind in ON_BLOCKS if kind in kinds] * 6])]


def varied_steps(
    draw: Stream, sources: Sequence[lang.Pattern], kinds: Sequence[str], detached: bool
) -> list[Move]:
    """The steps of the first source, with one or two changes."""

    def borrowed(source: lang.Pattern) -> list[Move]:
        return [Borrowed(source, index, is_detached=detached) for index in range(len(source.steps))]

    moves = borrowed(sources[0])
    if detached:
        moves.insert(-1 if draw.chance(70) else 1 + draw.below(len(moves) or 1), MOVES["insert"])
    for _ in range(draw.pick((0, 0, 1) if detached else (1, 1, 2))):
        at, to = draw.below(len(moves) or 1), draw.below(len(moves) + 1)
        chosen = moves[at : at + 1]
        match draw.pick(("drop", "repeat", "reorder", "retarget", "splice", "add", "isolate")):
            case "drop":
                del moves[at : at + 1]
            case "repeat":
                moves[to:to] = chosen
            case "reorder":
                del moves[at : at + 1]
                moves[to:to] = chosen
            case "retarget":
                moves[at : at + 1] = (
                    replace(each, is_retargeted=True)
                    for each in chosen
                    if isinstance(each, Borrowed)
                )
            case "splice":
                moves[to:] = borrowed(draw.pick(sources))[draw.below(2) :]
            case "add":
                moves.insert(to, MOVES[draw.pick(kinds)])
            case "isolate":
                moves = chosen
    return moves
