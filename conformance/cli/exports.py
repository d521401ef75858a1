"""`export`: a corpus of test vectors, or one case in a form to take away."""

from __future__ import annotations

from pathlib import Path

import click

from conformance.cli import options
from conformance.errors import InputError
from conformance.evidence.timeouts import restart
from conformance.evidence.trial import Trial
from conformance.export import vectors
from conformance.export.cpp import export_cpp, export_gtest
from conformance.export.expectation import DoesNotFit
from conformance.export.issue import export_issue
from conformance.export.lit import TOOLS, export_lit
from conformance.export.xdsl_test import export_pytest
from conformance.implementations import SPECS, Implementation, start
from conformance.implementations.adapters.mlir.releases import DEFAULT_RELEASE, RELEASES
from conformance.reports import terminal
from conformance.reports.schema import Subject
from conformance.runner import single
from conformance.runner.session.plan import select
from conformance.storage import files
from conformance.storage.pretty import plural
from conformance.storage.text import to_text
from conformance.triage.checking import mlir_release
from conformance.triage.failure import Failure
from conformance.triage.forecast import laws_at_stake
from conformance.triage.reduction import FRESH_TRIES
from conformance.triage.verdict import Judge
from refmodel.case import DRIVERS, Case, Driver

FOR = {"cpp": ["mlir"], "gtest": ["mlir"], "lit": list(TOOLS), "pytest": ["xdsl"]}
"""The forms that only some implementations can run."""


@click.command()
@click.option("--text", metavar="CASE", help="Write this case as a .mlir file.")
@click.option("--json", metavar="CASE", help="Write this case as JSON.")
@click.option("--cpp", metavar="CASE", help="Write it as a C++ program that needs only MLIR.")
@click.option("--gtest", metavar="CASE", help="Write it as a unit test for MLIR's unittests/.")
@click.option("--lit", metavar="CASE", help="Write it as a test for mlir-opt or xdsl-opt.")
@click.option("--pytest", metavar="CASE", help="Write it as a test that needs only xDSL.")
@click.option("--issue", metavar="CASE", help="Run it, and write a bug report in Markdown.")
@click.option(
    "--impl",
    metavar="I",
    help=f"Where to run the case: {SPECS}.  [default: xdsl for --pytest and xdsl:BUG, else mlir]",
)
@click.option(
    "--release",
    type=click.IntRange(RELEASES[0], RELEASES[-1]),
    help=f"The release of MLIR that the C++ is for.  [default: --impl's, or {DEFAULT_RELEASE}]",
)
@options.limits
@options.python
@options.driver
@click.option(
    "--examples",
    type=click.IntRange(1, 1000),
    default=10,
    show_default=True,
    help="Vectors per topic.",
)
@options.seed
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="The corpus's folder, or the case's file.  [default: conformance-vectors, or stdout]",
)
def export(
    impl: str | None,
    release: int | None,
    timeout: float,
    memory_limit: int,
    python: str | None,
    driver: Driver | None,
    examples: int,
    seed: str,
    out: Path | None,
    **forms: str | None,
) -> None:
    """Write one case in another form, or else a corpus of test vectors."""
    chosen = {form: name for form, name in forms.items() if name is not None}
    if len(chosen) > 1:
        raise InputError(f"give only one of {' and '.join(f'--{form}' for form in chosen)}")
    if not chosen:
        out = out or Path("conformance-vectors")
        written = vectors.export(out, (driver,) if driver else DRIVERS, examples, seed)
        terminal.say(f"Wrote {plural(written, 'vector')} to {out}")
        return
    [(form, name)] = chosen.items()
    if out:
        files.refuse_to_overwrite(out, [name])
    case = single.named_case(name)
    if form in ("text", "json") or (form in ("cpp", "gtest") and not impl):
        text = _as_it_is(form, name, case, release or DEFAULT_RELEASE)
    else:
        impl = impl or ("xdsl" if form == "pytest" or name.startswith("xdsl:") else "mlir")
        with start(impl, timeout, python, memory_limit=memory_limit) as implementation:
            text = _for_implementation(form, name, implementation, release)
    if out is None:
        click.echo(text, nl=False)
    else:
        files.write(out, text)


def _as_it_is(form: str, name: str, case: Case, release: int) -> str:
    if form in ("text", "json"):
        return to_text(case) if form == "text" else files.to_json(case)
    with single.blaming_the_case(name, case):
        if form == "cpp":
            return export_cpp(case, release)
        return export_gtest(case, *laws_at_stake(case), release)


def _for_implementation(
    form: str, name: str, implementation: Implementation, release: int | None
) -> str:
    _require_fit(form, implementation.name)
    if form in ("gtest", "issue"):
        return _as_it_fails(form, name, implementation, release)
    case = single.named_case(name, implementation.capabilities)
    if form == "cpp":
        release = release or mlir_release(implementation) or DEFAULT_RELEASE
        return _as_it_is(form, name, case, release)

    def run(what: str | Case) -> tuple[Trial, list[str]]:
        replay = single.replay(what, Judge(implementation), select("", False))
        if doubt := replay.failures and replay.failures[0].why_not_to_blame():
            raise DoesNotFit(doubt)
        return replay.trial, [each.law for each in replay.failures]

    try:
        if form == "lit":
            return export_lit(case, implementation.name, run)
        return export_pytest(*run(name), implementation.version)
    except DoesNotFit as error:
        raise InputError(f"{name}: error: {error}") from None


def _require_fit(form: str, implementation: str) -> None:
    if implementation not in FOR.get(form, [implementation]):
        fitting = [f"--{each}" for each, names in FOR.items() if implementation in names]
        raise InputError(
            f"--{form} writes code for {' or '.join(FOR[form])}, which {implementation} cannot "
            f"run. Use {', '.join([*fitting, '--issue'])} or --text"
        )


def _as_it_fails(form: str, name: str, implementation: Implementation, release: int | None) -> str:
    failures = _failures(name, implementation)
    case, bug = failures[0].trial.case, failures[0].bug
    release = release or mlir_release(implementation)
    with single.blaming_the_case(name, case):
        if form == "gtest":
            laws = [each.law for each in failures]
            return export_gtest(case, laws, bug, release or DEFAULT_RELEASE)
        return export_issue(
            failures, implementation, Subject.of(implementation).description, release
        )


def _failures(name: str, implementation: Implementation) -> list[Failure]:
    """Some bugs show only in some runs."""
    for _ in range(FRESH_TRIES):
        if failures := single.replay(name, Judge(implementation), select("", False)).failures:
            if doubt := failures[0].why_not_to_blame():
                raise InputError(f"{name}: error: {doubt}")
            return failures
        restart(implementation)
    raise InputError(f"{name}: error: the case breaks no law on {implementation.name}")
