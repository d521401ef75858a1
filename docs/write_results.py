"""Puts the table of laws into the README: python docs/write_results.py RUN_FOLDER...

Each folder has the report of one implementation, from `run` or `fuzz` with its `--known`.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from conformance.reports.results import Results
from conformance.triage import known

README = Path(__file__).parents[1] / "README.md"
DRIVERS = {"verify": "Verifier", "greedy": "Greedy", "walk": "Walk", "conversion": "Conversion"}
TITLES = {"mlir": "MLIR", "xdsl": "xDSL", "midenc": "midenc-hir"}
COLUMNS = "passed", "failed", "unsupported"


def row(report):
    """A rare bug may not show in a run, so a law that a recorded bug breaks has failed too."""
    [subject] = report.implementations
    files = (known.load(name) for name in known.shipped_names())
    entries = (entry for file in files if file.is_for(subject) for entry in file.entries)
    broken = {law for entry in entries for law in entry.laws}
    counts = Counter()
    for law in report.laws:
        has_failed = law.result == "known failures" or law.id in broken
        result = "failed" if has_failed and law.result != "unsupported" else law.result
        if result not in COLUMNS:
            sys.exit(f"{law.id} on {subject.name} is {result}: give it a longer run")
        counts[law.id.partition(".")[0], result] += 1
    cells = (" / ".join(str(counts[driver, each]) for each in COLUMNS) for driver in DRIVERS)
    return (
        f"{TITLES.get(subject.name, subject.name)} {subject.version}",
        *cells,
        f"{report.cases:,}",
    )


def table(folders):
    headings = "Implementation", *DRIVERS.values(), "Cases"
    rows = headings, ["---"] * len(headings), *(row(Results.load(each).report) for each in folders)
    return "".join(f"| {' | '.join(each)} |\n" for each in rows)


if __name__ == "__main__":
    written = table(map(Path, sys.argv[1:]))
    README.write_text(re.sub(r"\| Implementation \|.*\n(\|.*\n)*", written, README.read_text()))
