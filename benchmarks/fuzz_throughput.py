"""Checked cases per second, beside the adapter's bare rate.

Usage: python benchmarks/fuzz_throughput.py [SECONDS PER RUN] [IMPL] [KNOWN]

It makes three fuzz runs. Their rates count everything but starting Python, reductions included.
"""

import os
import sys
import time
from itertools import islice

from harness_runs import session

import refmodel
from conformance.implementations import start
from conformance.runner.session.plan import select
from conformance.runner.sources import case_of, fuzz_plan
from refmodel.errors import CaseError


def legitimate_cases(capabilities):
    for seed, _ in fuzz_plan(select("", exact=False), "benchmark"):
        case = case_of(seed, capabilities)
        try:
            refmodel.run(case)
        except CaseError:
            continue
        yield case


def adapter_rate(adapter, cases):
    started = time.perf_counter()
    for case in cases:
        adapter.run(case, patience=1)
    return len(cases) / (time.perf_counter() - started)


def main(seconds="30", impl="mlir", known="mlir-22"):
    def fuzz_rate(workers):
        arguments = ["--impl", impl, "--known", known, "--seconds", seconds, "--seed", "1"]
        report = session("fuzz", *arguments, "-n", workers).report
        return report["cases"] / float(seconds), report["ops"] / report["sampled"]

    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    with start(impl) as adapter:
        cases = list(islice(legitimate_cases(adapter.capabilities), 500))
        bare = adapter_rate(adapter, cases)
    pinned, ops = fuzz_rate(1)
    os.sched_setaffinity(0, cores)
    one, two = (fuzz_rate(workers)[0] for workers in (1, 2))
    print(f"ops per case                    {ops:7.1f}")
    print(f"adapter alone (the limit)       {bare:7.0f} cases/s")
    print(f"fuzz on one core                {pinned:7.0f} cases/s  {pinned / bare:.0%} of that")
    print(f"fuzz -n 1                       {one:7.0f} cases/s")
    print(f"fuzz -n 2                       {two:7.0f} cases/s  {two / one:.2f}x -n 1")


if __name__ == "__main__":
    main(*sys.argv[1:])
