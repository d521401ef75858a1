"""Decodes choices into a greedy case: a program, a config, and patterns that suit both."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from refmodel import dialect
from refmodel.case import Case, Claim, GreedyConfig, RegionRef
from refmodel.greedy.run import Extent
from refmodel.ir.core import Operation
from refmodel.ir.printer import print_op
from strategies.choices import Choices, Profile, Row
from strategies.greedy import templates
from strategies.greedy.patterns import Demands, PatternSet
from strategies.greedy.programs import fork, rotate, tie_knot, use_every_result
from strategies.programs import Shape, build_program

KIND_MIXES = (
    ("op", "op", "pure", "copy", "const", "add"),
    ("op", "op", "const", "const", "const", "add", "add", "add"),
    ("op", "op", "op", "pure", "copy", "copy"),
    ("op", "op", "pure", "copy", "const", "const", "add", "cast", "cast", "unregistered"),
)
TYPE_MIXES = (("i32",), ("i32",), ("i32", "i64"), ("i32", "f32", "tuple<i32, i32>"))
DIALECT_MIXES = (("hi",), ("hi",), ("hi", "hi", "hi", "mid", "lo"))
CONFLUENT = (
    templates.Template(templates.rename, (*templates.PLAIN, *templates.HOLDERS), lowers=True),
    templates.Template(templates.mark, (*templates.PLAIN, *templates.HOLDERS)),
)
"""With guards that stay true once true, these commute, also with erasing dead ops."""
WITHOUT_MERGING = ("greedy:no-fold", "greedy:keep-constants")


@dataclass(frozen=True)
class Features:
    looping: bool
    confluent: bool
    meaning: bool
    listener: bool
    benefit: bool
    ops: bool
    region: bool
    scope: bool
    strictness: bool
    limits: bool
    top_down: bool
    fold: bool
    merge_constants: bool
    simplify: bool
    merge_blocks: bool
    live: bool
    forks: bool
    few_patterns: bool


def draw_features(row: Row, profile: Profile) -> Features:
    def switch(feature: str, percent: int) -> bool:
        return profile.switch(row, feature, percent, f"greedy:{feature}")

    def either(feature: str, percent: int, opposite: str) -> bool:
        return switch(feature, percent) or f"greedy:{opposite}" not in profile.capabilities

    can_limit = "greedy:limits" in profile.capabilities and "limits" not in profile.off
    loops = row.chance(10) or "terminating" in profile.off
    looping = loops and can_limit and not profile.on & {"terminating", "confluent"}
    confluent = profile.switch(row, "confluent", 6, *WITHOUT_MERGING) and not looping
    # The claim of confluence is for the plain region driver, so it gives way to a forced switch.
    if "confluent" not in profile.on and profile.on - {"terminating", "meaning", "listener"}:
        confluent = False
    simplify, strictness = switch("simplify", 65), switch("strictness", 25) and not confluent
    return Features(
        looping=looping,
        confluent=confluent,
        meaning=profile.switch(row, "meaning", 35),
        listener=profile.switch(row, "listener", 40, "listener"),
        benefit=profile.switch(row, "benefit", 50, "benefit"),
        # A strict mode excludes more when the driver starts from a few ops.
        ops=switch("ops", 65 if strictness else 20) and not confluent,
        region=profile.switch(row, "region", 25),
        scope=switch("scope", 15) and not confluent,
        strictness=strictness,
        limits=switch("limits", 25) or looping,
        top_down=either("top-down", 50, "bottom-up"),
        fold=either("fold", 70, "no-fold") and not confluent,
        merge_constants=either("merge-constants", 60, "keep-constants") and not confluent,
        simplify=simplify,
        merge_blocks=switch("merge-blocks", 60) and simplify and not confluent,
        live=profile.switch(row, "live", 35),
        forks=profile.switch(row, "forks", 40) and "blocks" not in profile.off,
        few_patterns=profile.switch(row, "few-patterns", 8) and not looping,
    )


def draw_shape(row: Row, profile: Profile, features: Features) -> Shape:
    def switch(feature: str, percent: int) -> bool:
        return profile.switch(row, feature, percent)

    kinds = row.pick(KIND_MIXES) + ("const",) * 3 * switch("constants", 10)
    kinds += ("cast",) * 3 * switch("casts", 10)
    return Shape(
        types=row.pick(TYPE_MIXES),
        kinds=kinds + ("unregistered",) * switch("unregistered", 10),
        dialects=row.pick(DIALECT_MIXES),
        regions=switch("regions", 65),
        isolated=switch("isolated", 35),
        graphs=switch("graphs", 25),
        blocks=switch("blocks", 55),
        unreachable=switch("unreachable", 25) and not features.confluent,
        cycles=switch("cycles", 30),
        jumps=switch("jumps", 15),
        top_level=switch("top_level", 20),
        twins=switch("twins", 50),
    )


def draw_config(row: Row, features: Features, module: Operation) -> GreedyConfig:
    strictness: Literal["existing-and-new-ops", "existing-ops"]
    strictness = row.pick(("existing-and-new-ops", "existing-ops"))
    iterations, rewrites = draw_limits(row, features)
    ops, region, scope = (draw_ops if features.ops else draw_region)(row, features, module)
    level: Literal["normal", "aggressive"] = "aggressive" if features.merge_blocks else "normal"
    return GreedyConfig(
        ops=ops,
        region=region,
        scope=scope,
        top_down=features.top_down,
        strictness=strictness if features.strictness else "any-op",
        max_iterations=iterations,
        max_rewrites=rewrites,
        fold=features.fold,
        merge_constants=features.merge_constants,
        simplify=level if features.simplify else "disabled",
    )


def draw_limits(row: Row, features: Features) -> tuple[int | None, int | None]:
    iterations = row.pick((10, 2, 1, 3, 2, 1, 4, None, None, 0))
    rewrites = row.pick((None, 1, 2, 3, 5, 8, 13, None, None, 0))
    if features.looping:
        return (3 if iterations is None else iterations), (6 if rewrites is None else rewrites)
    return (iterations, rewrites) if features.limits else (None, None)


Selection = tuple[tuple[str, ...] | None, RegionRef | None, RegionRef | None]
"""A config's `ops`, `region` and `scope`."""


