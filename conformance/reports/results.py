"""A report with the cases that it names. Workers, shards and whole runs all merge the same way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import msgspec

from conformance.errors import InputError
from conformance.reports import gate, grouping
from conformance.reports.schema import (
    DriverCounts,
    Finding,
    KnownCounts,
    LawCounts,
    Problem,
    Report,
    Result,
    Sighting,
)
from conformance.storage import files
from conformance.storage.cases import digest
from refmodel.case import Case

REPORT = "report.json"
FINDINGS = "findings"
MAX_PROBLEMS = 5
SUPERSEDED = "unfinished-run"
"""A file that stands beside a report from when a later run begins until that run has its own."""


class Results(msgspec.Struct):
    report: Report = msgspec.field(default_factory=lambda: Report(cases=0, seconds=0))
    cases: dict[str, Case] = {}
    withdrawn: list[str] = []  # Findings sent before reduction, which is now done.

    @staticmethod
    def of(findings: list[Finding], cases: dict[str, Case]) -> Results:
        return Results(Report(cases=0, seconds=0, findings=findings), cases)

    def keep(self, case: Case, folder: str, stem: str) -> str:
        """Take in a case, and return its path."""
        path = f"{folder}/{stem}-{digest(case)}.json"
        self.cases[path] = case
        return path

    def keep_in_order(self, cases: Sequence[Case]) -> list[str]:
        """Take in the cases that one process ran. They get a folder, as `replay --after` takes."""
        folder = f"sequences/{digest(cases)}"
        return [self.keep(case, folder, f"{number:04}") for number, case in enumerate(cases, 1)]

    def driver(self, name: str) -> DriverCounts:
        return self.report.drivers.setdefault(name, DriverCounts())

    def law(self, id: str, implementation: str) -> LawCounts:
        for counts in self.report.laws:
            if counts.id == id and counts.implementation == implementation:
                return counts
        self.report.laws.append(LawCounts(id=id, implementation=implementation))
        return self.report.laws[-1]

    def known(self, name: str, implementation: str, reason: str, bug: str | None) -> KnownCounts:
        for counts in self.report.known:
            if counts.name == name and counts.implementation == implementation:
                return counts
        self.report.known.append(
            KnownCounts(name=name, implementation=implementation, bug=bug, reason=reason)
        )
        return self.report.known[-1]

    def add_problem(self, problem: Problem) -> None:
        problems = self.report.problems
        if all(
            (each.message, each.status) != (problem.message, problem.status) for each in problems
        ):
            problems[:] = sorted([*problems, problem], key=lambda each: -each.status)[:MAX_PROBLEMS]

    def merge(self, other: Results) -> None:
        ours, theirs = self.report, other.report
        _add(ours, theirs, "cases", "seconds", "ops", "discarded", "unsupported", "sampled")
        _add(ours, theirs, "identical", "explained", "unexplained", "unstable")
        ours.interrupted |= theirs.interrupted
        self._adopt_labels(theirs)
        ours.seeds = list(dict.fromkeys(ours.seeds + theirs.seeds))
        ours.runs += theirs.runs
        ours.lost = sorted({*ours.lost, *theirs.lost})
        ours.unsettled = (ours.unsettled + theirs.unsettled)[:MAX_PROBLEMS]
        ours.notes = list(dict.fromkeys(ours.notes + theirs.notes))
        ours.coverage = dict(Counter(ours.coverage) + Counter(theirs.coverage))
        ours.differences = dict(Counter(ours.differences) + Counter(theirs.differences))
        self._add_counts(theirs)
        for problem in theirs.problems:
            self.add_problem(problem)
        self.cases |= other.cases
        ours.findings = [f for f in ours.findings if f.reduced or f.case not in other.withdrawn]
        for finding in theirs.findings:
            grouping.add(ours.findings, finding, self.cases)
        for change in theirs.changes:
            grouping.add(ours.changes, change, self.cases)
        self.cases = {path: self.cases[path] for path in _paths(ours)}
        for law in ours.laws:
            law.result = _result(law, ours.findings)

    def _add_counts(self, theirs: Report) -> None:
        for name, cases in theirs.drivers.items():
            _add(self.driver(name), cases, "cases", "not_judged", "declined")
            self.driver(name).given_up |= cases.given_up
        for counts in theirs.laws:
            law = self.law(counts.id, counts.implementation)
            _add(law, counts, "checked", "exercised", "declined")
            _add(law, counts, "violations", "excused", "not_judged", "unsettled")
            law.lacks = law.lacks or counts.lacks
        for entry in theirs.known:
            known = self.known(entry.name, entry.implementation, entry.reason, entry.bug)
            _add(known, entry, "matched", "not_judged", "presumed")
            known.stale |= entry.stale
            known.gone |= entry.gone

    @staticmethod
    def of_runs(runs: Iterable[Results]) -> Results:
        """Finished runs as one. Sums would hide what one left undone, so that becomes a problem."""
        whole = Results()
        whole.report.is_whole = True
        for run in runs:
            is_short = run.exit_status == 3 and not run.report.problems
            for why in [*gate.shortfalls(run.report)][:1] if is_short else ():
                whole.add_problem(Problem(why))
            whole.merge(run)
        return whole

    def _adopt_labels(self, theirs: Report) -> None:
        """Two builds of one version stay apart, and one build has one label."""
        subjects, labels = self.report.implementations, dict[str, str]()
        for subject in theirs.implementations:
            adopted = subject.told_apart_from(subjects)
            subjects += [adopted] * (adopted not in subjects)
            labels.setdefault(subject.label, adopted.label)
        findings = theirs.findings + theirs.changes
        named: list[LawCounts | KnownCounts | Finding | Sighting] = [*theirs.laws, *theirs.known]
        for each in [*named, *findings, *theirs.unsettled]:
            each.implementation = labels.get(each.implementation, each.implementation)
        for finding in findings:
            finding.against = finding.against and labels.get(finding.against, finding.against)

    @property
    def has_begun(self) -> bool:
        """Whether the implementations started, and were given work."""
        report = self.report
        return bool(report.laws or report.cases or report.unsupported or self.cases)

    @property
    def has_news(self) -> bool:
        """Whether a case was added or taken back, which should not wait to be saved."""
        report = self.report
        return bool(
            self.withdrawn
            or report.unsettled
            or any(each.count for each in report.findings + report.changes)
        )

    @property
    def exit_status(self) -> int:
        return gate.conclusion(self.report).status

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
        if path.name == REPORT and path.with_name(SUPERSEDED).exists():
            said = f"{path} is left from an earlier run, as the last run there gave no report"
            results.add_problem(Problem(f"{said}. Run it again, or delete {SUPERSEDED} there"))
        return results


Watcher = Callable[[Results, float], None]
"""Is shown the results so far, and the part of the work that is done."""


def _paths(report: Report) -> list[str]:
    named = [each.case for each in report.problems]
    named += [path for each in report.findings + report.changes for path in each.paths]
    named += [path for each in report.unsettled for path in each.paths]
    return [path for path in named if path is not None]


def _add(total: object, part: object, *names: str) -> None:
    for name in names:
        if (amount := getattr(part, name)) is not None:
            setattr(total, name, (getattr(total, name) or 0) + amount)


def _result(law: LawCounts, findings: list[Finding]) -> Result:
    found = any((f.law, f.implementation) == (law.id, law.implementation) for f in findings)
    if law.violations or found:
        return "failed"
    if gate.is_too_many(law.declined, law.exercised, gate.DECLINED_SHARE):
        return "declined"
    if law.unsettled:
        return "unsettled"
    if law.excused:
        return "known failures"
    if law.not_judged:
        return "not judged"
    if law.exercised:
        return "passed"
    return "unsupported" if law.lacks and not law.checked else "never exercised"
