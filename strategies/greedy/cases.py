"""Generates a greedy case: first the program, then the config, then the patterns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from refmodel.capabilities import Capabilities, optional
from refmodel.case import Case, Claim, GreedyConfig, RegionRef
from refmodel.greedy.extent import Extent
from refmodel.ir.core import Operation
from refmodel.ir.printer import print_op
from refmodel.ir.traits import traits
from strategies.choices import Choices, Drawn, FeatureTable, Profile, Stream
from strategies.greedy import templates
from strategies.greedy.diamonds import add_diamonds
from strategies.greedy.patterns import PatternSet
from strategies.greedy.programs import (
    add_barriers,
    add_dead_cycles,
    add_narrow_branches,
    fork,
    produce_arguments,
    rotate,
    use_every_result,
)
from strategies.programs import Shape, build_program

KIND_MIXES = (
    ("op", "op", "pure", "copy", "const", "add"),
    ("op", "op", "const", "const", "const", "add", "add", "add"),
    ("op", "op", "op", "pure", "copy", "copy"),
    ("op", "op", "pure", "copy", "const", "const", "add", "cast", "cast", "unregistered"),
)
TYPE_MIXES = (("i32",), ("i32",), ("i32", "i64"), ("i32", "f32", "tuple<i32, i32>"))
DIALECT_MIXES = (("hi",), ("hi",), ("hi", "hi", "hi", "mid", "lo"), ("hi", "mid"))
CONFLUENT = (
    templates.Template(templates.rename, (*templates.PLAIN, *templates.HOLDERS), lowers=True),
    templates.Template(templates.MARK, (*templates.PLAIN, *templates.HOLDERS)),
)
"""Templates that commute with each other and with erasing dead ops, if their guards stay true."""
FEATURES: FeatureTable = {
    "confluent": (6,),
    "meaning": (35,),  # Every pattern preserves meaning.
    "listener": (40, "listener"),
    "benefit": (50, "benefit"),
    "region": (25,),  # The driver runs on a function's region, not on the module's.
    "live": (35,),  # Every result has a user.
    "forks": (40, optional.SEVERAL_BLOCKS),  # Some blocks are nearly alike.
    "diamonds": (3, optional.SEVERAL_BLOCKS),  # Whole chains of blocks are nearly alike.
    "producing": (15, "dialect:producing-branch"),
    "narrow": (8, "dialect:narrow-branch", optional.SEVERAL_BLOCKS),
    "top-op": (12, "greedy:top-op"),  # The op-based driver is given the module too.
    "barriers": (10, "dialect:constant-barrier"),
    "few-patterns": (8,),
    "cloned-regions": (20, "step:clone_region"),  # Regions are copied, and not moved.
    "inner-scope": (100, optional.INNER_SCOPE),  # A scope may lie within the driver's region.
    "zero-limits": (100, optional.ZERO_LIMITS),
    "constants": (10,),
    "casts": (10,),
    "adders": (20, "dialect:folders"),  # Ops whose folders have no guard, or two results.
    "unregistered": (10,),
}
CONFIG = {"scope": 15, "strictness": 25, "limits": 25, "top-down": 50, "fold": 70}
CONFIG |= {"merge-constants": 60, "simplify": 65, "merge-blocks": 60, "cse": 15}
FEATURES |= {name: (percent, f"greedy:{name}") for name, percent in CONFIG.items()}
OPPOSITES = {"top-down": "bottom-up", "fold": "no-fold", "merge-constants": "keep-constants"}
SHAPE = {"regions": 65, "isolated": 35, "graphs": 25, "blocks": 55, "unreachable": 25}
SHAPE |= {"cycles": 30, "jumps": 15, "top_level": 20, "twins": 50, "wide": 3}
FEATURES |= {name: (percent,) for name, percent in SHAPE.items()}
DEAD_CYCLES_NEED = {optional.SEVERAL_BLOCKS, optional.UNREACHABLE_USES}
NOT_CONFLUENT = {"ops", "unreachable", "scope", "strictness", "cse"}
Features = set[str]


def draw_features(choices: Choices, profile: Profile) -> Features:
    """Some of `FEATURES`, with `ops` for the op-based driver, and `terminating`."""
    on, able = profile.features(choices, FEATURES), profile.capabilities
    on |= {name for name, opposite in OPPOSITES.items() if f"greedy:{opposite}" not in able}
    # A strict mode, or a scope that is never an inner one, excludes more among a few listed ops.
    excluding = "strictness" in on or ("scope" in on and "inner-scope" not in on)
    if profile.switch(choices, "ops", 65 if excluding else 20, "greedy:ops"):
        on.add("ops")
    loops = choices.named("loops").chance(10) or "terminating" in profile.off
    can_limit = "greedy:limits" in able and "limits" not in profile.off
    if loops and can_limit and not profile.on & {"terminating", "confluent"}:
        on = (on | {"limits"}) - {"confluent", "few-patterns"}
    else:
        on.add("terminating")
    # The claim of confluence is for the plain region driver, so it gives way to a forced switch.
    if "confluent" not in profile.on and profile.on - {"terminating", "meaning", "listener"}:
        on.discard("confluent")
    if "blocks" in profile.off:
        on -= {"forks", "diamonds"}
    if able.isdisjoint({optional.PROPERTIES, optional.SEVERAL_BLOCKS}):
        on.discard("live")  # Without constants or branches, dead ops are all there is to clean up.
    return on - NOT_CONFLUENT if "confluent" in on else on


def draw_shape(choices: Choices, features: Features, able: Capabilities) -> Shape:
    kinds = choices.named("kinds").pick(KIND_MIXES) + ("const",) * 3 * ("constants" in features)
    kinds += ("cast",) * 3 * ("casts" in features)
    kinds += ("unguarded_add", "carrying_add") * 2 * ("adders" in features)
    kinds += ("unregistered",) * ("unregistered" in features)
    types = ("index", "i32") if "narrow" in features else choices.named("types").pick(TYPE_MIXES)
    dialects = choices.named("dialects").pick(DIALECT_MIXES)
    return Shape(types, kinds, dialects, able, **{name: name in features for name in SHAPE})


def draw_config(draw: Stream, features: Features, module: Operation) -> GreedyConfig:
    strictness: Literal["existing-and-new-ops", "existing-ops"]
    strictness = draw["strictness"].pick(("existing-and-new-ops", "existing-ops"))
    iterations, rewrites = draw_limits(draw["limits"], features)
    select = draw_ops if "ops" in features else draw_region
    ops, region, scope = select(draw["extent"], features, module)
    level: Literal["normal", "aggressive"]
    level = "aggressive" if "merge-blocks" in features else "normal"
    return GreedyConfig(
        ops=ops,
        region=region,
        scope=scope,
        top_down="top-down" in features,
        strictness=strictness if "strictness" in features else "any-op",
        max_iterations=iterations,
        max_rewrites=rewrites,
        fold="fold" in features,
        merge_constants="merge-constants" in features,
        simplify=level if "simplify" in features else "disabled",
        cse="cse" in features,
    )


def draw_limits(draw: Stream, features: Features) -> tuple[int | None, int | None]:
    iterations = draw.pick((10, 2, 1, 3, 2, 1, 4, None, None, 0))
    rewrites = draw.pick((None, 1, 2, 3, 5, 8, 13, None, None, 0))
    if "zero-limits" not in features:
        iterations, rewrites = iterations or None, rewrites or None
    if "terminating" not in features:
        return (3 if iterations is None else iterations), (6 if rewrites is None else rewrites)
    return (iterations, rewrites) if "limits" in features else (None, None)


Selection = tuple[tuple[str, ...] | None, RegionRef | None, RegionRef | None]
"""A config's `ops`, `region` and `scope`."""


