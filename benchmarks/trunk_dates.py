"""Finds the last day of trunk on which each bug of MLIR 22 and later shows.

    python benchmarks/trunk_dates.py 2026-07-15=mlir:PREFIX 2026-12-02=mlir:PREFIX --write

Each argument names a day, and a build of that day's trunk. A bug shows if its record's own case
breaks one of the record's laws in any of several fresh processes. A bug that needs assertions is
tried only on builds that have them. `--write` brings `last_seen` and `gone_by` up to date in the
records, keeping the dates that are there unless these builds narrow or contradict them.
"""

import argparse
import json

from conformance.evidence.timeouts import new_trial, restart
from conformance.implementations import start
from conformance.laws import LAWS
from conformance.triage import known
from conformance.triage.checking import check
from conformance.triage.known.shipped import FOLDER
from conformance.triage.reduction import FRESH_TRIES

HANG_SECONDS = 3
RELEASES = ("mlir-22", "mlir-24")


def breach(entry, mlir):
    """How the entry's case breaks a law, or nothing."""
    laws = [LAWS[id] for id in entry.laws]
    for _ in range(FRESH_TRIES):
        violations = check(new_trial(entry.case, mlir), laws).violations
        restart(mlir)
        for law, violation in violations:
            return f"{law.id}/{violation.symptom}"
    return ""


def measure(day, spec, entries):
    """Yields each entry that the build can decide, and whether it shows there."""
    with start(spec, HANG_SECONDS) as mlir:
        for entry in entries:
            if entry.needs_assertions and not mlir.build.assertions:
                continue
            found = breach(entry, mlir)
            is_foreign = found and found.partition("/")[0] not in entry.laws
            note = " (not this bug's law, so not counted)" if is_foreign else ""
            print(f"{day}  {entry.name:42}  {found or 'gone'}{note}", flush=True)
            if not is_foreign:
                yield entry, bool(found)


def dates(shows):
    """`shows` tells by day whether the bug showed."""
    last_seen = max((day for day in shows if shows[day]), default="")
    gone_by = min((day for day in shows if day > last_seen), default="")
    return {"last_seen": last_seen, "gone_by": gone_by}


def write(name, shows):
    path = FOLDER / f"{name}.json"
    record = json.loads(path.read_text())
    about = record["about"]
    earlier = {about.pop("last_seen", ""): True, about.pop("gone_by", ""): False}
    earlier.pop("", None)
    about |= {key: day for key, day in dates(earlier | shows).items() if day}
    path.write_text(json.dumps(record, indent=2) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("builds", nargs="+", metavar="DAY=IMPL")
    parser.add_argument("--only", nargs="+", metavar="ENTRY", help="try only these entries")
    parser.add_argument("--write", action="store_true", help="put the dates into the records")
    options = parser.parse_args()
    entries = {entry.name: entry for name in RELEASES for entry in known.load(name).entries}
    chosen = [entries[name] for name in options.only or entries]
    shows = {}
    for day, _, spec in (build.partition("=") for build in options.builds):
        for entry, shown in measure(day, spec, chosen):
            shows.setdefault(entry.name, {})[day] = shown
    if options.write:
        for name, by_day in shows.items():
            write(name, by_day)


if __name__ == "__main__":
    main()
