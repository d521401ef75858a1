"""How long blind fuzzing takes to meet each known bug of a release: the median over some seeds.

Usage: python benchmarks/time_to_bug.py [--impl mlir] [--seconds 300] [--seeds 5] [-k LAWS]

It uses one core. `python -m mutants --seed ...` gives the number of cases for each mutant.
"""

import argparse
import time
from collections import defaultdict
from math import inf
from statistics import median

from conformance.implementations import start
from conformance.implementations.model import collect_garbage_rarely
from conformance.reports.results import Results
from conformance.runner import sources
from conformance.runner.pipeline import Pipeline
from conformance.runner.session.plan import select
from conformance.runner.tally import Tally
from conformance.triage import known


def first_sightings(implementation, laws, seed, seconds):
    """For each bug that showed: after how many seconds, and how many cases."""
    results, started, seen = Results(), time.monotonic(), {}

    def note(news):
        results.merge(news)
        for each in results.report.known:
            seen.setdefault(each.bug, (time.monotonic() - started, results.report.cases))

    tally = Tally(note)
    pipeline = Pipeline(implementation, laws, tally, [known.shipped_for(implementation)])
    sources.fuzz(pipeline, seed, started + seconds)
    tally.flush()
    return seen


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--impl", default="mlir")
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("-k", default="")
    options = parser.parse_args()
    collect_garbage_rarely()
    sightings = defaultdict(list)
    with start(options.impl) as implementation:
        entries = known.shipped_for(implementation).entries
        bugs = {
            e.cause for e in entries if implementation.build.assertions or not e.needs_assertions
        }
        for seed in range(options.seeds):
            laws = select(options.k, exact=False)
            seen = first_sightings(implementation, laws, f"time-{seed}", options.seconds)
            print(f"seed {seed}: {len(seen)} of {len(bugs)} bugs", flush=True)
            for bug in bugs:
                sightings[bug].append(seen.get(bug, (inf, inf)))
    for bug, rows in sorted(sightings.items(), key=lambda each: median(s for s, _ in each[1])):
        seconds, cases = map(median, zip(*rows, strict=True))
        shown = sum(each != inf for each, _ in rows)
        print(f"{bug:40} {seconds:7.1f} s {cases:8.0f} cases  in {shown} of {len(rows)} runs")


if __name__ == "__main__":
    main()
