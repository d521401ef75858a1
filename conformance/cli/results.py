"""The commands that work on reports, laws and adapters as a whole."""

from __future__ import annotations

import sys
from pathlib import Path

import click
from rich.text import Text

from conformance.cli import options
from conformance.errors import ImplementationError
from conformance.implementations import start
from conformance.reports import documents, reference, terminal
from conformance.reports.results import REPORT, SUPERSEDED, Results
from conformance.reports.to_known import extended
from conformance.runner.session.plan import select
from conformance.storage import files
from conformance.storage.folders import claiming
from conformance.storage.pretty import plural
from conformance.storage.text import to_text
from conformance.triage import known as known_failures
from conformance.triage.smoke import smoke as probe

folders = click.argument(
    "folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path)
)


def _merged(folders: tuple[Path, ...]) -> Results:
    distinct = {folder.resolve(): folder for folder in folders}
    return Results.of_runs(map(Results.load, distinct.values()))


@click.command()
@folders
@click.option(
    "--out",
    type=options.FOLDER,
    default="conformance-report",
    show_default=True,
    help="Where report.json, junit.xml, summary.md, report.html and the cases go.",
)
def report(folders: tuple[Path, ...], out: Path) -> None:
    """Merge runs into JSON, JUnit, Markdown and HTML.

    The exit status is that of the runs together.
    """
    results = _merged(folders)
    inputs = {(each / REPORT if each.is_dir() else each).resolve() for each in folders}
    if len(inputs) > 1:
        files.refuse_to_overwrite(out / REPORT, inputs)
    with claiming(out):
        if (out / REPORT).resolve() not in inputs:
            results.save(out)
            files.remove(out / SUPERSEDED)
        documents.write_all(results, out)
    terminal.say(f"Page: {out / 'report.html'}")
    terminal.show_conclusion(results.report)
    sys.exit(results.exit_status)


@click.command()
@folders
@click.option(
    "--out",
    type=options.FILE,
    default="known-failures.json",
    show_default=True,
    help="The file to write. Entries that it already has are kept.",
)
def known(folders: tuple[Path, ...], out: Path) -> None:
    """Write the findings of runs as known failures."""
    before = known_failures.load(str(out.absolute())) if out.is_file() else None
    after = extended(before, _merged(folders))
    files.write(out, files.to_json(after))
    added = len(after.entries) - len(before.entries if before else ())
    terminal.say(f"Added {plural(added, 'known failure')} to {out}. Give each its reason.")


@click.command()
@options.keyword
@click.option("--markdown", is_flag=True, help="The full reference, with sources and exceptions.")
def laws(keyword: str, markdown: bool) -> None:
    """List the laws."""
    selected = select(keyword, exact=True)
    if markdown:
        click.echo(reference.laws_page(selected), nl=False)
        return
    rows = [[Text(law.id), Text(law.kind), Text(reference.summary(law))] for law in selected]
    terminal.show_table(["Law", "Kind", "Holds when"], rows)


@click.command()
@options.impl
@options.limits
@options.python
def smoke(impl: str, timeout: float, memory_limit: int, python: str | None) -> None:
    """Try each guard, step and folder of an adapter singly."""
    with start(impl, timeout, python, memory_limit=memory_limit) as implementation:
        results = list(probe(implementation))
    for result in results:
        if result.status != "unsupported":
            problem = f": {result.problem}" if result.problem else ""
            terminal.say(
                f"{result.status}  {result.name}{problem}",
                terminal.STYLES.get(result.status, "yellow"),
            )
    for result in [each for each in results if each.status == "failed" and each.case][:1]:
        assert result.case is not None
        terminal.say(f"\nThe case of '{result.name}':\n{to_text(result.case)}")
    statuses: list[str] = [result.status for result in results]
    kinds = ["passed", "failed", *["known"] * ("known" in statuses), "unsupported"]
    terminal.say(", ".join(f"{statuses.count(kind)} {kind}" for kind in kinds), "bold")
    if "failed" in statuses:
        sys.exit(1)
    if "passed" not in statuses:
        raise ImplementationError(f"{impl} supports nothing that was tried")
