"""The commands that take one case: a file, or the seed of a finding."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from conformance.cli import options
from conformance.errors import InputError
from conformance.implementations import Implementation, start
from conformance.implementations.model import collect_garbage_rarely
from conformance.laws import LAWS, Violation
from conformance.laws.law import OUR_JUDGEMENT
from conformance.reports import terminal, view
from conformance.reports.explain import explain as explanation
from conformance.reports.results import Results
from conformance.reports.schema import Subject
from conformance.runner import single
from conformance.runner.findings import finding_of
from conformance.runner.session.plan import select
from conformance.storage import files
from conformance.storage.cases import count_ops, load_case, save_case
from conformance.storage.pretty import plural, printable
from conformance.triage import known as known_failures
from conformance.triage.failure import Failure
from conformance.triage.harm import sentence_for
from conformance.triage.reduction import (
    reduced,
)
from conformance.triage.verdict import Judge

against = click.option(
    "--against", metavar="J", help="Compare with this implementation, in place of the laws."
)


@contextmanager
def _replaying(
    case: str,
    impl: str,
    against: str | None,
    keyword: str,
    exact: bool,
    timeout: float,
    memory_limit: int,
    python: str | None,
    known: tuple[str, ...] = (),
    baseline: str | None = None,
    after: Path | None = None,
) -> Iterator[single.Replay]:
    if against and (known or baseline or after):
        raise InputError("--against checks no laws, and takes no --known, --baseline or --after")
    earlier = [load_case(path) for path in sorted(after.glob("*.json"))] if after else []
    collect_garbage_rarely()
    laws, failures = select(keyword, exact), [known_failures.load(name) for name in known]
    if not single.is_seed(case):
        single.named_case(case)  # A bad file is refused before anything is built or started.
    with ExitStack() as stack:

        def started(spec: str) -> Implementation:
            return stack.enter_context(start(spec, timeout, python, memory_limit=memory_limit))

        if against:
            yield single.compare(case, started(impl), started(against))
        else:
            judge = Judge(started(impl), failures, started(baseline) if baseline else None)
            yield single.replay(case, judge, laws, earlier)


def _show(result: single.Replay, failure: Failure) -> None:
    labels = [Subject.of(each).description for each in result.implementations]
    finding = finding_of(failure, Results(), labels[0])
    finding.against = labels[1] if failure.other else None
    terminal.show_listings(view.listings(finding, failure.trial.case))
    terminal.say()
    for label, trial in zip(labels, (failure.trial, failure.other), strict=False):
        assert trial is not None
        why = f" ({trial.outcome.failure})" if trial.outcome.failure else ""
        terminal.say(f"{label}: {trial.outcome.status}{why}")
    terminal.say(f"Facts: {', '.join(finding.facts)}", "dim")


def _show_violation(failure: Failure) -> None:
    if not failure.other:
        terminal.say(sentence_for(failure.law), "bold red")
    terminal.say(f"BROKEN {failure.breach}: {failure.violation.message}", "bold red")
    if not failure.other and LAWS[failure.law].rests_on_judgement:
        terminal.say(OUR_JUDGEMENT, "yellow")
    if failure.signature:
        terminal.say(f"Signature: {failure.signature}")
    if failure.bug:
        terminal.say(f"Caused by the known bug {failure.bug}.")


@click.command()
@click.argument("case")
@options.impl
@against
@options.keyword
@options.exact
@options.known
@options.baseline
@click.option(
    "--after",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="First run the cases in this folder, in the same process.",
)
@options.limits
@options.python
def replay(**arguments: Any) -> None:
    """Run one case, and check the laws on it."""
    with _replaying(**arguments) as result:
        _show(result, Failure("", Violation("", ""), result.trial, result.other))
        verdicts = [result.verdict(failure) for failure in result.failures]
    for failure, verdict in zip(result.failures, verdicts, strict=True):
        if verdict.kind != "new":
            word = "NOT JUDGED" if verdict.kind == "not judged" else "EXCUSED"
            terminal.say(f"{word} {failure.breach}: {verdict.name}", "yellow")
            continue
        _show_violation(failure)
        if not result.other and (doubt := failure.why_not_to_blame()):
            terminal.say(f"But {doubt}.", "yellow")
    kinds = {verdict.kind for verdict in verdicts}
    if "new" in kinds:
        sys.exit(1)
    if "not judged" in kinds:
        terminal.say("Not passed: the run went on past undefined behaviour of a known bug.", "red")
        sys.exit(3)
    held = ", ".join(law.id for law in result.held) or "no law was exercised"
    terminal.say("Identical" if result.other else f"Held: {held}", "green")


@click.command()
@click.argument("case")
@options.impl
@against
@options.keyword
@options.exact
@click.option(
    "--out", type=options.FILE, help="The file to write.  [default: NAME.reduced.mlir or .json]"
)
@click.option(
    "--seconds", type=options.Seconds(), default=120, show_default=True, help="The time budget."
)
@options.limits
@options.python
def reduce(case: str, out: Path | None, seconds: float, **arguments: Any) -> None:
    """Shrink a failing case to one that fails in the same way."""
    given = Path(case if os.path.isfile(case) else "case.json")
    out = out or given.with_suffix(".reduced.mlir" if given.suffix == ".mlir" else ".reduced.json")
    files.refuse_to_overwrite(out, [case])
    with _replaying(case, **arguments) as result:
        if not result.failures:
            raise InputError(f"{case}: error: the case does not fail, so there is nothing to keep")
        first = result.failures[0]
        small = reduced(first, result.probe(first), seconds)
        save_case(small.trial.case, out)
        _show(result, small)
    _show_violation(small)
    sizes = count_ops(first.trial.before), plural(count_ops(small.trial.before), "op")
    terminal.say(f"Reduced from {sizes[0]} to {sizes[1]}: {out}")


@click.command()
@click.argument("case")
def explain(case: str) -> None:
    """Show the model's reasoning on a case, step by step."""
    collect_garbage_rarely()
    loaded = single.named_case(case)
    with single.blaming_the_case(case, loaded):
        text = explanation(loaded)
    click.echo(printable(text).rstrip("\n"))
