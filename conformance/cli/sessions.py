"""`run`, `fuzz` and `diff`, which differ only in their plans."""

from __future__ import annotations

import os
import re
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from conformance.cli import options
from conformance.cli.around import diff_around, fuzz_around
from conformance.errors import InputError
from conformance.reports import terminal
from conformance.reports.gate import DEFAULT_EXAMPLES
from conformance.reports.results import FINDINGS, REPORT, SUPERSEDED
from conformance.runner.session.controller import execute
from conformance.runner.session.plan import Plan, select
from conformance.storage import files
from conformance.storage.cases import load_case
from conformance.storage.folders import claiming
from conformance.triage import known as known_failures
from refmodel.case import DRIVERS, Driver

MAX_DEFAULT_WORKERS = 8
MAX_WORKERS = 1024
DEFAULT_CASES = 2000


def _workers(_: click.Context, __: click.Parameter, value: str | None) -> int | None:
    if value == "auto":
        return _cores()
    return None if value is None else int(click.IntRange(0, MAX_WORKERS)(value))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _shard(_: click.Context, __: click.Parameter, value: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", value)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter("expected K/N, with K from 1 to N")
    return int(match[1]), int(match[2])


workers = click.option(
    "-n",
    "workers",
    callback=_workers,
    metavar="WORKERS",
    help="Local worker processes: a number, or auto. With 0, no worker is started.  "
    f"[default: one per core, up to {MAX_DEFAULT_WORKERS}; none beside --tx]",
)
remotes = click.option(
    "--tx",
    "remotes",
    multiple=True,
    metavar="SPEC",
    help="Add a remote xdist worker, as ssh=HOST or socket=HOST:PORT.",
)
_out = click.option(
    "--out",
    type=options.FOLDER,
    default="conformance-out",
    show_default=True,
    help="Where the report and the cases of findings go.",
)
_first = click.option("-x", "stops_at_first", is_flag=True, help="Stop at the first new finding.")
_losses = click.option(
    "--accept-loss",
    "accepted_losses",
    multiple=True,
    metavar="CAPABILITY",
    help="The new build may lack this capability of the old build. Takes *, and may be repeated.",
)


def gating(command: Callable[..., None]) -> Callable[..., None]:
    return _first(_losses(_out(command)))


@click.command()
@options.impl
@options.keyword
@options.exact
@click.option(
    "--examples",
    type=click.IntRange(1),
    default=DEFAULT_EXAMPLES,
    show_default=True,
    help="Cases per law.",
)
@options.seed
@workers
@remotes
@options.known
@options.baseline
@gating
@options.limits
@options.python
def run(examples: int, **common: Any) -> None:
    """Check each law on cases drawn for it."""
    with _writing_to(common["out"]):
        _carry_out(replace(_checking(common), examples=examples), **common)


@click.command()
@options.impl
@options.keyword
@options.exact
@click.option(
    "--seconds", type=options.Seconds(), help="The time budget.  [required; with --around, 10]"
)
@click.option(
    "--around", metavar="CASE", help="Test the patterns of this case, on other IR and configs."
)
@click.option(
    "--shard",
    default="1/1",
    callback=_shard,
    metavar="K/N",
    help="This job's place in a CI matrix.",
)
@click.option("--seed", metavar="S", help="Picks the cases.  [default: random]")
@workers
@remotes
@options.known
@options.baseline
@gating
@options.limits
@options.python
def fuzz(
    seconds: float | None,
    around: str | None,
    shard: tuple[int, int],
    seed: str | None,
    out: Path,
    **common: Any,
) -> None:
    """Check all laws on new cases, for a time.

    The findings that earlier runs left under --out are replayed first.
    """
    seed = seed or str(secrets.randbelow(10**9))
    if around:
        sys.exit(fuzz_around(around, seconds, seed, out, common))
    if seconds is None:
        raise click.UsageError("Missing option '--seconds'.")
    with _writing_to(out):
        stored = tuple(load_case(path) for path in sorted((out / FINDINGS).glob("*.json")))
        plan = replace(_checking(common), command="fuzz", seconds=seconds, stored=stored)
        plan = replace(plan, shard=shard[0], shards=shard[1])
        _carry_out(plan, seed=seed, out=out, **common)


@click.command()
@click.argument("first", metavar="I", required=False)
@click.argument("second", metavar="J", required=False)
@click.option(
    "--around", metavar="CASE", help="In place of I and J: try this case's patterns with --set."
)
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="OPTION=VALUE",
    help="An option of the driver's config, such as rollback=false.",
)
@options.driver
@click.option(
    "--cases",
    type=click.IntRange(1, 10**8),
    help=f"How many.  [default: {DEFAULT_CASES}, or with --seconds no limit]",
)
@click.option("--seconds", type=options.Seconds(), help="The time budget.")
@options.seed
@workers
@remotes
@gating
@options.limits
@options.python
def diff(
    first: str | None,
    second: str | None,
    around: str | None,
    settings: tuple[str, ...],
    driver: Driver | None,
    cases: int | None,
    seconds: float | None,
    **common: Any,
) -> None:
    """List the regressions, fixes and other changes from implementation I to J.

    It passes if each difference is a fix, or comes of a known bug that only J's release has.
    """
    if around:
        sys.exit(diff_around(around, settings, cases, seconds, common))
    if not (first and second) or settings:
        raise click.UsageError("Give two implementations, or --around CASE with --set.")
    plan = Plan(command="diff", specs=(first, second), drivers=(driver,) if driver else DRIVERS)
    cases = cases or (0 if seconds else DEFAULT_CASES)
    with _writing_to(common["out"]):
        _carry_out(replace(plan, cases=cases, seconds=seconds or 0), **common)


@contextmanager
def _writing_to(out: Path) -> Iterator[None]:
    """Find out now if nothing can be saved, and keep an old report from passing for this run's."""
    with claiming(out):
        if os.path.isdir(out / REPORT):
            raise InputError(f"{out / REPORT}: error: cannot write: it is a folder")
        if os.path.exists(out / REPORT):
            files.write(out / SUPERSEDED, f"A run began here after {REPORT} was written.\n")
        files.write(probe := out / FINDINGS / ".writable", "")
        files.remove(probe)
        yield


def _checking(options: dict[str, Any]) -> Plan:
    """Takes the options that say what to check out of `options`."""
    return Plan(
        specs=(options.pop("impl"),),
        laws=tuple(law.id for law in select(options.pop("keyword"), options.pop("exact"))),
        known=tuple(map(known_failures.load, options.pop("known"))),
        baseline=options.pop("baseline"),
    )


def _carry_out(
    plan: Plan,
    *,
    seed: str,
    workers: int | None,
    remotes: tuple[str, ...],
    out: Path,
    timeout: float,
    memory_limit: int,
    python: str | None,
    **rest: Any,
) -> None:
    if workers is None:
        workers = 0 if remotes else min(_cores(), MAX_DEFAULT_WORKERS)
    plan = replace(
        plan,
        seed=seed,
        workers=workers + len(remotes),
        timeout=timeout,
        memory_limit=memory_limit,
        python=python,
        folder=os.getcwd(),
        **rest,
    )
    opening = f"{plan.command} on {' and '.join(plan.specs)}, seed {seed}"
    with terminal.progress(opening) as watch:
        results = execute(plan, out, watch, remotes)
    terminal.show(results, out, options.program())
    sys.exit(results.exit_status)
