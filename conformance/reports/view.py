"""What every form of a report shows, worked out once."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from conformance.laws import LAWS
from conformance.reports.results import Results
from conformance.reports.schema import Finding, LawCounts, Report, Result
from conformance.storage import pretty
from conformance.triage.harm import harm_of, sentence_for
from refmodel.case import Case

PROGRAM = "mlir-conformance"
CHANGES = {"regression": "Regression", "fix": "Fix", "other": "Other change"}


@dataclass(frozen=True)
class Listing:
    title: str
    text: str
    is_diff: bool = False


@dataclass(frozen=True)
class FindingView:
    finding: Finding
    title: str
    sentence: str
    listings: list[Listing]
    replay: str

    @property
    def without_files(self) -> str:
        listings = (f"{listing.title}:\n{listing.text}" for listing in self.listings)
        return "\n\n".join([f"{self.sentence}\n{self.title}\n{self.finding.message}", *listings])

    @property
    def text(self) -> str:
        return f"{self.without_files}\n\n{self.replay}"


def views(
    results: Results, folder: Path = Path(), program: str = PROGRAM, *, changes: bool = False
) -> list[FindingView]:
    """The findings, or else the `changes`, worst first. `folder` is where their cases are."""
    findings = results.report.changes if changes else results.report.findings
    findings = sorted(findings, key=lambda f: (_harm(f), f.law, f.symptom, f.ops, f.case))
    return [
        FindingView(
            finding,
            title(finding),
            sentence(finding),
            listings(finding, results.cases[finding.case]),
            shlex.join([program, *_replay(finding, results.report, folder)]),
        )
        for finding in findings
    ]


def _harm(finding: Finding) -> int:
    """That of a difference is that of the law which breaks on one side."""
    breaches = finding.also if finding.against and finding.also else [finding.breach]
    return min(harm_of(breach.partition("/")[0]) for breach in breaches)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def title(finding: Finding) -> str:
    size = plural(finding.ops, "op") + ("" if finding.reduced else ", not reduced")
    change = f"{CHANGES[finding.change]}: " if finding.change else ""
    bug = f", by the known bug {finding.bug}" if finding.bug else ""
    return f"{change}{finding.law}: {finding.symptom} ({size}){bug}"


def sentence(finding: Finding) -> str:
    """What went wrong, in words that need no knowledge of the suite."""
    if finding.against and not finding.also:
        return "The two implementations give different results."
    return sentence_for(finding.also[0].partition("/")[0] if finding.against else finding.law)


def listings(finding: Finding, case: Case) -> list[Listing]:
    shown = [Listing("Case", pretty.case_text(case))]
    change = finding.ir and pretty.ir_diff(case.ir, finding.ir, "input", finding.implementation)
    if change and not finding.against:
        shown.append(Listing("IR before and after", change, is_diff=True))
    other = finding.against or "the model"
    if finding.ir and finding.expected_ir:
        gap = pretty.ir_diff(finding.ir, finding.expected_ir, finding.implementation, other)
        if gap:
            shown.append(Listing(f"Compared with {other}", gap, is_diff=True))
    elif finding.against and change:
        shown.append(Listing("IR before and after", change, is_diff=True))
    elif finding.expected_ir:
        gap = pretty.ir_diff(case.ir, finding.expected_ir, "input", other)
        if gap:
            shown.append(Listing(f"What {other} does", gap, is_diff=True))
    return shown


def _replay(finding: Finding, report: Report, folder: Path) -> list[str]:
    subjects = {subject.label: subject for subject in report.implementations}
    words = ["replay", str(folder / finding.case)]
    for option, label in (("--impl", finding.implementation), ("--against", finding.against)):
        if label in subjects:
            words += [option, subjects[label].spec]
    if python := next((s.python for s in subjects.values() if s.python), None):
        words += ["--python", python]
    if finding.law in LAWS and LAWS[finding.law].kind == "exact":
        words.append("--exact")
    return words


def law_rows(report: Report) -> tuple[list[str], dict[str, list[LawCounts | None]]]:
    """The implementations, and for each law its counts on each of them."""
    labels = list(dict.fromkeys(law.implementation for law in report.laws))
    counts = {(law.id, law.implementation): law for law in report.laws}
    order = {id: position for position, id in enumerate(LAWS)}
    ids = sorted({law.id for law in report.laws}, key=lambda id: (order.get(id, len(order)), id))
    return labels, {id: [counts.get((id, label)) for label in labels] for id in ids}


def headline(report: Report) -> str:
    parts = [f"{plural(report.cases, 'case')} in {report.seconds:.0f} s"]
    if report.identical is not None:
        parts.append(
            f"{report.identical:,} identical, {report.explained or 0:,} explained, "
            f"{report.unexplained or 0:,} unexplained"
        )
    else:
        results = [law.result for law in report.laws]
        kinds = ["passed", *(kind for kind in get_args(Result) if kind != "passed")]
        counts = [f"{results.count(kind)} {kind}" for kind in kinds if kind in results]
        parts += [f"laws: {', '.join(counts)}".replace("known", "with known")] * bool(counts)
        parts.append(plural(len(report.findings), "finding"))
        parts += [f"{len(report.changes)} fixed"] * bool(report.changes)
        parts += [f"{unsettled(report):,} unsettled"] * bool(unsettled(report))
    return "; ".join(parts + ["interrupted"] * report.interrupted)


def unsettled(report: Report) -> int:
    return sum(law.unsettled for law in report.laws)


def remarks(report: Report) -> list[str]:
    """Whatever a reader must know beside the laws and the findings."""
    lines = [
        f"The known failure {entry.name} no longer fails: remove its entry."
        for entry in report.known
        if entry.stale
    ]
    if count := unsettled(report):
        lines.append(
            f"Unsettled: {plural(count, 'violation')}, neither excused nor blamed. There was no "
            "time to try a trigger on each, or it showed too rarely. A new bug may be among them."
        )
    if report.unstable:
        lines.append(
            f"{plural(report.unstable, 'case')} could not be compared: the outcome varies from "
            "run to run, or is undefined on both sides."
        )
    if report.unsupported:
        lines.append(
            f"{plural(report.unsupported, 'case')} within the declared capabilities "
            "got the answer `unsupported`."
        )
    return lines + report.notes