def regions_of(ops: Sequence[Operation]) -> list[RegionRef]:
    return [
        RegionRef(op.id, index)
        for op in ops
        for index, region in enumerate(op.regions)
        if region.ops()
    ]


def draw_ops(row: Row, features: Features, module: Operation) -> Selection:
    """Ops from one region, in either order, with a scope that is that region or one around it."""
    by_id = {op.id: op for op in module.walk()}
    regions = regions_of(module.walk())
    if not regions:
        return (), None, None
    home = row.pick(regions[1:] or regions)
    around = [
        RegionRef(op.parent.id, op.parent.regions.index(op.region))
        for op in by_id[home.op].ancestors()
        if op.parent and op.region
    ]
    scope = row.pick([home, home, *around])
    share, backwards = row.pick((100, 60, 35)), row.chance(50)
    within = by_id[home.op].regions[home.region].walk()
    ids = [op.id for op in within if row.chance(share)]
    return tuple(ids[::-1] if backwards else ids), None, scope if features.scope else None


def draw_region(row: Row, features: Features, module: Operation) -> Selection:
    """The module's region or a function's, with a scope within it or the module's around it."""
    functions = [op for op in module.children() if dialect.traits(op).isolated]
    region = row.pick(regions_of(functions) or [None])
    if not features.region:
        region = None
    if not features.scope:
        return None, region, None
    within = Extent(GreedyConfig(region=region), module).ops
    scopes = regions_of([op for op in within if outlives_simplification(op)])
    return None, region, row.pick([*scopes, *scopes, RegionRef(module.id)])


def outlives_simplification(op: Operation) -> bool:
    """The op that holds the scope must not be erased, as dead or as unreachable."""
    blocks = (each.block for each in op.ancestors())
    in_entry_blocks = all(block.is_entry for block in blocks if block)
    return in_entry_blocks and not dialect.traits(op).recursive_effects


def draw_program(choices: Choices, shape: Shape, features: Features) -> Operation:
    module = build_program(Row(choices.header[:16]), choices.ops, shape)
    if features.live:
        use_every_result(module)
    row = Row(choices.header[160:255])
    if row.chance(50) and shape.cycles:
        tie_knot(row, module, shape.kinds)
    for number in range(row.pick((1, 1, 2, 3)) if features.forks else 0):
        row.pick((fork, fork, rotate))(row, module, f"f{number}")
    return module


def decode(choices: Choices, profile: Profile) -> Case:
    header = choices.header
    features = draw_features(Row(header[16:40]), profile)
    shape = draw_shape(Row(header[40:60]), profile, features)
    module = draw_program(choices, shape, features)
    config = draw_config(Row(header[60:160]), features, module)
    extent = Extent(config, module)
    narrowed = config.scope is not None and config.ops is None
    demands = Demands(
        profile.capabilities,
        features.meaning,
        features.confluent,
        features.benefit,
        local=narrowed,
        may_move_uses=not (shape.cycles and shape.unreachable),
        spared_kinds=("func",) if narrowed and config.region else (),
    )
    # Where a config excludes ops, patterns for them show whether it does.
    patterns = PatternSet(
        extent.all_ops[1:] if features.scope or features.ops else extent.ops, demands
    )
    # With one pattern or none, a lone kind of change must show in the outcome.
    rows = choices.patterns[: header[-1] % 2] if features.few_patterns else choices.patterns
    for index, data in enumerate(rows):
        loops = features.looping and index == len(rows) - 1
        usual = CONFLUENT if features.confluent else templates.TEMPLATES
        patterns.add(Row(data), templates.LOOPS if loops else usual)
    claims: dict[Claim, bool] = {
        "terminating": not features.looping,
        "confluent": features.confluent,
        "meaning-preserving": features.meaning,
    }
    return Case(
        driver="greedy",
        ir=print_op(module, ids=True),
        patterns=tuple(patterns.patterns),
        greedy=config,
        listener=features.listener,
        claims=tuple(claim for claim, holds in claims.items() if holds),
    )
