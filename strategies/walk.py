"""Cases for the walk driver: the greedy generator's programs and patterns, with no config."""

from __future__ import annotations

from refmodel.case import Case, Claim, GreedyConfig
from refmodel.ir.printer import print_op
from strategies.choices import Choices, Profile
from strategies.greedy import cases as greedy
from strategies.greedy import templates
from strategies.greedy.patterns import PatternSet

ONLY_GREEDY = {*greedy.CONFIG, "confluent", "region", "inner-scope", "few-patterns", "diamonds"}
FEATURES = {name: row for name, row in greedy.FEATURES.items() if name not in ONLY_GREEDY}
TEMPLATES = [each for each in templates.TEMPLATES if each.rewrite is not templates.erase_user]
"""In a walk, a pattern may erase nothing outside its root."""


def generate(choices: Choices, profile: Profile) -> Case:
    features = profile.features(choices, FEATURES)
    module = greedy.draw_program(choices, features, profile.capabilities)
    patterns = PatternSet(module.walk()[1:], features, GreedyConfig(), profile.capabilities)
    for draw in choices.patterns:
        patterns.add(draw, TEMPLATES)
    claims: tuple[Claim, ...] = ("terminating", "meaning-preserving")
    return Case(
        driver="walk",
        ir=print_op(module, ids=True),
        patterns=tuple(patterns.patterns),
        listener="listener" in features,
        claims=claims if "meaning" in features else claims[:1],
    )
