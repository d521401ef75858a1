"""Whether every greedy contract law accepts a driver that shuffles its worklist and its ties.

Usage: python benchmarks/greedy_variants.py [CASES [FIRST SEED]]
"""

import sys
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from conformance.evidence.trial import Trial
from conformance.implementations.model import collect_garbage_rarely
from conformance.laws import LAWS, Violation
from strategies import seeded_case

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
from variants.greedy import SHUFFLED

CONTRACT = [law for law in LAWS.values() if law.driver == "greedy" and law.kind == "contract"]


def check(seeds):
    exercised, violations = Counter(), 0
    for seed in seeds:
        trial = Trial(seeded_case("greedy", seed), SHUFFLED)
        for law in CONTRACT:
            try:
                exercised[law.id] += law.check(trial)
            except Violation as violation:
                print(f"seed {seed}: {law.id}/{violation.symptom}: {violation}", flush=True)
                violations += 1
    return exercised, violations


if __name__ == "__main__":
    cases = int(sys.argv[1]) if sys.argv[1:] else 50_000
    first = int(sys.argv[2]) if sys.argv[2:] else 0
    collect_garbage_rarely()
    # The variant has the model's checks for misuse, so no second run is needed to screen a case.
    with patch.object(Trial, "model", property(lambda trial: trial.outcome)):
        exercised, violations = check(range(first, first + cases))
    print(f"{violations} violations of {len(CONTRACT)} laws in {cases} cases. Exercised:")
    for id, count in exercised.items():
        print(f"{count:7} {id}")
    sys.exit(bool(violations))
