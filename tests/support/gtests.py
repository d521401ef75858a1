"""Compiles exported unit tests, which must fail on a release if and only if it has the bug.

    python tests/support/gtests.py PREFIX [OTHER]

runs, on the MLIR at PREFIX, the test of each listed bug, or of each bug that only one of it and the
shipped known-failure file OTHER has. It needs GoogleTest.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from conformance.export.cpp import export_gtest
from conformance.export.cpp.source import camel_case
from conformance.implementations import start
from conformance.triage import known
from refmodel.capabilities import supports
from reproducers import HANG_SECONDS, POISONED, breaks, build, listed_bugs, release_of

TRIES = 5
"""Undefined behaviour need not show in each run."""


def passing(entries, release, folder, prefix=None):
    """The names of the entries whose tests pass. Each runs by itself, as it may crash."""
    tests = [export_gtest(entry.case, [entry.law], entry.name, release) for entry in entries]
    built = build("#undef NAMED\n".join(tests), folder, prefix, name="test")

    def passes(entry):
        command = [built, f"--gtest_filter=*.{camel_case(entry.name)}"]
        run = subprocess.run(command, capture_output=True, env=POISONED)
        return b"[  PASSED  ] 1 test" in run.stdout and run.returncode == 0

    return {entry.name for entry in entries if all(passes(entry) for _ in range(TRIES))}


def chosen(mlir, other):
    own = {entry.name: entry for entry in listed_bugs(mlir)}
    if other is None:
        return list(own.values())
    others = {entry.name: entry for entry in known.load(other).entries}
    shared = known.shipped_for(mlir).causes & known.load(other).causes
    return [
        entry
        for _, entry in sorted((others | own).items())
        if entry.cause not in shared and supports(mlir.capabilities, entry.case)
        if mlir.build.assertions or not entry.needs_assertions
    ]


def main(prefix, other=None):
    with start(f"mlir:{prefix}", HANG_SECONDS) as mlir, tempfile.TemporaryDirectory() as folder:
        entries = chosen(mlir, other)
        passed = passing(entries, release_of(mlir), Path(folder), Path(prefix))
        # A release that lacks a bug may have another, which breaks the same law on its case.
        faulty = {entry.name for entry in entries if breaks(mlir, entry)}
    wrong = {entry.name for entry in entries if (entry.name in passed) == (entry.name in faulty)}
    for name in (entry.name for entry in entries):
        verdict = "passes" if name in passed else "fails"
        print(f"{name}: {verdict}{', WHICH IS WRONG' * (name in wrong)}")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
