"""Writes a failure as a bug report, in Markdown to paste into a tracker."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from conformance.export.cpp import export_cpp
from conformance.export.cpp.transcript import transcript
from conformance.implementations.interface import Implementation
from conformance.laws import LAWS
from conformance.storage.pretty import case_text, fenced, inline, printable
from conformance.triage import known, triggers
from conformance.triage.failure import Failure
from conformance.triage.harm import sentence_for
from refmodel import __version__
from refmodel.case import Case
from refmodel.outcome import Outcome


def export_issue(
    failures: Sequence[Failure], implementation: Implementation, build: str, release: int | None
) -> str:
    """`failures` are those of one case, the worst first. Only MLIR has a `release`, and so C++."""
    worst, law = failures[0], LAWS[failures[0].law]
    case = worst.trial.case
    paragraphs = [
        f"# {law.driver.capitalize()}: {sentence_for(law.id).removesuffix('.')}",
        f"Versions: {inline(build)}, checked with mlir-conformance {__version__}.",
        "## Case",
        "The comments give the driver, its config and the patterns.",
        fenced(case_text(case), "mlir"),
        "## Expected",
        "The reference model gives this result, which is one of the correct ones:",
        fenced(_result(case, worst.trial.model), "text"),
        "## Actual",
        fenced(_result(case, worst.trial.outcome), "text"),
        "## The broken promise",
        law.statement.partition("\n\n")[0],
        f"Source: {law.source}.",
        "\n".join(f"- `{each.breach}`: {_first_line(each)}" for each in failures),
        *_what_is_known(worst, implementation),
        "## Reproducer",
        *_reproducer(case, release),
    ]
    return printable("\n\n".join(paragraphs)) + "\n"


def _first_line(failure: Failure) -> str:
    return inline(failure.signature or failure.violation.message.partition("\n")[0])


def _result(case: Case, outcome: Outcome) -> str:
    if outcome.status not in ("success", "failure"):
        return f"status: {outcome.status}\n{outcome.message}".rstrip()
    return "\n".join(transcript(case, outcome))


def _what_is_known(failure: Failure, implementation: Implementation) -> Iterator[str]:
    entries = known.shipped_for(implementation).entries
    same_cause = [each for each in entries if each.cause == failure.bug]
    same_case = [
        each
        for each in triggers.Triggers(entries).suspects(failure)
        if each.case == failure.trial.case
    ]
    same_driver = sorted(same_cause, key=lambda each: each.case.driver != failure.trial.case.driver)
    for entry in (same_driver + same_case)[:1]:
        yield "## Likely cause"
        yield f"{entry.reason} (The suite knows this as `{entry.name}`.)"
        yield f"Upstream: {entry.upstream}"
        if entry.command:
            yield "A stock pass shows it too:"
            yield fenced(entry.command, "sh")


def _reproducer(case: Case, release: int | None) -> Iterator[str]:
    if release is None:
        yield "Save the case as `case.mlir`, and run it on the implementation:"
        yield fenced("mlir-conformance replay case.mlir --impl IMPLEMENTATION", "sh")
        return
    yield "<details><summary>A C++ program that needs only MLIR</summary>"
    yield fenced(export_cpp(case, release).rstrip(), "cpp")
    yield "</details>"
