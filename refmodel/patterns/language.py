"""A pattern is a root, a benefit, guards, and steps that are each one rewriter call."""

# ruff: noqa: RUF012 (msgspec gives each instance its own copy of an empty default)

from __future__ import annotations

from functools import cached_property
from itertools import takewhile
from typing import Annotated, ClassVar, Literal

import msgspec

from refmodel.patterns.converter import Converter
from refmodel.patterns.effects import Effects
from refmodel.patterns.references import (
    BEFORE_ROOT,
    ROOT,
    Arguments,
    BlockRef,
    Body,
    Data,
    Node,
    OpRef,
    Place,
    Types,
    Values,
)


class Named(Node, frozen=True):
    """`op` has one of these names."""

    names: tuple[str, ...]
    op: OpRef = ROOT


class HasAttribute(Node, frozen=True):
    """`op` has the attribute or property `name`, with the text `value` if that is given."""

    name: str
    value: str | None = None
    op: OpRef = ROOT


class HasBlocks(Node, frozen=True):
    """`op` has a region for each count, with that many blocks."""

    counts: tuple[int, ...] = ()
    op: OpRef = ROOT


class SameTypes(Node, frozen=True):
    """Two lists of types are equal when flattened."""

    left: tuple[Types, ...] = ()
    right: tuple[Types, ...] = ()


class Overlap(Node, frozen=True):
    """Some value is in both."""

    left: Values
    right: Values


class Unused(Node, frozen=True):
    """None of the values has a use. For greedy only: a conversion's use lists lag behind."""

    values: Values


class Not(Node, frozen=True):
    """The guard is false, perhaps because it names nothing."""

    guard: Guard


Guard = Named | HasAttribute | HasBlocks | SameTypes | Overlap | Unused | Not


class Call:
    """What a step declares about itself, for capabilities, laws, the reducer and printing."""

    __slots__ = ()
    defines: ClassVar[Literal["op", "block", "values"] | None] = None  # For later steps.
    conversion_only: ClassVar[bool] = False

    @property
    def effects(self) -> Effects:
        return Effects()

    def needs(self, driver: str) -> list[str]:
        """The capabilities that it needs besides `step:KIND`."""
        return []


class Create(Node, Call, frozen=True):
    """`create` an op with empty regions. Its id is `ROOT/PATTERN.STEP`.

    With `like`, it starts from that op's attributes, properties and successors. A `detached` op
    is made by `Operation::create`, unknown to the rewriter, and `at` is not read. Later steps may
    fill its regions and `insert` it. If none does, it stops using any value or block when the
    pattern returns.
    """

    defines = "op"
    name: str
    operands: tuple[Values, ...] = ()
    types: tuple[Types, ...] = ()
    like: OpRef | None = None
    attributes: dict[str, str] = {}
    properties: dict[str, str] = {}
    successors: tuple[BlockRef, ...] = ()
    regions: Annotated[int, msgspec.Meta(ge=0, le=64)] = 0
    at: Place = BEFORE_ROOT
    detached: bool = False

    def needs(self, driver: str) -> list[str]:
        return ["step:insert"] if self.detached else []

    @property
    def effects(self) -> Effects:
        return Effects(
            makes=self.name,
            places_at=None if self.detached else self.at,
            operands=self.operands,
            successors=self.successors,
        )


class CreateOrFold(Node, Call, frozen=True):
    """`createOrFold` an op without regions. Its values are the results, or what they fold to."""

    defines = "values"
    name: str
    operands: tuple[Values, ...] = ()
    types: tuple[Types, ...] = ()
    at: Place = BEFORE_ROOT

    @property
    def effects(self) -> Effects:
        return Effects(makes=self.name, folds=True, places_at=self.at)


class Insert(Node, Call, frozen=True):
    """`insert` an op that an earlier step created detached."""

    op: OpRef
    at: Place = BEFORE_ROOT

    @property
    def effects(self) -> Effects:
        return Effects(places_at=self.at)


class Clone(Node, Call, frozen=True):
    """`clone` an op. The copy's id is `ROOT/PATTERN.STEP`.

    Each op and block argument within the copy has that id, `/`, and the id of its original.
    """

    defines = "op"
    op: OpRef = ROOT
    at: Place = BEFORE_ROOT

    @property
    def effects(self) -> Effects:
        return Effects(copies=self.op, places_at=self.at)


class Replace(Node, Call, frozen=True):
    """`replaceOp`: one value for each result."""

    values: tuple[Values, ...] = ()
    op: OpRef = ROOT

    @property
    def effects(self) -> Effects:
        return Effects(removes=self.op, replaces=True)


class ReplaceWithMultiple(Node, Call, frozen=True):
    """`replaceOpWithMultiple`: one group for each result."""

    conversion_only = True
    values: tuple[Values, ...] = ()
    op: OpRef = ROOT

    @property
    def effects(self) -> Effects:
        return Effects(removes=self.op, replaces=True)


