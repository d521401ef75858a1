"""Whether every contract law accepts every correct variant of the model.

Usage: python benchmarks/correct_variants.py [CASES [FIRST SEED [PART OF A NAME]]]

For a variant that has none yet, it also stores a small case on which it differs from the model.
"""

import sys
from collections import Counter
from pathlib import Path

from conformance.implementations.model import collect_garbage_rarely

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
from variants.trials import VARIANTS, differs, store_difference, verdicts

if __name__ == "__main__":
    cases = int(sys.argv[1]) if sys.argv[1:] else 2000
    first = int(sys.argv[2]) if sys.argv[2:] else 0
    words = sys.argv[3] if sys.argv[3:] else ""
    collect_garbage_rarely()
    blamed = 0
    for name in (name for name in VARIANTS if words in name):
        different, breaches = [], Counter()
        for seed, verdict in verdicts(name, range(first, first + cases)):
            if differs(verdict.trial):
                different.append(seed)
                store_difference(name, verdict.trial.case)
            for law, violation in verdict.violations:
                breaches[breach := f"{law.id}/{violation.symptom}"] += 1
                if breaches[breach] == 1:
                    print(f"  seed {seed}: {breach}: {violation}")
        print(f"{name}: {len(different)} cases differ from the model {different[:3]}", end="")
        print(f", {breaches.total()} violations", flush=True)
        blamed += breaches.total()
    sys.exit(bool(blamed))