def regions_of(ops: Sequence[Operation]) -> list[RegionRef]:
    return [
        RegionRef(op.id, index)
        for op in ops
        for index, region in enumerate(op.regions)
        if region.ops()
    ]


def draw_ops(draw: Stream, features: Features, module: Operation) -> Selection:
    """Pick ops from one region, in either order, and a scope: that region or one around it."""
    by_id = {op.id: op for op in module.walk()}
    regions = regions_of(module.walk())
    if not regions:
        return (), None, None
    home = draw.pick(regions[1:] or regions)
    around = [
        RegionRef(op.parent.id, op.parent.regions.index(op.region))
        for op in by_id[home.op].ancestors()
        if op.parent and op.region
    ]
    scope = draw.pick([home, home, *around])
    share, backwards = draw.pick((100, 60, 35)), draw.chance(50)
    within = by_id[home.op].regions[home.region].walk()
    ids = [op.id for op in within if draw.chance(share)]
    if "top-op" in features and "scope" not in features:
        ids.insert(0, module.id)
    return tuple(ids[::-1] if backwards else ids), None, scope if "scope" in features else None


def draw_region(draw: Stream, features: Features, module: Operation) -> Selection:
    """Pick the module's region or a function's, and a scope: one within it, or the module's."""
    functions = [op for op in module.children() if traits(op).isolated]
    region = draw.pick(regions_of(functions) or [None])
    if "region" not in features:
        region = None
    if "scope" not in features:
        return None, region, None
    if "inner-scope" not in features:
        return None, region, draw.pick([RegionRef(module.id), region or RegionRef(module.id)])
    within = Extent(GreedyConfig(region=region), module).ops
    scopes = regions_of([op for op in within if outlives_simplification(op)])
    return None, region, draw.pick([*scopes, *scopes, RegionRef(module.id)])


