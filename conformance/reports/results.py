"""A report with the cases that it names. Workers, shards and whole runs all merge the same way."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from conformance.errors import InputError
from conformance.reports.schema import Finding, KnownCounts, LawCounts, Problem, Report, Result
from conformance.storage import files
from refmodel.case import Case

REPORT = "report.json"
FINDINGS = "findings"
MAX_PROBLEMS = 5
SIMILAR = 0.6
"""Two reduced cases have one cause if they share at least this part of their facts."""


class Results(msgspec.Struct):
    report: Report = msgspec.field(default_factory=lambda: Report(cases=0, seconds=0))
    cases: dict[str, Case] = {}
    withdrawn: list[str] = []  # Findings sent before reduction, which is now done.

    def keep(self, case: Case, folder: str, stem: str) -> str:
        """Take in a case, and return its path."""
        digest = hashlib.sha256(msgspec.json.encode(case)).hexdigest()[:8]
        path = f"{folder}/{stem}-{digest}.json"
        self.cases[path] = case
        return path

    def law(self, id: str, implementation: str) -> LawCounts:
        for counts in self.report.laws:
            if counts.id == id and counts.implementation == implementation:
                return counts
        self.report.laws.append(LawCounts(id=id, implementation=implementation))
        return self.report.laws[-1]

    def known(self, name: str, implementation: str, reason: str) -> KnownCounts:
        for counts in self.report.known:
            if counts.name == name and counts.implementation == implementation:
                return counts
        self.report.known.append(
            KnownCounts(name=name, implementation=implementation, reason=reason)
        )
        return self.report.known[-1]

    def add_problem(self, problem: Problem) -> None:
        problems = self.report.problems
        if len(problems) < MAX_PROBLEMS and all(p.message != problem.message for p in problems):
            problems.append(problem)

    def merge(self, other: Results) -> None:
        ours, theirs = self.report, other.report
        _add(ours, theirs, "cases", "seconds", "ops", "discarded", "unsupported", "sampled")
        _add(ours, theirs, "identical", "explained", "unexplained")
        ours.interrupted |= theirs.interrupted
        ours.implementations = list(dict.fromkeys(ours.implementations + theirs.implementations))
        ours.seeds = list(dict.fromkeys(ours.seeds + theirs.seeds))
        ours.notes = list(dict.fromkeys(ours.notes + theirs.notes))
        ours.coverage = dict(Counter(ours.coverage) + Counter(theirs.coverage))
        ours.differences = dict(Counter(ours.differences) + Counter(theirs.differences))
        for counts in theirs.laws:
            law = self.law(counts.id, counts.implementation)
            _add(law, counts, "checked", "exercised", "violations", "excused")
            law.lacks = law.lacks or counts.lacks
        for entry in theirs.known:
            known = self.known(entry.name, entry.implementation, entry.reason)
            _add(known, entry, "matched", "presumed")
            known.stale |= entry.stale
        for problem in theirs.problems:
            self.add_problem(problem)
        self.cases |= other.cases
        ours.findings = [f for f in ours.findings if f.reduced or f.case not in other.withdrawn]
        for finding in theirs.findings:
            self._group(finding)
        self.cases = {path: self.cases[path] for path in _paths(ours)}
        for law in ours.laws:
            law.result = _result(law, ours.findings)

    def _group(self, new: Finding) -> None:
        findings = self.report.findings
        groups = [(_likeness(old, new), -n) for n, old in enumerate(findings)]
        likeness, position = max(groups, default=(0, 0))
        if likeness < SIMILAR:
            findings.append(new)
            return
        old = findings[-position]
        findings[-position] = replace(
            min(old, new, key=self._size),
            count=old.count + new.count,
            also=sorted({*old.also, *new.also}),
            facts=sorted({*old.facts} & {*new.facts}),
        )

    def _size(self, finding: Finding) -> tuple[int, int]:
        return finding.ops, len(msgspec.json.encode(self.cases[finding.case]))

    @property
    def exit_status(self) -> int:
        report = self.report
        if report.problems:
            return max(problem.status for problem in report.problems)
        violated = any(law.violations for law in report.laws) or report.unexplained
        if violated or report.findings or any(entry.stale for entry in report.known):
            return 1
        return 130 if report.interrupted else 0

    def save(self, folder: Path) -> None:
        for path, case in self.cases.items():
            if not (folder / path).exists():
                files.write(folder / path, files.to_json(case))
        files.write(folder / REPORT, files.to_json(self.report))

    @staticmethod
    def load(place: Path) -> Results:
        """Read a report, given its file or its folder."""
        path = place / REPORT if place.is_dir() else place
        results = Results(files.load(path, Report, "report"))
        for name in _paths(results.report):
            if Path(name).is_absolute() or ".." in Path(name).parts or "\0" in name:
                raise InputError(f"{path}: error: the case {name!r} is not under its folder")
            if Path(name).suffix != ".json" or name == REPORT:
                raise InputError(f"{path}: error: {name!r} is not the name of a case file")
            results.cases[name] = files.load(path.parent / name, Case, "case")
        return results


Watcher = Callable[[Results, float], None]
"""Is shown the results so far, and the part of the work that is done."""


def _paths(report: Report) -> list[str]:
    named = [each.case for each in report.findings] + [each.case for each in report.problems]
    return [path for path in named if path is not None]


def _add(total: object, part: object, *names: str) -> None:
    for name in names:
        if (amount := getattr(part, name)) is not None:
            setattr(total, name, (getattr(total, name) or 0) + amount)


def _likeness(a: Finding, b: Finding) -> float:
    if (a.breach, a.implementation, a.against) != (b.breach, b.implementation, b.against):
        return 0
    if not (a.reduced and b.reduced):
        return 0
    left, right = set(a.facts), set(b.facts)
    shared = len(left & right) / (len(left | right) or 1)
    # A case with all the facts of another is most likely the same one, less well reduced.
    return max(shared, SIMILAR) if left <= right or right <= left else shared


def _result(law: LawCounts, findings: list[Finding]) -> Result:
    found = any((f.law, f.implementation) == (law.id, law.implementation) for f in findings)
    if law.violations or found:
        return "failed"
    if law.excused:
        return "known failures"
    if law.exercised:
        return "passed"
    return "unsupported" if law.lacks and not law.checked else "never exercised"
