"""The features that are switched on and off for each case, and the type rules that follow."""

from __future__ import annotations

from functools import reduce

from msgspec.structs import replace

from refmodel import optional
from refmodel.case import ConversionConfig, Converter, Materializer
from refmodel.dialect import PARTS, SCALARS, WIDTHS
from refmodel.switches import BY_CAPABILITY
from strategies.choices import Choices, FeatureTable, Profile, Stream

FEATURES: FeatureTable = {
    "types": (90, "conversion:types"),
    "one-to-n": (75, "conversion:one-to-n", "step:replace_with_multiple"),
    "chained-types": (35,),  # A converted type converts again.
    "failing-types": (8,),
    "declining": (10,),  # A materializer is missing, or declines a type.
    "keep-casts": (25, "conversion:keep-casts"),
    "converterless": (45,),  # Some patterns have no converter.
    "no-rollback": (18, "conversion:no-rollback"),
    "full": (25, "conversion:full"),
    "analysis": (10, "conversion:analysis"),
    "listener": (50, "listener"),
    "meaning": (40,),  # Every pattern and type rule preserves meaning.
    "renames": (5,),  # Each illegal op has a chain of plain renames.
    "decoys": (75, "step:fail"),  # Patterns that fail late, or lead to a dead end.
    "doomed": (15,),  # One kind of op has no way to become legal.
    "ties": (35,),
    "generated": (20,),
    "any-op": (12, "any-op"),
    "dynamic": (50,),
    "recursive": (20,),
    "signatures": (75,),
    "replace-uses": (15, "conversion:replace-uses"),
    "forwarding": (50,),  # Many patterns replace their root with its operands.
    "tuples": (35,),  # Copies take tuples apart, and put them together.
    "folders": (40,),
    "adders": (40, "dialect:folders"),  # Among them, those with no guard, or two results.
    "late-folding": (25, "conversion:fold-after-patterns"),
    "no-folding": (15, "conversion:fold-never"),
    "casts": (20,),
    "unregistered": (15, optional.UNREGISTERED_OPS),
    "unknown": (50,),  # The target says nothing of unregistered ops.
    "unknown-rule": (12, "conversion:unknown-ops"),
    "some-uses": (50, "step:replace_uses_if"),  # Without rollback, only some uses are replaced.
    "detached": (7, "step:insert"),  # Ops are filled before they are inserted.
    "cloned-regions": (15, "step:clone_region"),
    "regions": (70,),
    "blocks": (55, optional.SEVERAL_BLOCKS),
    "jumps": (75,),
    "graphs": (15, optional.GRAPH_REGIONS),
    "properties": (100, optional.PROPERTIES),
    "unreachable": (15,),
    "cycles": (35,),
    "top-level": (15,),
    "mixed-dialects": (15,),
}

Features = frozenset[str]

_TUPLES = tuple(PARTS)


def draw_features(choices: Choices, profile: Profile) -> Features:
    on = profile.features(choices, FEATURES)
    if "conversion:rollback" not in profile.capabilities:
        on.add("no-rollback")
    if "conversion:fold-before-patterns" not in profile.capabilities:
        on.add("no-folding")
    if "conversion:convert-once" not in profile.capabilities:
        on.add("reconverting")
    if "types" not in on:
        on.discard("one-to-n")
    if "no-rollback" in on:
        on.discard("decoys")
    return frozenset(on)


def config_of(features: Features) -> ConversionConfig:
    """Of two features that set the same field, the later one in `FEATURES` wins."""
    needs = [need for name, (_, *needs) in FEATURES.items() if name in features for need in needs]
    settings = [BY_CAPABILITY[need].when for need in needs if need in BY_CAPABILITY]
    return reduce(lambda config, fields: replace(config, **fields), settings, ConversionConfig())


def draw_types(draw: Stream, features: Features) -> tuple[str, ...]:
    """A case has only a few types, so that the same rules meet again and again."""
    scalars = [SCALARS[(draw.below(len(SCALARS)) + 1) % len(SCALARS)] for _ in range(2)]
    tuples = [draw.pick(_TUPLES), draw.pick(_TUPLES)][: 1 + draw.below(2)]
    return tuple(dict.fromkeys(scalars + (tuples if "one-to-n" in features else [])))


def draw_converter(draw: Stream, features: Features, types: tuple[str, ...]) -> Converter:
    if "types" not in features:
        return Converter()
    rules: dict[str, tuple[str, ...] | None] = {}
    for type in types:
        if (rule := _rule(draw[type], features, type)) != (type,):
            rules[type] = rule
    products = dict.fromkeys(type for rule in rules.values() for type in rule or ())
    for type in products:
        if "chained-types" not in features:
            rules.pop(type, None)
        elif type not in rules and (rule := _rule(draw[f"{type} again"], features, type)) != (
            type,
        ):
            rules[type] = rule
    if "failing-types" in features:
        rules[draw["failing"].pick(types)] = None
    source, target = (_materializer(draw, features, [*types, *products]) for _ in range(2))
    return Converter(rules, source, target)


def _rule(draw: Stream, features: Features, type: str) -> tuple[str, ...]:
    changes, other, unusual = draw.chance(80), draw.pick(SCALARS), draw.chance(15)
    if not changes:
        return (type,)
    if unusual and "one-to-n" in features and "meaning" not in features:
        return draw.pick([(), (other, other), (type, other)])
    return PARTS.get(type, (other,))


def _materializer(draw: Stream, features: Features, types: list[str]) -> Materializer | None:
    whole = Materializer()
    if "declining" not in features:
        return whole
    return draw.pick([whole, None, Materializer((draw.pick(types),))])


def same_width(draw: Stream, type: str) -> str:
    return draw.pick([other for other, width in WIDTHS.items() if width == WIDTHS[type]])


def terminates(converter: Converter) -> bool:
    """Whether converting a type again and again ends at legal types."""
    types = set(converter.rules)
    for _ in range(len(converter.rules)):
        types = {new for old in types for new in converter.rules.get(old) or ()}
    return types.isdisjoint(converter.rules)
