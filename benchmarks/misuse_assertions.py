"""Runs generated cases that the model accepts on a build of MLIR, and groups the crashes.

    python benchmarks/misuse_assertions.py --impl mlir:PREFIX --cases 50000

On a build with assertions, each signature is either a bug of MLIR's or misuse that the model's
checks let through. The cases take turns among the profiles of all laws. The smallest case of each
signature is saved, and the known bugs that explain the signature's cases are named.
"""

import argparse
import time
from collections import Counter, defaultdict
from itertools import cycle
from pathlib import Path

import refmodel
from conformance.implementations import start
from conformance.implementations.model import collect_garbage_rarely
from conformance.laws import LAWS
from conformance.storage import files
from conformance.triage.emulation import EMULATED, Build, explain
from strategies import Profile, seeded_case


def profiles(capabilities):
    """Each driver's plain profile, and each law's own."""
    laws = [law for law in LAWS.values() if law.needs <= capabilities]
    plain = [(law.driver, Profile(capabilities)) for law in laws]
    return [*plain, *((law.driver, law.profile(capabilities)) for law in laws)]


def accepted_cases(capabilities, seed):
    turns = profiles(capabilities)
    for number, (driver, profile) in enumerate(cycle(turns)):
        case = seeded_case(driver, f"{seed}/{number}", profile)
        try:
            refmodel.run(case)
        except refmodel.CaseError:
            continue
        yield case


def cause(case, outcome, mlir):
    build = Build(assertions=mlir.build.assertions)
    found = explain(case, outcome, frozenset(EMULATED), mlir.capabilities, build)
    return " + ".join(found.bugs) or "the model aborts too" if found else "UNEXPLAINED"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--impl", default="mlir")
    parser.add_argument("--cases", type=int, default=5000)
    parser.add_argument("--seconds", type=float, default=float("inf"))
    parser.add_argument("--seed", default="misuse")
    parser.add_argument("--out", type=Path, default=Path("conformance-out/signatures"))
    options = parser.parse_args()
    collect_garbage_rarely()
    deadline = time.monotonic() + options.seconds
    groups = defaultdict(lambda: defaultdict(list))
    statuses = Counter()
    with start(options.impl) as mlir:
        for case in accepted_cases(mlir.capabilities, options.seed):
            outcome = mlir.run(case, patience=5)
            statuses[outcome.status] += 1
            if outcome.status in ("crash", "fatal", "timeout"):
                groups[outcome.signature or "a hang"][cause(case, outcome, mlir)].append(case)
            if statuses.total() == options.cases or time.monotonic() > deadline:
                break
    print(f"{mlir.name} {mlir.version}, {mlir.build}: {statuses.total()} cases, {dict(statuses)}")
    for number, (signature, causes) in enumerate(sorted(groups.items())):
        print(signature)
        for index, (name, cases) in enumerate(causes.items()):
            path = options.out / f"{number}-{index}.json"
            files.write(path, min(map(files.to_json, cases), key=len))
            print(f"  {len(cases):5} {name}: {path}")


if __name__ == "__main__":
    main()