class ReplaceUses(Node, Call, frozen=True):
    """`replaceAllUsesWith` on one value. Only a conversion takes other than one replacement."""

    value: Values
    values: tuple[Values, ...] = ()

    def needs(self, driver: str) -> list[str]:
        return ["conversion:replace-uses"] if driver == "conversion" else []

    @property
    def effects(self) -> Effects:
        return Effects(redirects_uses=self.value)


class ReplaceUsesIf(Node, Call, frozen=True):
    """`replaceUsesWithIf`, for the users with one of these names. Rollback mode forbids it."""

    value: Values
    values: tuple[Values, ...] = ()
    users: tuple[str, ...] = ()

    def needs(self, driver: str) -> list[str]:
        return ["conversion:replace-uses"] if driver == "conversion" else []

    @property
    def effects(self) -> Effects:
        return Effects(redirects_uses=self.value, picks_uses=True)


class ReplaceUsesExcept(Node, Call, frozen=True):
    """`replaceAllUsesExcept`, with one new value and one spared `op`. Rollback mode forbids it."""

    value: Values
    values: tuple[Values, ...] = ()
    op: OpRef = ROOT

    def needs(self, driver: str) -> list[str]:
        return ["conversion:replace-uses"] if driver == "conversion" else []

    @property
    def effects(self) -> Effects:
        return Effects(redirects_uses=self.value, picks_uses=True)


class Erase(Node, Call, frozen=True):
    """`eraseOp`."""

    op: OpRef = ROOT

    @property
    def effects(self) -> Effects:
        return Effects(removes=self.op)


class EraseOperands(Node, Call, frozen=True):
    """The rewriter's `eraseOperands`, for those at these positions. `segments` shrink with them."""

    indices: tuple[Annotated[int, msgspec.Meta(ge=0)], ...] = ()
    op: OpRef = ROOT

    @property
    def effects(self) -> Effects:
        return Effects(modifies=self.op, picks_uses=True) if self.indices else Effects()


class Modify(Node, Call, frozen=True):
    """`startOpModification`, the changes, then `finalizeOpModification` or `cancelOpModification`.

    A null attribute or property is removed. `sync_function_type` sets the property
    `function_type` to `(types of the entry block's arguments) -> ()`.
    """

    op: OpRef = ROOT
    attributes: dict[str, str | None] = {}
    properties: dict[str, str | None] = {}
    operands: tuple[Values, ...] | None = None
    successors: tuple[BlockRef, ...] | None = None
    sync_function_type: bool = False
    cancel: bool = False

    @property
    def effects(self) -> Effects:
        if self.cancel:
            return Effects()
        return Effects(modifies=self.op, operands=self.operands, successors=self.successors or ())


class MoveOp(Node, Call, frozen=True):
    """`moveOpAfter` for a place after an op, and otherwise `moveOpBefore`."""

    to: Place
    op: OpRef = ROOT

    @property
    def effects(self) -> Effects:
        return Effects(moves=self.op, places_at=self.to)


class CreateBlock(Node, Call, frozen=True):
    """`createBlock` before the block `before`, or else at the end of a region of `op`.

    Its arguments have the id `ROOT/PATTERN.STEP`. A `detached` block is made in a new region that
    no op holds, and a later step must move, inline or erase it.
    """

    defines = "block"
    op: OpRef = ROOT
    region: int = 0
    before: BlockRef | None = None
    types: tuple[Types, ...] = ()
    detached: bool = False

    def needs(self, driver: str) -> list[str]:
        return ["detached-blocks"] if self.detached else []

    @property
    def effects(self) -> Effects:
        return Effects(adds_blocks=None if self.detached else self.before or self.op)


class EraseBlock(Node, Call, frozen=True):
    """`eraseBlock`."""

    block: BlockRef

    @property
    def effects(self) -> Effects:
        return Effects(removes_block=self.block)


class SplitBlock(Node, Call, frozen=True):
    """`splitBlock`: the ops from `at` on go to a new block."""

    defines = "block"
    at: Place = BEFORE_ROOT

    @property
    def effects(self) -> Effects:
        return Effects(adds_blocks=self.at)


class InlineBlock(Node, Call, frozen=True):
    """`inlineBlockBefore`. At the end of a block, this is `mergeBlocks`."""

    block: BlockRef
    arguments: tuple[Values, ...] = ()
    at: Place = BEFORE_ROOT

    @property
    def effects(self) -> Effects:
        uses = Arguments(self.block)
        return Effects(places_at=self.at, redirects_uses=uses, removes_block=self.block)


class MoveBlock(Node, Call, frozen=True):
    """`moveBlockBefore`."""

    block: BlockRef
    before: BlockRef

    @property
    def effects(self) -> Effects:
        return Effects(adds_blocks=self.before, moves_blocks=self.block)


class InlineRegion(Node, Call, frozen=True):
    """`inlineRegionBefore` the block `before`, or else the end of a region of `into`."""

    op: OpRef = ROOT
    region: int = 0
    into: OpRef = ROOT
    into_region: int = 0
    before: BlockRef | None = None

    @property
    def effects(self) -> Effects:
        first = Body(self.op, self.region)
        return Effects(adds_blocks=self.before or self.into, moves_blocks=first)


