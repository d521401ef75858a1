"""A case: IR, and all that a driver needs to run on it. It is plain data, with a JSON form."""

# ruff: noqa: RUF012 (msgspec gives each instance its own copy of an empty default)

from __future__ import annotations

from typing import Annotated, Literal

import msgspec

from refmodel.patterns.converter import Converter
from refmodel.patterns.language import Pattern
from refmodel.patterns.references import Data

FORMAT = 1

Driver = Literal["verify", "greedy", "conversion", "walk"]
DRIVERS: tuple[Driver, ...] = ("verify", "conversion", "greedy", "walk")

Claim = Literal["terminating", "confluent", "meaning-preserving"]
"""What a case's author knows of its patterns. Some laws hold only under a claim."""

Limit = Annotated[int, msgspec.Meta(ge=0)] | None


class Legality(Data, frozen=True):
    """What a target says of some ops.

    A `dynamic` op is legal if it has `attribute` (when given) and the converter keeps every type
    of the parts listed in `types`; otherwise it is illegal. `arguments` are those of every block
    of its regions, and `signature` is the `function_type` of a function. `recursive`, for a rule
    on one op, makes all within a legal instance legal.
    """

    action: Literal["legal", "illegal", "dynamic"]
    attribute: str | None = None
    types: tuple[Literal["operands", "results", "arguments", "signature"], ...] = ()
    recursive: bool = False


class Target(Data, frozen=True):
    """Legality by op name, else by dialect. An op that neither lists is unknown.

    `unknown` is a `dynamic` rule for all such ops, as set by `markUnknownOpDynamicallyLegal`.
    """

    ops: dict[str, Legality] = {}
    dialects: dict[str, Legality] = {}
    unknown: Legality | None = None

    def __post_init__(self) -> None:
        if self.unknown and self.unknown.action != "dynamic":
            raise ValueError("the rule for unknown ops must be dynamic")


class ConversionConfig(Data, frozen=True, omit_defaults=False):
    """The defaults are MLIR's. It runs on `ops`, a list of ids, or else on the top op."""

    mode: Literal["partial", "full", "analysis"] = "partial"
    rollback: bool = True
    folding: Literal["never", "before-patterns", "after-patterns"] = "before-patterns"
    build_materializations: bool = True
    # Unlike a null, this default is never sent, so adapters that predate the field do not meet it.
    ops: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)] | msgspec.UnsetType = msgspec.UNSET


class RegionRef(Data, frozen=True, omit_defaults=False):
    """A region of the op whose id is `op`."""

    op: str
    region: int = 0


class GreedyConfig(Data, frozen=True, omit_defaults=False):
    """The defaults are MLIR's. A null limit is no limit.

    With `ops`, a list of ids, the op-based driver runs. Otherwise the region driver runs on
    `region`, which must belong to an isolated op, and is by default the top op's first.
    `cse` is `enableCSEBetweenIterations`, which is off if left out.
    """

    ops: tuple[str, ...] | None = None
    region: RegionRef | None = None
    scope: RegionRef | None = None
    top_down: bool = False
    strictness: Literal["any-op", "existing-and-new-ops", "existing-ops"] = "any-op"
    max_iterations: Limit = 10
    max_rewrites: Limit = None
    fold: bool = True
    merge_constants: bool = True
    simplify: Literal["disabled", "normal", "aggressive"] = "aggressive"
    cse: bool | msgspec.UnsetType = msgspec.UNSET

    def __post_init__(self) -> None:
        # Only `true` is ever sent, so adapters that predate the field do not meet it.
        if self.cse is False:
            msgspec.structs.force_setattr(self, "cse", msgspec.UNSET)


class Case(Data, frozen=True, omit_defaults=False, kw_only=True):
    """`ir` is one `builtin.module` in generic form. Each op and block argument has an id of its
    own as its location, `loc("id")`. Only the config of the case's driver is read.
    """

    format: int = FORMAT
    driver: Driver
    ir: str
    patterns: tuple[Pattern, ...] = ()
    target: Target = Target()
    converter: Converter = Converter()
    conversion: ConversionConfig = ConversionConfig()
    greedy: GreedyConfig = GreedyConfig()
    listener: bool = False
    claims: tuple[Claim, ...] = ()

    @property
    def config(self) -> Data | None:
        """The config of the case's driver, from the field of that name. Some drivers have none."""
        return getattr(self, self.driver, None)

    @property
    def converters(self) -> list[Converter]:
        return [self.converter, *filter(None, (each.own_converter for each in self.patterns))]

    def seen_by(self, pattern: Pattern) -> Case:
        """The case with the converter that this pattern's steps and references use."""
        own = pattern.own_converter
        return msgspec.structs.replace(self, converter=own) if own else self

    def driver_converter(self, pattern: Pattern) -> Converter | None:
        """The converter that the driver uses for this pattern's adaptor and casts."""
        return (pattern.own_converter or self.converter) if pattern.converter else None

    def has_specified_ir(self, status: str, failure: str | None) -> bool:
        """Whether a run with this status and failure promises anything about the IR it leaves."""
        if self.driver == "conversion" and status == "failure":
            return self.conversion.rollback and failure == "illegal-op"
        return status in ("success", "failure")
