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
from conformance.cli.around import show_trouble
from conformance.errors import InputError
from conformance.evidence.screening import running_the_model
from conformance.evidence.stock_verifier import StockVerifier
from conformance.implementations import Implementation, start
from conformance.implementations.model import collect_garbage_rarely
from conformance.laws import LAWS, Violation, sentence_for
from conformance.laws.law import OUR_JUDGEMENT
from conformance.reports import documents, terminal, view
from conformance.reports.explain import explain as account_of
from conformance.reports.explain.troubles import INVALID_OUTPUT
from conformance.reports.results import Results
from conformance.reports.schema import Subject
from conformance.runner import single
from conformance.runner.findings import finding_of
from conformance.runner.own.around import Search
from conformance.runner.own.checks import Inspector
from conformance.runner.session.plan import select
from conformance.storage import files
from conformance.storage.cases import count_ops, load_case, save_case, source_of
from conformance.storage.pretty import plural, printable
from conformance.storage.source import Source
from conformance.triage import known as known_failures
from conformance.triage.failure import Failure
from conformance.triage.reduction import reduced
from conformance.triage.verdict import Judge
from refmodel.case import Case
from refmodel.ir.parser import parse

against = click.option(
    "--against", metavar="J", help="Compare with this implementation, in place of the laws."
)


@contextmanager
def _replaying(
    case: str,
    verifier: StockVerifier,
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
            yield single.replay(case, judge, laws, earlier, verifier)


def _show(result: single.Replay, failure: Failure, source: Source) -> None:
    labels = [Subject.of(each).description for each in result.implementations]
    finding = finding_of(failure, Results(), labels[0], against="".join(labels[1:]))
    terminal.show_listings(view.listings(finding, failure.trial.case))
    if failure.other:
        terminal.show_listings(view.traces(source, (failure.trial, failure.other), labels))
    terminal.say()
    for label, trial in zip(labels, (failure.trial, failure.other), strict=False):
        assert trial is not None
        why = f" ({trial.outcome.failure})" if trial.outcome.failure else ""
        terminal.say(f"{label}: {trial.outcome.status}{why}")
    terminal.say(f"Facts: {', '.join(finding.facts)}", "dim")


def _show_violation(failure: Failure, source: Source) -> None:
    message = failure.violation.message
    if not failure.other:
        terminal.say(sentence_for(failure.law), "bold red")
    terminal.say(f"BROKEN {failure.breach}: {source.spoken(message)}", "bold red")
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
    verifier = StockVerifier(arguments["impl"])
    with _replaying(verifier=verifier, **arguments) as result:
        _show(result, Failure("", Violation("", ""), result.trial, result.other), result.source)
        verdicts = [result.verdict(failure) for failure in result.failures]
    review = result.review(verifier)
    for remark in review.remarks:
        terminal.say(remark, "yellow")
    for failure, verdict in zip(result.failures, verdicts, strict=True):
        if verdict.kind != "new":
            word = "NOT JUDGED" if verdict.kind == "not judged" else "EXCUSED"
            terminal.say(f"{word} {failure.breach}: {verdict.name}", "yellow")
            continue
        _show_violation(failure, result.source)
        if not result.other and (doubt := failure.why_not_to_blame()):
            terminal.say(f"But {doubt}.", "yellow")
    kinds = {verdict.kind for verdict in verdicts}
    if review.fault and not review.is_own:
        terminal.say(f"BROKEN: in the result, {review.fault}", "bold red")
    if "new" in kinds or (review.fault and not review.is_own and not kinds):
        sys.exit(1)
    if review.is_own:
        said = f"the case's own patterns leave invalid IR: {review.fault}"
        raise InputError(f"{arguments['case']}: error: {said}")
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
    """Shrink a failing case to one that fails in the same way.

    That may be a broken law, or a fault of the case's own patterns, which then stay as they are.
    """
    given = Path(case if os.path.isfile(case) else "case.json")
    out = out or given.with_suffix(".reduced.mlir" if given.suffix == ".mlir" else ".reduced.json")
    files.refuse_to_overwrite(out, [case])
    inspector, refusal = Inspector(StockVerifier(arguments["impl"])), None
    try:
        with _replaying(case, inspector.verifier, **arguments) as result:
            for first in result.failures[:1]:
                small = reduced(first, result.probe(first), seconds)
                save_case(small.trial.case, out)
                _show(result, small, shown := source_of(small.trial.case))
                _show_violation(small, shown)
                _show_sizes(first.trial.case, small.trial.case, out)
                return
    except single.OwnFault as error:
        refusal = error
    source = single.named_source(case)
    with single.blaming_the_case(case):
        trouble = None if arguments["against"] else inspector.patterns(source)
        search = Search(source.case, inspector, [])
        own = trouble and search.reduced(source.case, inspector.patterns, trouble, seconds)
    if not own:
        said = f"{case}: error: the case does not fail, so there is nothing to keep"
        raise refusal or InputError(said)
    save_case(own.case, out)
    show_trouble(own, out)
    _show_sizes(source.case, own.case, out)


def _show_sizes(before: Case, after: Case, out: Path) -> None:
    old, new = (count_ops(parse(each.ir)) for each in (before, after))
    terminal.say(f"Reduced from {old} to {plural(new, 'op')}: {out}")


@click.command()
@click.argument("case")
@click.option("--html", is_flag=True, help="Write one page that steps through the IR.")
@click.option(
    "--out", type=options.FILE, help="The file to write.  [default: stdout, or NAME.html]"
)
def explain(case: str, html: bool, out: Path | None) -> None:
    """Say why a case fails on the model, and show each step."""
    collect_garbage_rarely()
    name = Path(case if os.path.isfile(case) else "case").name
    out = out or (Path(name).with_suffix(".html") if html else None)
    if out:
        files.refuse_to_overwrite(out, [case])
    source = single.named_source(case)
    with single.blaming_the_case(case), running_the_model(source.case, runs=10):
        account = account_of(source, StockVerifier(), keeps_ir=html)
    if out:
        files.write(out, documents.explanation(account, name) if html else f"{account.text}\n")
    click.echo(printable("\n".join([*account.opening, f"Wrote {out}"]) if out else account.text))
    if account.trouble and (not account.outcome or account.trouble.kind == INVALID_OUTPUT):
        raise InputError(f"{case}: error: the case's own patterns are at fault")
