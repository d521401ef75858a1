"""What every form of a report shows, worked out once."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from conformance.evidence import contrast
from conformance.evidence.trial import Trial
from conformance.laws import LAWS, harm_of, sentence_for
from conformance.laws.law import OUR_JUDGEMENT
from conformance.reports import gate
from conformance.reports.results import Results
from conformance.reports.schema import Finding, LawCounts, Report, Result, Sighting
from conformance.storage import pretty
from conformance.storage.cases import source_of
from conformance.storage.pretty import plural
from conformance.storage.source import Source
from conformance.triage import known
from conformance.triage.emulation import FORMER
from conformance.triage.known.shipped import EMULATED_SINCE
from refmodel.case import Case

PROGRAM = "mlir-conformance"
CHANGES = {"regression": "Regression", "fix": "Fix", "other": "Other change"}
_DIFFERENCES = {
    "ir": "The same patterns leave other IR.",
    "pattern-order": "Patterns are called in another order, or on other ops.",
    "trace": "A pattern is given other values, or an op is folded at another time.",
    "events": "A listener gets other notifications.",
    "flags": "The driver says otherwise whether it changed the IR.",
    "legalizable": "An analysis lists other ops as legalizable.",
    "unlegalized": "A partial conversion lists other ops as not legalized.",
}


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
    message: str  # It names ops by their lines in the case.
    listings: list[Listing]
    replay: str
    cases: int = 0  # In `diff`: how many differ by this cause, if it has a name.

    @property
    def cause(self) -> str:
        """What is known of the cause, unless the sentence already says it."""
        reason = _reason(self.finding.bug)
        return reason if reason not in self.sentence else ""

    @property
    def upstream(self) -> str:
        record = known.record_of(self.finding.bug or "")
        return record.upstream if record else ""

    @property
    def paragraphs(self) -> list[str]:
        """All that is said of the finding between its title and its listings."""
        signature, also = self.finding.signature, ", ".join(self.finding.also)
        labelled = {"Cause": self.cause, "Upstream": self.upstream, "Signature": signature}
        labelled["Also breaks"] = "" if self.finding.against else also
        message = self.message.split("\n", 1)
        more = (f"{label}: {text}" for label, text in labelled.items() if text)
        return list(filter(None, [*message, self.finding.model, self.ground, *more]))

    @property
    def ground(self) -> str:
        """A caveat, if the law that broke asks for more than MLIR says."""
        law = LAWS.get(_broken_law(self.finding))
        return OUR_JUDGEMENT if law and law.rests_on_judgement else ""

    @property
    def without_files(self) -> str:
        listings = (f"{listing.title}:\n{listing.text}" for listing in self.listings)
        return "\n\n".join(["\n".join([self.sentence, self.title, *self.paragraphs]), *listings])

    @property
    def text(self) -> str:
        return f"{self.without_files}\n\n{self.replay}"


def views(
    results: Results, folder: Path = Path(), program: str = PROGRAM, *, changes: bool = False
) -> list[FindingView]:
    """The findings, perhaps with the `changes`. `folder` is where their cases are.

    Regressions come first, then fixes and other changes. Within each kind, the worst does.
    """
    report = results.report
    counts = {entry.bug: entry.matched for entry in report.known if report.identical is not None}

    def rank(f: Finding) -> tuple[object, ...]:
        kind = list(CHANGES).index(f.change or "regression")
        return kind, _harm(f), -counts.get(f.bug, 0), f.law, f.symptom, f.ops, f.case

    return [
        FindingView(
            finding,
            title(finding),
            sentence(finding),
            source_of(results.cases[finding.case]).spoken(finding.message),
            listings(finding, results.cases[finding.case]),
            replay_command(finding, report, folder, program),
            counts.get(finding.bug, 0),
        )
        for finding in sorted(report.findings + report.changes * changes, key=rank)
    ]


def _reason(bug: str | None) -> str:
    record = known.record_of(bug or "")
    if bug in FORMER:
        return f"Since MLIR {EMULATED_SINCE}: {FORMER[bug].sentence}"
    return record.reason if record else ""


def _harm(finding: Finding) -> int:
    """A difference is as harmful as the worst law that breaks on one side."""
    breaches = finding.also if finding.against and finding.also else [finding.breach]
    return min(harm_of(breach.partition("/")[0]) for breach in breaches)


def title(finding: Finding) -> str:
    size = plural(finding.ops, "op") + ("" if finding.reduced else ", not reduced")
    change = f"{CHANGES[finding.change]}: " if finding.change else ""
    cause = "change" if finding.bug in FORMER else "known bug"
    bug = f", by the {cause} {finding.bug}" if finding.bug else ""
    size += f", after {plural(len(finding.after), 'other case')}" if finding.after else ""
    return f"{change}{finding.law}: {finding.symptom} ({size}){bug}"


def sentence(finding: Finding) -> str:
    """What went wrong, in words that need no knowledge of the suite."""
    if finding.after:
        return f"State leaks from one case to the next. {sentence_for(finding.law)}"
    reason = _reason(finding.bug) if finding.change else ""
    if finding.bug in FORMER or (finding.against and not finding.also and not reason):
        return reason or _DIFFERENCES.get(finding.symptom, "The driver ends in another way.")
    harm = sentence_for(_broken_law(finding)) if finding.also or not finding.against else reason
    return f"Fixed: {reason or harm}" if finding.change == "fix" else harm


def _broken_law(finding: Finding) -> str:
    return finding.also[0].partition("/")[0] if finding.against and finding.also else finding.law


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


def traces(source: Source, pair: tuple[Trial, Trial], labels: Sequence[str]) -> list[Listing]:
    """What both sides did, aligned, as far as both report it."""
    tellers = {"Calls of patterns": contrast.calls, "Notifications": contrast.notifications}
    if not all("trace" in each.capabilities for each in pair):
        del tellers["Calls of patterns"]
    shown = []
    for title, tell in tellers.items():
        ours, theirs = ([source.spoken(line) for line in tell(each)] for each in pair)
        if text := pretty.aligned(ours, theirs, *labels) or "\n".join(f" {each}" for each in ours):
            shown.append(Listing(title + ", the same on both" * (ours == theirs), text, True))
    return shown


def replay_command(shown: Finding | Sighting, report: Report, folder: Path, program: str) -> str:
    subjects = {subject.label: subject for subject in report.implementations}
    against, law = (shown.against, shown.law) if isinstance(shown, Finding) else (None, "")
    words = [program, "replay", str(folder / shown.case)]
    if shown.after:
        words += ["--after", str((folder / shown.after[0]).parent)]
    for option, label in (("--impl", shown.implementation), ("--against", against)):
        if label in subjects:
            words += [option, subjects[label].spec]
    if python := next((s.python for s in subjects.values() if s.python), None):
        words += ["--python", python]
    if law in LAWS and LAWS[law].kind == "exact":
        words.append("--exact")
    return shlex.join(words)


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
    counts_of = {
        "not judged": sum(each.not_judged for each in report.drivers.values()),
        "unsettled": sum(law.unsettled for law in report.laws) or len(report.unsettled),
    }
    parts += (f"{count:,} {name}" for name, count in counts_of.items() if count)
    return "; ".join(parts + ["interrupted"] * report.interrupted)


def why_not_passed(report: Report) -> str:
    status, why = gate.conclusion(report)
    return f"Not passed (exit status {status}): {why.rstrip('.:')}." if status else ""


def remarks(report: Report, folder: Path = Path(), program: str = PROGRAM) -> list[str]:
    """Whatever a reader must know beside the laws and the findings."""
    lines = [
        f"The known failure {entry.name} no longer fails: remove its entry."
        for entry in report.known
        if entry.stale
    ]
    if gone := sorted({entry.name for entry in report.known if entry.gone}):
        lines.append(f"Good news: this build does not show {', '.join(gone)}.")
    for each in report.unsettled:
        lines.append(f"Unsettled: {each.message}: {replay_command(each, report, folder, program)}")
    if differing := (report.explained or 0) + (report.unexplained or 0):
        named = sum(entry.matched for entry in report.known)
        lines.append(f"Of {plural(differing, 'differing case')}, {named:,} have a named cause.")
    if report.unstable:
        lines.append(
            f"{plural(report.unstable, 'case')} could not be compared: the outcome varies from "
            "run to run, or is undefined."
        )
    if report.unsupported:
        lines.append(
            f"{plural(report.unsupported, 'case')} within the declared capabilities "
            "got the answer `unsupported`."
        )
    return lines + report.notes
