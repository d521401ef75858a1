"""Compiles exported unit tests, which must fail on a release if and only if it has the bug.

    python tests/support/gtests.py PREFIX OTHER

runs, on the MLIR at PREFIX, the test of each bug that only one of it and the shipped known-failure
file OTHER has. It needs GoogleTest.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from conformance.export.cpp import export_gtest
from conformance.export.cpp.source import camel_case
from conformance.implementations import start
from conformance.triage import known
from refmodel.capabilities import supports
from reproducers import build, release_of

TRIES = 5
"""Undefined behaviour need not show in each run."""


def passing(entries, release, folder, prefix=None):
    """The names of the entries whose tests pass. Each runs by itself, as it may crash."""
    tests = [export_gtest(entry.case, [entry.law], entry.name, release) for entry in entries]
    built = build("".join(tests), folder, prefix, name="test")

    def passes(entry):
        command = [built, f"--gtest_filter=*.{camel_case(entry.name)}"]
        run = subprocess.run(
            command, capture_output=True, env=os.environ | {"MALLOC_PERTURB_": "165"}
        )
        return b"[  PASSED  ] 1 test" in run.stdout and run.returncode == 0

    return {entry.name for entry in entries if all(passes(entry) for _ in range(TRIES))}


def main(prefix, other):
    with start(f"mlir:{prefix}") as mlir, tempfile.TemporaryDirectory() as folder:
        own, others = (
            {e.name: e for e in f.entries} for f in (known.shipped_for(mlir), known.load(other))
        )
        entries = [(own | others)[name] for name in sorted(own.keys() ^ others.keys())]
        entries = [
            entry for entry in entries if mlir.build.assertions or not entry.needs_assertions
        ]
        runnable = [entry for entry in entries if supports(mlir.capabilities, entry.case)]
        passed = passing(runnable, release_of(mlir), Path(folder), Path(prefix))
    wrong = [entry for entry in runnable if (entry.name in passed) == (entry.name in own)]
    for entry in entries:
        verdict = "passes" if entry.name in passed else "fails"
        verdict = verdict if entry in runnable else "needs what this release lacks"
        print(f"{entry.name}: {verdict}{', WHICH IS WRONG' * (entry in wrong)}")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
