"""Which steps, and which ordered pairs of steps, the generators draw for each driver and mode.

    python benchmarks/step_pairs.py [CASES PER DRIVER AND MODE]

A pair counts if one pattern has both steps in that order, at any distance. A step counts as alone
if its pattern has no other, besides a last `modify` that only updates the root as it must.
"""

import sys
from itertools import combinations, product

from conformance.implementations.model import collect_garbage_rarely
from refmodel.capabilities import ALL
from refmodel.patterns.effects import Effects
from refmodel.patterns.references import ROOT
from strategies import Profile, seeded_case
from strategies.composer.plans import kinds_of_step

MODES = {
    "conversion with rollback": ("conversion", Profile(off=frozenset({"no-rollback"}))),
    "conversion without rollback": ("conversion", Profile(on=frozenset({"no-rollback"}))),
    "greedy": ("greedy", Profile()),
    "walk": ("walk", Profile()),
}
NEVER_ALONE = {"insert", "split_block", "create_block"}
"""These need an op that another step made, or leave a block without a terminator."""


def drawn(driver, profile, count):
    alone, pairs = set(), set()
    for seed in range(count):
        case = seeded_case(driver, f"pairs/{seed}", profile)
        for pattern in case.patterns:
            tags = [step.tag() for step in pattern.steps]
            pairs.update(combinations(tags, 2))
            if len(tags) == 1 or pattern.effects[1:] == [Effects(modifies=ROOT)]:
                alone.add(tags[0])
    return list(dict.fromkeys(kinds_of_step(case, ALL))), alone, pairs


def main(count="20000"):
    collect_garbage_rarely()
    for name, (driver, profile) in MODES.items():
        kinds, alone, pairs = drawn(driver, profile, int(count))
        lawful = [pair for pair in product(kinds, kinds) if pair[0] != "fail"]
        single = [kind for kind in kinds if kind not in NEVER_ALONE]
        never_alone = [kind for kind in single if kind not in alone]
        missing = [" then ".join(pair) for pair in lawful if pair not in pairs]
        print(f"{name}: {len(single) - len(never_alone)} of {len(single)} steps alone,", end=" ")
        print(f"{len(lawful) - len(missing)} of {len(lawful)} pairs")
        print("  not drawn:", ", ".join(never_alone + missing) or "none", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
