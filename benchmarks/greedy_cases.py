"""How much work generated greedy cases give a driver, measured on the model.

Usage: python benchmarks/greedy_cases.py [CASES]
"""

import sys
from collections import Counter

import refmodel
from refmodel.patterns.matcher import Matcher
from strategies import seeded_case


def features(case):
    trace = refmodel.run(case).trace
    patterns = {pattern.name: pattern for pattern in case.patterns}
    ops = {op.id: op for op in refmodel.parse(case.ir).walk()}
    applied = [each for each in trace if each.pattern and each.result == "applied"]

    def matched_in_input(attempt):
        op = ops.get(attempt.op)
        return op is not None and Matcher(case, op).matches(patterns[attempt.pattern])

    # A hoisted constant has no id, and may have matched from the start. The first pattern can
    # only have been enabled by a fold or an erasure, which is not counted either.
    enabled = [each for each in applied[1:] if each.op and not matched_in_input(each)]
    return {
        "apply a pattern": bool(applied),
        "apply one that only an earlier rewrite enabled": bool(enabled),
        "apply such a one to an op of the input": any(each.op in ops for each in enabled),
        "fold an op": any(each.pattern is None for each in trace),
    }


def shares(cases):
    counts = Counter()
    for seed in range(cases):
        counts.update(features(seeded_case("greedy", seed)))
    return {feature: count / cases for feature, count in counts.items()}


if __name__ == "__main__":
    cases = int(sys.argv[1]) if sys.argv[1:] else 10_000
    print(f"Of {cases} cases:")
    for feature, share in shares(cases).items():
        print(f"{share:7.1%} {feature}")
