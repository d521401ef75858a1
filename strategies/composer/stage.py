"""What the next step of a pattern may name, in the IR as the steps so far have left it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from refmodel.checks.dominance import NearbyDominance
from refmodel.dialect import is_driver_cast
from refmodel.ir.core import Block, InsertPoint, Operation, Type, Value
from refmodel.ir.traits import traits
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.matcher import UnresolvedError
from refmodel.rewriting.steps import Rewrite
from strategies.choices import Stream

R = TypeVar("R")
T = TypeVar("T")

DEFINERS = tuple(ref.Definer(ref.Pick(ref.Operands(), index)) for index in range(2))
BEHIND = tuple(map(ref.Operands, DEFINERS))
"""The values that a pattern gets by looking through its operands, as many real ones do."""


class StepFailed(Exception):
    """The pattern returns failure here, so it has no further step."""


class Stage:
    """`looks_around` lets the steps name the root's neighbours, besides its contents.

    With `prepares`, an op or block may be made for a step even if the IR has one that would do.
    """

    draw: Stream

    def __init__(
        self, rewrite: Rewrite, able: frozenset[str], looks_around: bool, prepares: bool
    ) -> None:
        self.rewrite, self.find, self.able = rewrite, rewrite.find, able
        self.case = rewrite.context.case
        self.in_conversion = self.case.driver == "conversion"
        self.looks_around, self.prepares = looks_around, prepares
        self.dominance = NearbyDominance()
        self.steps: list[lang.Step] = []
        self.homes: dict[ref.OpRef, ref.Place] = {}  # Where each detached op is meant to go.
        self.tails: dict[Block, ref.BlockRef] = {}  # What was split off each block.
        self.numbers: dict[object, int] = {}  # The position of each step that was borrowed.

    def add(self, step: lang.Step) -> int:
        """Carry out a step, and return its position."""
        position = self.rewrite.index = len(self.steps)
        self.steps.append(step)
        if not self.rewrite.perform(step):
            raise StepFailed
        return position

    def is_gone(self, op: Operation) -> bool:
        return self.rewrite.rewriter.is_gone(op)

    def ops(self) -> Iterator[tuple[ref.OpRef, Operation]]:
        """The ops that are still there. A conversion's use lists lag, so it gets no `User`."""
        names: list[ref.OpRef] = [ref.ROOT, *map(ref.Created, self.find.created_ops)]
        if self.looks_around:
            names += [*DEFINERS, ref.Last(ref.BlockOf()), *[ref.User()] * (not self.in_conversion)]
        for name, op in _resolved([*names, ref.Last(ref.Body())], self.find.op):
            is_sure = traits(op).terminator or not isinstance(name, ref.Last)
            if is_sure and not (self.is_gone(op) or is_driver_cast(op)):
                yield name, op

    def blocks(self) -> Iterator[tuple[ref.BlockRef, Block]]:
        names: list[ref.BlockRef] = [*map(ref.CreatedBlock, self.find.created_blocks)]
        for name, op in self.ops():
            names += [
                ref.BlockOf(name),
                *(ref.Successor(name, n) for n in range(len(op.successors))),
            ]
            for number, region in enumerate(op.regions):
                names += (ref.Body(name, number, index) for index in range(len(region.blocks)))
        for block, found in _resolved(names, self.find.block):
            if found.region and not (found.parent and self.is_gone(found.parent)):
                yield block, found

    def places(self) -> Iterator[tuple[ref.Place, InsertPoint]]:
        """The places where an op may stand, so none after a terminator."""
        names: list[ref.Place] = [ref.Here()] if "reference:here" in self.able else []
        names += (side(op) for op, _ in self.ops() for side in (ref.Before, ref.After))
        names += (end(block) for block, _ in self.blocks() for end in (ref.Start, ref.End))
        names += [ref.Before(ref.Parent())] * self.looks_around
        for place, at in _resolved(names, self.find.place):
            last = at.block.last
            if at.op or not (last and traits(last).terminator):
                yield place, at

    def values(self) -> Iterator[tuple[ref.Values, Value]]:
        names: list[ref.Values] = [ref.Adaptor(), *map(ref.Produced, self.find.produced)]
        names += (side(op) for op, _ in self.ops() for side in (ref.Operands, ref.Results))
        names += (ref.Arguments(block) for block, _ in self.blocks())
        for values, groups in _resolved(names, self.find.groups):
            for index, group in enumerate(groups):
                whole = ref.Pick(values, index)
                if len(group) == 1:
                    yield whole, group[0]
                elif "reference:member" in self.able:
                    yield from ((ref.Member(whole, n), value) for n, value in enumerate(group))

    def is_visible(self, value: Value, place: ref.Place) -> bool:
        """A driver may put its casts anywhere before the root, so they are sure only there."""
        if is_driver_cast(value.defining_op):
            return place == ref.BEFORE_ROOT
        block, before = self.find.place(place)
        if before is None and value.block is block:
            return True
        user = before or block.last or block.parent
        return bool(user and value.block and self.dominance.dominates_use(value, user))

    def one_of(self, named: Iterator[tuple[R, T]], fits: Callable[[T], object] = bool) -> R | None:
        """A name for something that fits. Something with many names is no more likely for that."""
        names: dict[T, list[R]] = {}
        for name, found in named:
            names.setdefault(found, []).append(name)
        fitting = [each for found, each in names.items() if fits(found)]
        return self.draw.pick(self.draw.pick(fitting)) if fitting else None

    def place(self) -> ref.Place:
        if self.draw.chance(65) or self.is_gone(self.find.root):
            return self.one_of(self.places()) or ref.BEFORE_ROOT
        return ref.BEFORE_ROOT

    def value(
        self, at: ref.Place, type: Type | None = None, fits: Callable[[Value], object] = bool
    ) -> ref.Values:
        """A value that can be used at that place, if need be from a new op."""

        def is_usable(value: Value) -> bool:
            return type in (None, value.type) and bool(fits(value)) and self.is_visible(value, at)

        named = list(self.values())
        behind = [
            each for each in named if isinstance(each[0], ref.Pick) and each[0].values in BEHIND
        ]
        found = self.one_of(iter(behind), is_usable) if behind and self.draw.chance(60) else None
        found = found or self.one_of(iter(named), is_usable)
        return found if found and not self.prefers_new(15) else self.new_value(at, type)

    def prefers_new(self, percent: int) -> bool:
        return self.prepares and self.draw.chance(percent)

    def new_value(self, at: ref.Place, type: Type | None) -> ref.Values:
        new = lang.Create("lo.pure", types=(type or self.type(),), at=at)
        return ref.Results(ref.Created(self.add(new)))

    def type(self) -> Type:
        """Mostly one that the converter has a rule for."""
        return self.draw.pick(["i32", *self.case.converter.rules])

    def some(self, make: Callable[[], T], counts: Sequence[int] = (1, 0, 1, 2)) -> tuple[T, ...]:
        return tuple(make() for _ in range(self.draw.pick(counts)))


def _resolved(names: Sequence[R], resolve: Callable[[R], T]) -> Iterator[tuple[R, T]]:
    for name in names:
        try:
            yield name, resolve(name)
        except UnresolvedError:
            continue
