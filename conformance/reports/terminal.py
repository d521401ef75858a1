"""Progress and results on a terminal, or as plain lines in a log."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from conformance.reports import view
from conformance.reports.results import REPORT, Results, Watcher
from conformance.reports.schema import LawCounts, Report
from conformance.reports.view import FindingView, Listing
from conformance.storage.pretty import plural, printable

LOG_SECONDS = 10
MOST_SUMMARIZED = 15
MOST_NAMED = 3
STYLES = {"passed": "green", "failed": "bold red", "known failures": "yellow"}
STYLES |= {"declined": "bold red", "unsettled": "bold red", "not judged": "yellow"}
HEADINGS = {"regression": "Regressions", "fix": "Fixes", "other": "Other changes of behaviour"}
DIFF_STYLES = {"+": "green", "-": "red"}


def say(text: str = "", style: str = "", *, error: bool = False) -> None:
    Console(stderr=error).print(Text(printable(text), style), soft_wrap=True)


def status_line(results: Results) -> str:
    report = results.report
    rate = report.cases / max(report.seconds, 0.1)
    if report.identical is None:
        exercised = sum(1 for law in report.laws if law.exercised)
        middle = f"{exercised}/{len(report.laws)} laws exercised"
    else:
        middle = f"{report.identical:,} identical"
    findings = plural(len(report.findings), "finding")
    return f"{plural(report.cases, 'case')}, {rate:,.0f}/s, {middle}, {findings}"


@contextmanager
def progress(opening: str) -> Iterator[Watcher]:
    """A live bar on a terminal; elsewhere a line now and then. Both announce each new finding."""
    console = Console(stderr=True)
    status = TextColumn("{task.description}", markup=False)
    columns = (BarColumn(12), TaskProgressColumn(), TimeElapsedColumn(), status)
    announced: set[str] = set()
    logged = time.monotonic()
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=4)
    task = bar.add_task("starting (a first run on MLIR builds its adapter)", total=1)

    def note(text: str) -> None:
        console.print(Text(printable(text)), soft_wrap=True)

    def watch(results: Results, done: float) -> None:
        nonlocal logged
        for finding in results.report.findings:
            news = f"{finding.bug} {finding.breach} {finding.signature}"
            if finding.reduced and news not in announced:
                announced.add(news)
                note(f"found after {results.report.seconds:.0f} s: {view.title(finding)}")
        bar.update(task, completed=done, description=status_line(results))
        if not console.is_interactive and time.monotonic() - logged > LOG_SECONDS:
            logged = time.monotonic()
            note(f"{done:4.0%} {status_line(results)}")

    note(opening)
    if console.is_interactive:
        with bar:
            yield watch
    else:
        yield watch


def show(results: Results, folder: Path, program: str) -> None:
    report = results.report
    findings = view.views(results, folder, program)
    changes = view.views(results, folder, program, changes=True)
    if report.identical is None:
        for finding in findings:
            show_finding(finding)
        _laws(report)
        _changes([each for each in changes if each not in findings], report)
        _known(report)
        _summary(findings)
    elif report.cases:
        _changes(changes, report)
    for subject in report.implementations:
        say(f"Tested: {subject.description}")
    for remark in view.remarks(report, folder, program):
        say(remark, "yellow")
    for problem in report.problems:
        case = f"\nThe case is {folder / problem.case}" if problem.case else ""
        say(f"error: {problem.message}{case}", "red", error=True)
    if results.has_begun:
        say(f"Report: {folder / REPORT}")
    if results.has_begun or not report.problems:
        show_conclusion(report)


def show_conclusion(report: Report) -> None:
    why = view.why_not_passed(report)
    say(view.headline(report), "bold red" if why else "bold green")
    if why:
        say(why, "bold red")


def _known(report: Report) -> None:
    for entry in report.known:
        if entry.matched:
            say(f"Excused on {entry.implementation}: {entry.name} ({entry.matched:,})")
    for entry in report.known:
        if entry.not_judged:
            say(f"Not judged on {entry.implementation}: {entry.name} ({entry.not_judged:,})")


def _summary(findings: list[FindingView]) -> None:
    """With the lines after it, this fits a screen."""
    if findings:
        say("\nFindings, the worst first:", "bold")
    for shown in findings[:MOST_SUMMARIZED]:
        finding = shown.finding
        say(f"- {finding.breach}, {plural(finding.ops, 'op')}: {finding.bug or 'no known bug'}")
    if more := len(findings[MOST_SUMMARIZED:]):
        say(f"- and {more} more")


def show_finding(shown: FindingView) -> None:
    say(f"\n== {shown.sentence}", "bold red")
    say(shown.title)
    say("\n".join(shown.paragraphs))
    show_listings(shown.listings)
    say(f"\nReplay: {shown.replay}")


def show_listings(listings: list[Listing]) -> None:
    for listing in listings:
        say(f"\n{listing.title}:", "bold")
        for mark, lines in groupby(listing.text.splitlines(), lambda line: line[:1]):
            style = DIFF_STYLES.get(mark, "") if listing.is_diff else ""
            say("\n".join(f"  {line}" for line in lines), style)


def show_table(headings: list[str], rows: list[list[Text]], numbers: range = range(0)) -> None:
    table = Table(box=None, pad_edge=False)
    for position, heading in enumerate(headings):
        justify_right = position in numbers
        table.add_column(Text(printable(heading)), justify="right" if justify_right else "left")
    for row in rows:
        table.add_row(*row)
    # Wide enough that no id is cut short: a narrow terminal wraps the lines instead.
    with (console := Console(width=400)).capture() as capture:
        console.print(table)
    print("\n".join(line.rstrip() for line in capture.get().splitlines()), flush=True)


def _laws(report: Report) -> None:
    labels, table = view.law_rows(report)
    for column, label in enumerate(labels):
        laws = [law for counts in table.values() if (law := counts[column])]
        rows = [_row(law) for law in laws if law.result != "unsupported"]
        say()
        show_table([f"Laws on {label}", "checked", "exercised", "broken", ""], rows, range(1, 4))
        _unsupported([law for law in laws if law.result == "unsupported"])
    say()


def _row(law: LawCounts) -> list[Text]:
    numbers = [law.checked, law.exercised, law.violations]
    return [
        Text(printable(law.id)),
        *(Text(f"{number:,}" if law.checked else "") for number in numbers),
        Text(law.result, STYLES.get(law.result, "dim")),
    ]


def _unsupported(laws: list[LawCounts]) -> None:
    """A line for each reason. Where the whole driver is missing, other reasons do not matter."""
    by_reason: dict[str, list[str]] = {}
    for law in laws:
        driver = law.id.partition(".")[0]
        lacks_driver = driver in law.lacks.replace(",", "").split()
        reason = f"needs {driver}" + " of the baseline" * law.lacks.endswith("baseline")
        by_reason.setdefault(reason if lacks_driver else law.lacks, []).append(law.id)
    for reason, ids in by_reason.items():
        named = ", ".join(ids) if len(ids) <= MOST_NAMED else plural(len(ids), "law")
        say(f"unsupported: {reason} ({named})", "dim")


def _changes(changes: list[FindingView], report: Report) -> None:
    """A few lines for each cause. `replay` shows any of them in full."""
    for kind, heading in HEADINGS.items():
        own = [shown for shown in changes if shown.finding.change == kind]
        if own or report.identical is not None:
            say(f"\n== {heading}: {len(own) or 'none'}", "bold")
        for shown in own:
            finding = shown.finding
            times = f"; {plural(shown.cases, 'case')} in all" * bool(shown.cases)
            say(f"- {finding.bug or 'cause unknown'} ({plural(finding.ops, 'op')}{times})", "bold")
            needs = [fact for fact in finding.facts if not fact.startswith(("status:", "output:"))]
            clue = f"With {', '.join(needs) or 'no particular feature'}"
            last = f"Upstream: {shown.upstream}" * bool(shown.upstream) if finding.bug else clue
            said = shown.sentence, shown.cause, *shown.message.splitlines()[:2], last
            for line in filter(None, said):
                say(f"  {line}" + " ..." * line.endswith(":"))
            say(f"  {shown.replay}", "dim")
    if changes:
        say()
