"""Cases for the walk driver: the greedy generator's programs and patterns, with no config."""

from __future__ import annotations

from refmodel.case import Case, Claim, GreedyConfig
from refmodel.ir.printer import print_op
from strategies.choices import Choices, Drawn, Profile
from strategies.greedy import cases as greedy
from strategies.greedy import templates
from strategies.greedy.patterns import PatternSet

ONLY_GREEDY = {*greedy.CONFIG, "confluent", "region", "inner-scope", "diamonds"}
FEATURES = {name: row for name, row in greedy.FEATURES.items() if name not in ONLY_GREEDY}
FEATURES["splits"] = (20,)  # A pattern may split the block that is being walked.
TEMPLATES = [each for each in templates.TEMPLATES if each.rewrite is not templates.erase_user]
"""In a walk, a pattern may erase nothing outside its root."""


def generate(choices: Choices, profile: Profile) -> Drawn:
    features = profile.features(choices, FEATURES)
    module = greedy.draw_program(choices, features, profile.capabilities)
    patterns = PatternSet(module.walk()[1:], features, GreedyConfig(), profile.capabilities)
    usable = [
        each for each in TEMPLATES if "splits" in features or each.rewrite is not templates.split
    ]
    for draw in choices.patterns[: 1 if "few-patterns" in features else None]:
        patterns.add(draw, usable)
    claims: tuple[Claim, ...] = ("terminating", "meaning-preserving")
    case = Case(
        driver="walk",
        ir=print_op(module, ids=True),
        patterns=tuple(patterns.patterns),
        listener="listener" in features,
        claims=claims if "meaning" in features else claims[:1],
    )
    return Drawn(case, module)
