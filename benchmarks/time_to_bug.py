"""How long blind fuzzing takes to meet each known bug of an implementation, or each mutant.

Usage: python benchmarks/time_to_bug.py [--impl mlir | --mutants] [--seconds 120] [--seeds 5]

Each seed has one worker, and `--jobs` seeds run at once. The figures are medians over the seeds.
"""

import argparse
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import inf
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from conformance.implementations import start
from conformance.implementations.model import collect_garbage_rarely
from conformance.reports.results import Results
from conformance.runner import sources
from conformance.runner.pipeline import Pipeline
from conformance.runner.session.plan import select
from conformance.runner.tally import Tally
from conformance.triage import known
from mutants import MUTANTS
from mutants.hunt import Example, broken_laws
from mutants.mutant import InProcess
from refmodel.capabilities import ALL

NEVER = inf, inf


def sight_bugs(options, seed):
    """For each known bug: after how many seconds, and how many cases, it first showed."""
    with start(options.impl) as implementation:
        shipped = known.shipped_for(implementation)
        asserts = implementation.build.assertions
        seen = {e.cause: NEVER for e in shipped.entries if asserts or not e.needs_assertions}
        results, started = Results(), time.monotonic()

        def note(news):
            results.merge(news)
            now = time.monotonic() - started, results.report.cases
            for each in results.report.known:
                if seen.get(each.bug) == NEVER:
                    seen[each.bug] = now

        tally = Tally(note)
        pipeline = Pipeline(implementation, select(options.k, exact=False), tally, [shipped])
        sources.fuzz(pipeline, seed, started + options.seconds)
        tally.flush()
    for finding in results.report.findings:
        print(f"not excused: {finding.law} on {finding.seed}", flush=True)
    return seen


def sight_mutants(options, seed):
    """The same for the mutants, which share one run: until it shows, each is like the model."""
    alive = {name: InProcess(mutant) for name, mutant in MUTANTS.items()}
    seen, seconds = dict.fromkeys(alive, NEVER), 0
    plan = sources.fuzz_plan(select(options.k, exact=True), seed)
    for cases, (name, laws) in enumerate(plan, 1):
        started = time.process_time()
        example = Example(sources.case_of(name, ALL), laws, None)
        example.model_runs  # noqa: B018
        seconds += time.process_time() - started
        for broken in [each for each in alive.values() if shows(each, example)]:
            seen[broken.mutant.name] = seconds, cases
            del alive[broken.mutant.name]
        if not alive or seconds > options.seconds:
            break
    return seen


def shows(broken, example):
    if broken.mutant.driver != example.case.driver or not example.tells_apart(broken):
        return False
    laws = [law for law in example.laws if broken.mutant.lawful or law.kind == "contract"]
    return bool(broken_laws(broken, example.case, laws))


def summarize(runs):
    medians = {
        name: [*map(median, zip(*(run[name] for run in runs), strict=True))] for name in runs[0]
    }
    for name, (seconds, cases) in sorted(medians.items(), key=lambda each: each[1]):
        shown = sum(run[name] != NEVER for run in runs)
        print(f"{name:48} {seconds:7.1f} s {cases:8.0f} cases  in {shown} of {len(runs)} runs")
    seconds, cases = map(median, zip(*medians.values(), strict=True))
    counts = ", ".join(str(sum(each != NEVER for each in run.values())) for run in runs)
    print(f"Median of all: {seconds:.1f} s, {cases:.0f} cases. Of {len(medians)}, seen: {counts}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--impl", default="mlir")
    parser.add_argument("--mutants", action="store_true")
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("-k", default="")
    options = parser.parse_args()
    sight = partial(sight_mutants if options.mutants else sight_bugs, options)
    with ProcessPoolExecutor(options.jobs, initializer=collect_garbage_rarely) as pool:
        summarize(list(pool.map(sight, (f"time-{seed}" for seed in range(options.seeds)))))


if __name__ == "__main__":
    main()
