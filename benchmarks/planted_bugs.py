"""Whether fuzzing reports each planted bug, with `--known mlir-22` and with MLIR as the baseline.

Usage: python benchmarks/planted_bugs.py [--save FOLDER] [--seconds S] [NAME...]

Each search checks the bug's own law until its first finding. `--save` keeps the reduced cases.
"""

import argparse
import os
import shlex
import sys
import time
from pathlib import Path

from conformance.implementations import start
from conformance.implementations.adapters import mlir
from conformance.implementations.model import collect_garbage_rarely
from conformance.laws import LAWS
from conformance.reports.results import Results
from conformance.runner import sources
from conformance.runner.pipeline import Pipeline
from conformance.runner.tally import Tally
from conformance.storage.cases import save_case
from conformance.triage import known

sys.path.append(SUPPORT := str(Path(__file__).parents[1] / "tests/support"))
from planted import BUGS


def search(spoiled, law, seconds, **excuses):
    """The first finding's case, or None, and how many cases it took."""
    results, deadline = Results(), time.monotonic() + seconds
    pipeline = Pipeline(spoiled, [law], tally := Tally(results.merge), **excuses)
    plan, found = sources.fuzz_plan([law], "planted"), []
    while not found and time.monotonic() < deadline:
        seed, _ = next(plan)
        pipeline.process(sources.case_of(seed, pipeline.capabilities), [law], seed)
        tally.flush()
        found = [each for each in results.report.findings if each.law == law.id]
    return results.cases[found[0].case] if found else None, results.report.cases


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(BUGS))
    parser.add_argument("--save", type=Path)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    os.environ["PYTHONPATH"] = os.pathsep.join([SUPPORT, os.environ.get("PYTHONPATH", "")])
    collect_garbage_rarely()
    for name in options.names:
        spec = "cmd:" + shlex.join([sys.executable, "-m", "planted", name, *mlir.command()])
        law = LAWS[BUGS[name].law]
        with start(spec, timeout=1) as spoiled, start("mlir", timeout=1) as real:
            ways = {"known": [known.load("mlir-22")], "baseline": real}
            for way, excuse in ways.items():
                case, cases = search(spoiled, law, options.seconds, **{way: excuse})
                print(
                    f"{name}, --{way}: {'reported' if case else 'MISSED'} after {cases} cases",
                    flush=True,
                )
                if case and options.save:
                    save_case(case, options.save / f"{name}.mlir")


if __name__ == "__main__":
    main()
