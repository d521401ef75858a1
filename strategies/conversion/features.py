"""The features that are switched on and off for each case."""

from __future__ import annotations

from functools import reduce

from msgspec.structs import replace

from refmodel.capabilities import optional
from refmodel.capabilities.switches import BY_CAPABILITY
from refmodel.case import ConversionConfig
from strategies.choices import Choices, FeatureTable, Profile

_FUNCTIONS_NEED = (
    optional.UNREGISTERED_OPS,
    optional.PROPERTIES,
    optional.CONVERSION_EDITS,
    optional.IN_PLACE_LEGALIZATION,
    optional.RECURSION_GUARD,
)
FEATURES: FeatureTable = {
    "staged": (12,),  # Ops and types are lowered in two steps, so replacements are replaced.
    "backwards": (4,),  # The same, at once, and often with users before their definers.
    "constant": (3,),  # All sums fold, and often nothing else can legalize them.
    "low-constants": (40,),  # With "constant": no pattern lowers the constant of a fold.
    "types": (90, "conversion:types"),
    "one-to-n": (75, "conversion:one-to-n", "step:replace_with_multiple"),
    "chained-types": (35,),  # A converted type converts again.
    "failing-types": (8, optional.LOOSE_TYPES),
    "declining": (10,),  # A materializer is missing, or declines a type.
    "ordered-rules": (12, "conversion:ordered-rules"),
    "value-rules": (12, "conversion:value-rules"),
    "several-materializers": (15, "conversion:several-materializers"),
    "several-converters": (12, "conversion:several-converters"),
    "functions": (8, "step:convert_function", *_FUNCTIONS_NEED),
    "kernels": (30, "dialect:kernel"),  # Some functions have more entry arguments than inputs.
    "roots": (10, "conversion:ops"),
    "legalizing": (8, "step:legalize", "step:legalize_region"),  # Patterns convert ops early.
    "remapping": (20, "step:get_remapped"),  # Patterns ask for operands, and ignore the adaptor.
    "eager-folds": (30, "step:create_or_fold"),
    "keep-casts": (25, "conversion:keep-casts"),
    "converterless": (45, optional.LOOSE_TYPES),  # Some patterns have no converter.
    "loose": (100, optional.LOOSE_TYPES),  # A replacement may have a type of its own.
    "no-rollback": (18, "conversion:no-rollback"),
    "full": (25, "conversion:full"),
    "analysis": (10, "conversion:analysis", optional.PARTIAL_CONVERSION),
    "listener": (80, "listener", optional.CONVERSION_LISTENER),  # Without one, laws run it again.
    "meaning": (40,),  # Every pattern and type rule preserves meaning.
    "renames": (5,),  # Each illegal op has a chain of plain renames.
    "decoys": (75, "step:fail"),  # Patterns that fail late, or lead to a dead end.
    "doomed": (15,),  # One kind of op has no way to become legal.
    "ties": (35,),
    "generated": (20,),
    "any-op": (12, "any-op"),
    "dynamic": (50,),
    "dynamic-dialect": (6,),  # An op of `hi` is legal if its types are.
    "recursive": (30, optional.RECURSIVE_LEGALITY),
    "signatures": (75,),
    "replace-uses": (15, "conversion:replace-uses"),
    "forwarding": (50,),  # Many patterns replace their root with its operands.
    "tuples": (35,),  # Copies take tuples apart, and put them together.
    "folders": (40,),
    "adders": (40, "dialect:folders"),  # Also adders with no guard, or two results.
    "late-folding": (35, "conversion:fold-after-patterns"),
    "no-folding": (15, "conversion:fold-never"),
    "casts": (20,),
    "unregistered": (15, optional.UNREGISTERED_OPS),
    "unknown": (50,),  # The target says nothing of unregistered ops.
    "unknown-rule": (12, "conversion:unknown-ops"),
    "some-uses": (50, "step:replace_uses_if"),  # Without rollback, only some uses are replaced.
    "cloned-regions": (15, "step:clone_region"),
    "regions": (70,),
    "blocks": (55, optional.SEVERAL_BLOCKS),
    "jumps": (75,),
    "graphs": (15, optional.GRAPH_REGIONS),
    "properties": (100, optional.PROPERTIES),
    "unreachable": (15,),
    "cycles": (35,),
    "top-level": (15,),
    "wide": (3,),
    "mixed-dialects": (15,),
}

_STAGED = {"staged", "types", "one-to-n", "chained-types", "tuples"}
THEMES = {
    "staged": _STAGED | {"forwarding", "mixed-dialects"},
    "backwards": _STAGED | {"no-rollback", "converterless", "roots", "graphs", "cycles"},
    "constant": {"folders", "adders", "doomed"},
}
"""Features that bring others along, as what needs them all would be too rare by chance."""

Features = frozenset[str]


def draw_features(choices: Choices, profile: Profile) -> Features:
    themes = (theme for theme in THEMES if profile.switch(choices, theme, *FEATURES[theme]))
    forced = profile.on.union(*(THEMES[theme] for theme in themes))
    on = Profile(profile.capabilities, forced, profile.off).features(choices, FEATURES)
    if "conversion:rollback" not in profile.capabilities:
        on.add("no-rollback")
    if optional.PARTIAL_CONVERSION not in profile.capabilities:
        on.add("full")
    if "conversion:fold-before-patterns" not in profile.capabilities:
        on.add("no-folding")
    if optional.LATE_MATERIALIZATION not in profile.capabilities and "types" in on:
        on.add("keep-casts")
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
