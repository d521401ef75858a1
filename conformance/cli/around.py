"""`fuzz --around` and `diff --around`, which test a user's patterns and not a driver."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from conformance.cli import options
from conformance.errors import InputError
from conformance.evidence.stock_verifier import StockVerifier
from conformance.implementations import start
from conformance.reports import terminal
from conformance.reports.view import Listing
from conformance.runner import single
from conformance.runner.lacking import require_capabilities
from conformance.runner.own.around import Search, Small, around
from conformance.runner.own.checks import Inspector
from conformance.runner.own.echo import as_printed_by
from conformance.runner.session.plan import select
from conformance.storage import files
from conformance.storage.cases import count_ops, digest
from conformance.storage.pretty import case_text, plural
from conformance.storage.text import with_options
from conformance.triage import known as known_failures
from conformance.triage.verdict import Judge
from refmodel.case import Case
from refmodel.ir.parser import parse

DEFAULT_SECONDS = 10.0
DEFAULT_CASES = 200


def fuzz_around(
    name: str, seconds: float | None, seed: str, out: Path, given: dict[str, Any]
) -> int:
    _refuse("shard", "remotes", "baseline", "accepted_losses")
    case, impl = _own_case(name), given["impl"]
    excused = frozenset().union(*(known_failures.load(each).causes for each in given["known"]))
    inspector = Inspector(StockVerifier(impl), excused=excused)
    with ExitStack() as stack:
        if impl != "refmodel":
            limit = given["memory_limit"]
            started = start(impl, given["timeout"], given["python"], memory_limit=limit)
            implementation = stack.enter_context(started)
            require_capabilities(case, implementation)
            case = as_printed_by(implementation, case)
            inspector.judge = Judge(implementation)
            inspector.laws = select(given["keyword"], given["exact"])
        terminal.say(f"fuzz around {name}, seed {seed}")
        search = Search(case, inspector, [inspector.patterns, inspector.order, inspector.bugs])
        found = search.troubles(around(case, seed), seconds or DEFAULT_SECONDS)
        return _report(name, search, found, out, (), given["stops_at_first"])


def diff_around(
    name: str,
    settings: Sequence[str],
    cases: int | None,
    seconds: float | None,
    given: dict[str, Any],
) -> int:
    _refuse("first", "second", "driver", "remotes", "accepted_losses")
    case, inspector = _own_case(name), Inspector(StockVerifier())
    if with_options(case, settings) == case:
        raise InputError("--around needs a --set that changes the case, as in --set rollback=false")
    terminal.say(f"diff around {name}, with {', '.join(settings)}")
    search = Search(case, inspector, [partial(inspector.change, settings)])
    most = cases or (None if seconds else DEFAULT_CASES)
    drawn = islice(around(case, given["seed"], keeps_config=True), most)
    found = search.troubles(drawn, seconds or options.MAX_SECONDS)
    return _report(name, search, found, given["out"], settings, given["stops_at_first"])


def _refuse(*names: str) -> None:
    context = click.get_current_context()
    for parameter in context.command.params:
        source = context.get_parameter_source(parameter.name or "")
        if parameter.name in names and source == ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--around does not go with {parameter.get_error_hint(context)}")


def _own_case(name: str) -> Case:
    case = single.named_case(name)
    if not case.patterns or case.driver == "verify":
        raise InputError(f"{name}: error: the case has no patterns to try")
    return case


def _report(
    name: str,
    search: Search,
    found: Iterable[Small],
    out: Path,
    settings: Sequence[str],
    once: bool,
) -> int:
    """Shows and saves each trouble as it is found. Returns the exit status."""
    began, count = time.monotonic(), 0
    with single.blaming_the_case(name):
        for small in islice(found, 1 if once else None):
            count += 1
            case = with_options(small.case, settings)
            path = out / "around" / f"{small.trouble.kind}-{digest(case)}.mlir"
            files.write(path, case_text(case) + "\n")
            show_trouble(Small(case, small.trouble), path)
    terminal.say()
    for pattern in () if count else search.original.patterns:
        if pattern.name not in search.inspector.applied:
            terminal.say(f"Pattern {pattern.name} never applied.", "yellow")
    skipped = f"; {search.skipped:,} more were not valid" * bool(search.skipped)
    noun = "change" if settings else "finding"
    tried = f"{plural(search.tried, 'case')} in {time.monotonic() - began:.0f} s{skipped}"
    terminal.say(f"{tried}: {plural(count, noun)}", "bold red" if count else "bold green")
    return int(count > 0)


def show_trouble(small: Small, path: Path) -> None:
    terminal.say(f"\n== {small.trouble.lines[0]}", "bold red")
    for line in small.trouble.lines[1:]:
        terminal.say(line)
    lines = case_text(small.case).splitlines()
    numbered = "\n".join(f"{number:3}  {line}" for number, line in enumerate(lines, 1))
    size = plural(count_ops(parse(small.case.ir)), "op")
    terminal.show_listings([Listing(f"{path}, {size}", numbered)])
