"""How often the model, with the known bugs switched in, gives an implementation's very outcome.

Usage: python benchmarks/emulation_agreement.py DRIVER COUNT SEED [--impl mlir] [--save FOLDER]

Half of the cases have a listener, and half are drawn with the profile of one of the driver's laws.
"""

import argparse
from collections import Counter
from pathlib import Path

import msgspec
from msgspec.structs import replace

import refmodel
from conformance.evidence.observations import difference
from conformance.implementations import start
from conformance.implementations.model import collect_garbage_rarely
from conformance.laws import LAWS
from conformance.triage.emulation import EMULATED, Emulator, explain
from refmodel.capabilities import required
from strategies import Profile, seeded_case
from strategies.sources import FEATURES

PATIENCE = 2


def cases(driver, count, seed, capabilities, forced):
    laws = [law for law in LAWS.values() if law.driver == driver and law.needs <= capabilities]
    for number in range(count):
        law = laws[number // 4 % len(laws)]
        profile = law.profile(capabilities) if number % 2 else Profile(capabilities)
        profile = Profile(capabilities, profile.on | forced, profile.off)
        case = replace(seeded_case(driver, f"{seed}/{number}", profile), listener=number % 4 < 2)
        try:
            refmodel.run(case)
        except refmodel.CaseError:
            continue
        if required(case) <= capabilities:
            yield number, case


def kind_of(explanation):
    if explanation.undefined:
        return (
            "goes on past an undefined step" if explanation.went_on else "dies at an undefined step"
        )
    return "equal"


def measure(implementation, options):
    capabilities, bugs = implementation.capabilities, frozenset(EMULATED) - set(options.without)
    build = implementation.build
    verdicts, fired = Counter(), Counter()
    forced = frozenset(options.on)
    for number, case in cases(options.driver, options.count, options.seed, capabilities, forced):
        outcome = implementation.run(case, PATIENCE)
        explanation = explain(case, outcome, bugs, capabilities, build)
        if explanation is None and outcome.status == "timeout":
            outcome = implementation.run(case)
            explanation = explain(case, outcome, bugs, capabilities, build)
        if explanation is not None:
            verdicts[kind_of(explanation)] += 1
            fired.update(explanation.bugs)
            continue
        verdicts["different"] += 1
        ours = Emulator(bugs, capabilities, build).run(case)
        field = difference(case, ours, outcome, capabilities)
        print(f"case {number}: {field} ({outcome.status}, emulated: {ours.status})")
        if options.save:
            options.save.mkdir(parents=True, exist_ok=True)
            (options.save / f"{options.seed}-{number}.json").write_bytes(msgspec.json.encode(case))
    for name, count in [*verdicts.most_common(), *fired.most_common()]:
        print(f"{count:7} {count / verdicts.total():8.3%}  {name}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", choices=["conversion", "greedy", "walk"])
    parser.add_argument("count", type=int)
    parser.add_argument("seed")
    parser.add_argument("--impl", default="mlir")
    parser.add_argument("--without", action="append", default=[], help="a bug that it lacks")
    parser.add_argument("--on", nargs="+", default=[], help="features of the generator to force")
    parser.add_argument("--save", type=Path, help="a folder for the cases that differ")
    options = parser.parse_args()
    if unknown := set(options.on).difference(known := FEATURES[options.driver]):
        parser.error(f"unknown feature {min(unknown)!r}: choose from {', '.join(sorted(known))}")
    collect_garbage_rarely()
    with start(options.impl) as implementation:
        measure(implementation, options)
