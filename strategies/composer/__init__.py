"""Composes patterns freely, where the templates only know each rewrite in its safe order.

A generated case gets one more pattern, at first without steps. The model runs the case, and when
its driver calls that pattern, the steps are drawn one by one and carried out on the real IR. If
the model finds misuse, the step at fault is drawn again. What the model runs to its end is a case.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from refmodel.case import Case
from strategies.choices import Choices, Drawn, FeatureTable, Profile
from strategies.composer.improvisation import NAME, with_composed_pattern

Generator = Callable[[Choices, Profile], Drawn]

FEATURES: FeatureTable = {
    "composed": (16, "guard:has_attribute", "step:modify"),
    "detached": (20, "step:insert"),  # It builds an op apart from the IR, and inserts it later.
    "solo": (15,),  # It has one step, on an op where that step needs no other to prepare it.
    "untied": (30, "guard:same_types"),  # Outside a conversion, it applies to all ops that fit.
}
MOST_OPS, MOST_PATTERNS = 7, 3
"""Such a case is small, as the model runs it several times. The composed pattern counts as one."""


def has_composed_pattern(case: Case) -> bool:
    return any(pattern.name == NAME for pattern in case.patterns)


def composing(generate: Generator) -> Generator:
    def generate_and_compose(choices: Choices, profile: Profile) -> Drawn:
        features = profile.features(choices, FEATURES)
        is_wanted = "composed" in features or not profile.on.isdisjoint(features)
        if not (is_wanted and choices.patterns) or profile.on & {"confluent", "functions"}:
            return generate(choices, profile)
        shapes: set[str] = set()
        if "untied" in features and choices.named("tangled").chance(60):
            shapes |= {"cycles", "unreachable"}  # Such a pattern may end only on IR with no cycle.
        if "solo" in features:
            shapes |= {"regions", "blocks"}  # No other step will make those for a step on blocks.
        profile = replace(profile, on=profile.on | (shapes - profile.off))
        ops = choices.ops[: MOST_OPS * (2 if "solo" in features else 1)]
        few = replace(choices, ops=ops, patterns=choices.patterns[1:MOST_PATTERNS])
        # The model cannot tell what MLIR's verifier would say of a `func.func` that is taken apart.
        drawn = generate(few, replace(profile, off=profile.off | {"confluent", "functions"}))
        return with_composed_pattern(choices.named("composer"), drawn, features, profile)

    return generate_and_compose
