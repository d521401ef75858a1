"""What generated conversion cases do on the model.

Usage: python benchmarks/conversion_cases.py [CASES]
"""

import sys
from collections import Counter

import refmodel
from conformance.evidence.history import mutated
from conformance.evidence.trial import Trial
from conformance.implementations.model import Model
from refmodel.patterns.language import ConvertRegionTypes, ConvertSignature
from strategies import seeded_case


def features(trial):
    history, outcome = trial.history, trial.model
    calls = [call for call in history.calls if mutated(call.pattern, call.attempt)]
    undid_all = outcome.failure == "illegal-op" and bool(calls)
    return {
        "succeed": outcome.status == "success",
        "roll back a mutation": trial.case.conversion.rollback
        and (history.rolled_back or undid_all),
        "pass a 1:N or 1:0 value to a user": any(
            len(group) != 1 for attempt in outcome.trace for group in attempt.adaptor
        ),
        "convert a signature": any(map(changed_a_signature, calls)),
    }


def changed_a_signature(call):
    asked = any(isinstance(s, ConvertSignature | ConvertRegionTypes) for s in call.pattern.steps)
    return asked and any(each.old.argument for each in call.attempt.replacements)


def main(cases="3000"):
    counts = Counter({"are discarded as misuse": 0})
    for seed in range(int(cases)):
        try:
            counts.update(features(Trial(seeded_case("conversion", seed), Model())))
        except refmodel.CaseError:
            counts["are discarded as misuse"] += 1
    for feature, count in counts.items():
        print(f"{count / int(cases):6.1%} {feature}")


if __name__ == "__main__":
    main(*sys.argv[1:])
