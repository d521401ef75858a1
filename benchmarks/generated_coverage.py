"""How much of the model's drivers and verifier generated cases reach, with no test's help.

Usage: python benchmarks/generated_coverage.py [CASES_PER_DRIVER]
"""

import sys
from contextlib import suppress
from pathlib import Path

from coverage import Coverage

MODEL = Path(__file__).parents[1] / "refmodel"
MEASURED = [
    "conversion/*.py",
    "greedy/*.py",
    "rewriter.py",
    "ir/dominance.py",
    "ir/invariants.py",
    "ir/verifier.py",
]
REFUSALS = r"raise (CaseError|MisuseError|ValueError|NotImplementedError)"
"""A generated case is never at fault, so it reaches none of these."""


def measure(cases):
    coverage = Coverage(
        data_file=None,
        config_file=False,
        branch=True,
        include=[str(MODEL / name) for name in MEASURED],
    )
    coverage.exclude(REFUSALS)
    with coverage.collect():  # Imported here, so that definitions count as reached.
        import refmodel
        from strategies import seeded_case
    for driver in refmodel.case.DRIVERS:
        # Generators call parts of the model too, which must not count.
        generated = [seeded_case(driver, seed) for seed in range(cases)]
        with coverage.collect():
            for case in generated:
                with suppress(refmodel.CaseError):
                    refmodel.run(case)
    return coverage


if __name__ == "__main__":
    cases = int(sys.argv[1]) if sys.argv[1:] else 3000
    measure(cases).report(show_missing=True, precision=1, skip_covered=True)