def outlives_simplification(op: Operation) -> bool:
    """The op that holds the scope must not be erased, as dead or as unreachable."""
    blocks = (each.block for each in op.ancestors())
    in_entry_blocks = all(block.is_entry for block in blocks if block)
    return in_entry_blocks and not traits(op).recursive_effects


def draw_program(choices: Choices, features: Features, able: Capabilities) -> Operation:
    shape = draw_shape(choices, features, able)
    module = build_program(choices, shape)
    if "live" in features:
        use_every_result(module)
    forks = choices.named("forks")
    for number in range(forks.pick((1, 1, 2, 3)) if "forks" in features else 0):
        if forks.chance(33):
            rotate(forks[number], module, f"f{number}")
        else:
            fork(forks[number], module, f"f{number}", shape.properties)
    if "diamonds" in features:
        add_diamonds(choices.named("diamonds"), module)
    if "producing" in features:
        produce_arguments(choices.named("producing"), module)
    if "narrow" in features:
        add_narrow_branches(choices.named("narrow"), module)
    if {"cycles", "unreachable"} <= features and able >= DEAD_CYCLES_NEED:
        add_dead_cycles(choices.named("dead cycles"), module)
    if "barriers" in features:
        add_barriers(choices.named("barriers"), module)
    return module


def generate(choices: Choices, profile: Profile) -> Drawn:
    features = draw_features(choices, profile)
    module = draw_program(choices, features, profile.capabilities)
    if optional.SPECIAL_FOLDS not in profile.capabilities and optional.has_special_folds(module):
        features.discard("fold")
    config = draw_config(choices.named("config"), features, module)
    # Where a config excludes ops, patterns for them show whether it does.
    roots = module.walk()[1:] if features & {"scope", "ops"} else Extent(config, module).ops
    patterns = PatternSet(roots, features, config, profile.capabilities)
    # With one pattern or none, a lone kind of change must show in the outcome.
    most = choices.named("few patterns").below(2) if "few-patterns" in features else None
    for draw in choices.patterns[:most]:
        loops = "terminating" not in features and draw is choices.patterns[-1]
        usual = CONFLUENT if "confluent" in features else templates.TEMPLATES
        patterns.add(draw, templates.LOOPS if loops else usual)
    claims: dict[Claim, bool] = {
        "terminating": "terminating" in features,
        "confluent": "confluent" in features,
        "meaning-preserving": "meaning" in features,
    }
    case = Case(
        driver="greedy",
        ir=print_op(module, ids=True),
        patterns=tuple(patterns.patterns),
        greedy=config,
        listener="listener" in features,
        claims=tuple(claim for claim, holds in claims.items() if holds),
    )
    return Drawn(case, module)