class CloneRegion(Node, Call, frozen=True):
    """`cloneRegionBefore`, with the fields of `inline_region`. The region must have a block.

    Each op and block argument of the copy has the id `ROOT/PATTERN.STEP/`, then its original's.
    """

    op: OpRef = ROOT
    region: int = 0
    into: OpRef = ROOT
    into_region: int = 0
    before: BlockRef | None = None

    @property
    def effects(self) -> Effects:
        return Effects(copies=self.op, adds_blocks=self.before or self.into)


class Retype(Node, frozen=True):
    """The argument becomes arguments of these types. With none, it is dropped."""

    types: tuple[Types, ...] = ()


class Remap(Node, frozen=True):
    """The argument is dropped, and these values take its place."""

    values: tuple[Values, ...]


class ConvertSignature(Node, Call, frozen=True):
    """`applySignatureConversion`, with the pattern's converter if it has one.

    `arguments` has an entry for each of the block's arguments; `append` adds new ones.
    """

    defines = "block"
    conversion_only = True
    block: BlockRef
    arguments: tuple[Retype | Remap, ...] = ()
    append: tuple[Types, ...] = ()

    def needs(self, driver: str) -> list[str]:
        to_many = any(isinstance(each, Remap) and len(each.values) > 1 for each in self.arguments)
        return ["conversion:remap-to-n"] if to_many else []

    @property
    def effects(self) -> Effects:
        return Effects(converts=self.block)


class ConvertRegionTypes(Node, Call, frozen=True):
    """`convertRegionTypes` with the case's converter. If that fails, so does the pattern."""

    conversion_only = True
    op: OpRef = ROOT
    region: int = 0

    @property
    def effects(self) -> Effects:
        return Effects(converts=Body(self.op, self.region))


class ConvertFunction(Node, Call, frozen=True):
    """MLIR's own pattern for a function: it converts the type and the entry block's arguments.

    If a type fails to convert, so does the pattern.
    """

    conversion_only = True
    op: OpRef = ROOT

    @property
    def effects(self) -> Effects:
        return Effects(modifies=self.op, converts=Body(self.op))


class GetRemapped(Node, Call, frozen=True):
    """`getRemappedValues`: one value for each, as an adaptor would have it.

    If a type fails to convert, so does the pattern.
    """

    defines = "values"
    conversion_only = True
    values: tuple[Values, ...] = ()


class Legalize(Node, Call, frozen=True):
    """`legalize` an op and all within it. Unless it is `optional`, a failure fails the pattern."""

    conversion_only = True
    op: OpRef = ROOT
    optional: bool = False

    @property
    def effects(self) -> Effects:
        return Effects(legalizes=True)


class LegalizeRegion(Node, Call, frozen=True):
    """`legalize` each op of a region, once the pattern's converter has converted its entry."""

    conversion_only = True
    op: OpRef = ROOT
    region: int = 0
    optional: bool = False

    @property
    def effects(self) -> Effects:
        return Effects(converts=Body(self.op, self.region), legalizes=True)


class Fail(Node, Call, frozen=True):
    """Return failure, whatever the earlier steps did."""

    @property
    def effects(self) -> Effects:
        return Effects(fails=True)


Step = (
    Create
    | Clone
    | Replace
    | ReplaceWithMultiple
    | ReplaceUses
    | ReplaceUsesIf
    | ReplaceUsesExcept
    | Erase
    | Modify
    | MoveOp
    | CreateBlock
    | EraseBlock
    | SplitBlock
    | InlineBlock
    | MoveBlock
    | InlineRegion
    | ConvertSignature
    | ConvertRegionTypes
    | Fail
    | Insert
    | CloneRegion
    | CreateOrFold
    | ConvertFunction
    | GetRemapped
    | Legalize
    | LegalizeRegion
    | EraseOperands
)


class Pattern(Data, frozen=True, dict=True):
    """If every guard holds, the steps run in order and the pattern succeeds.

    A null `root` matches any op. The last five fields matter to a conversion only: `converter`
    gives the pattern the case's type converter, `one_to_one` leaves out the 1:N overload,
    `generated` declares the ops it makes, and `bounded` sets `hasBoundedRewriteRecursion`.
    For this pattern, `own_converter` takes the place of the case's converter in every respect.
    """

    name: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
    root: str | None
    steps: tuple[Step, ...] = ()
    guards: tuple[Guard, ...] = ()
    benefit: Annotated[int, msgspec.Meta(ge=0, le=65534)] = 1
    converter: bool = False
    one_to_one: bool = False
    generated: tuple[str, ...] = ()
    bounded: bool = False
    own_converter: Converter | None = None

    @cached_property
    def effects(self) -> list[Effects]:
        return [step.effects for step in self.steps]

    @property
    def legalizes(self) -> bool:
        return any(each.legalizes for each in self.effects)

    @property
    def fails(self) -> bool:
        return any(each.fails for each in self.effects)

    @property
    def leaves_op_detached(self) -> bool:
        steps = list(takewhile(lambda step: not isinstance(step, Fail), self.steps))
        detached = sum(isinstance(step, Create) and step.detached for step in steps)
        return detached > sum(isinstance(step, Insert) for step in steps)
