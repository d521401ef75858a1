"""Runs a command of the suite, and measures it from outside. Linux only."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Measured(NamedTuple):
    report: dict
    status: int
    seconds: float
    cpu_seconds: float  # Of all its processes.


def cpu_seconds():
    """Of this process, and of its descendants that have ended."""
    kinds = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    return sum(sum(resource.getrusage(kind)[:2]) for kind in kinds)


def session(command, *arguments, quiet=True):
    """The report is kept only if the arguments have an `--out`."""
    arguments = list(map(str, arguments))
    with tempfile.TemporaryDirectory() as scratch:
        out = arguments[arguments.index("--out") + 1] if "--out" in arguments else scratch
        words = [sys.executable, "-P", "-m", "conformance", command, "--out", out, *arguments]
        started, cpu = time.monotonic(), cpu_seconds()
        output = subprocess.DEVNULL if quiet else None
        process = subprocess.run(words, stdout=output)
        seconds = time.monotonic() - started
        report = json.loads(Path(out, "report.json").read_text())
        return Measured(report, process.returncode, seconds, cpu_seconds() - cpu)
