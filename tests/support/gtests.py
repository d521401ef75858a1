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

from conformance.evidence.trial import Trial
from conformance.export.cpp import export_gtest
from conformance.export.cpp.source import camel_case
from conformance.implementations import start
from conformance.laws import LAWS
from conformance.triage import known
from conformance.triage.checking import check
from refmodel.capabilities import supports
from reproducers import build, release_of

TRIES = 5
"""Undefined behaviour need not show in each run."""


def passing(entries, release, folder, prefix=None):
    """The names of the entries whose tests pass. Each runs by itself, as it may crash."""
    tests = [export_gtest(entry.case, [entry.law], entry.name, release) for entry in entries]
    built = build("#undef NAMED\n".join(tests), folder, prefix, name="test")

    def passes(entry):
        command = [built, f"--gtest_filter=*.{camel_case(entry.name)}"]
        run = subprocess.run(
            command, capture_output=True, env=os.environ | {"MALLOC_PERTURB_": "165"}
        )
        return b"[  PASSED  ] 1 test" in run.stdout and run.returncode == 0

    return {entry.name for entry in entries if all(passes(entry) for _ in range(TRIES))}


def breaks(mlir, entry):
    """A release that lacks a bug may have another, which breaks the same law on its case."""
    return bool(check(Trial(entry.case, mlir), [LAWS[entry.law]]).violations)


def main(prefix, other):
    with start(f"mlir:{prefix}") as mlir, tempfile.TemporaryDirectory() as folder:
        own = {entry.name: entry for entry in known.shipped_for(mlir).entries}
        both = {entry.name: entry for entry in known.load(other).entries} | own
        shared = own.keys() & {entry.name for entry in known.load(other).entries}
        entries = [
            entry
            for name, entry in sorted(both.items())
            if name not in shared and supports(mlir.capabilities, entry.case)
            if mlir.build.assertions or not entry.needs_assertions
        ]
        passed = passing(entries, release_of(mlir), Path(folder), Path(prefix))
        faulty = {entry.name for entry in entries if entry.name in own or breaks(mlir, entry)}
    wrong = {entry.name for entry in entries if (entry.name in passed) == (entry.name in faulty)}
    for name in (entry.name for entry in entries):
        verdict = "passes" if name in passed else "fails" + " for another bug" * (name not in own)
        print(f"{name}: {verdict}{', WHICH IS WRONG' * (name in wrong)}")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
