"""Writes a failure as a bug report, in Markdown to paste into a tracker."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from conformance.export.cpp import export_cpp
from conformance.export.cpp.transcript import transcript
from conformance.implementations.interface import Implementation
from conformance.laws import LAWS, Law, sentence_for
from conformance.laws.law import OUR_JUDGEMENT
from conformance.storage.pretty import case_text, fenced, inline, printable
from conformance.triage import known, triggers
from conformance.triage.failure import Failure
from conformance.triage.known.about import about, bullets
from refmodel import __version__
from refmodel.case import Case
from refmodel.outcome import Outcome

CAVEAT = (
    "This diagnosis is model-labelled, from the source of MLIR 22 and later. "
    "The suggested fix has not been built."
)


def export_issue(
    failures: Sequence[Failure], implementation: Implementation, build: str, release: int | None
) -> str:
    """`failures` are those of one case, the worst first. Only MLIR has a `release`, and so C++."""
    worst, law = failures[0], LAWS[failures[0].law]
    case, entry = worst.trial.case, _known_entry(worst, implementation)
    paragraphs = [
        f"# {_title(law, entry)}",
        f"Versions: {inline(build)}, checked with mlir-conformance {__version__}.",
        "## Case",
        "The comments give the driver, its config and the patterns.",
        fenced(case_text(case), "mlir"),
        "## Expected",
        "The reference model gives this result, though others may be correct too:",
        fenced(_result(case, worst.trial.model), "text"),
        "## Actual",
        fenced(_result(case, worst.trial.outcome), "text"),
        "## The broken promise",
        law.statement.partition("\n\n")[0],
        f"Source: {law.source}.",
        *[OUR_JUDGEMENT] * law.rests_on_judgement,
        "\n".join(f"- `{each.breach}`: {_first_line(each)}" for each in failures),
        *(_likely_cause(entry) if entry else ()),
        "## Reproducer",
        *_reproducer(case, release),
    ]
    return printable("\n\n".join(paragraphs)) + "\n"


def _title(law: Law, entry: known.Entry | None) -> str:
    if entry and (facts := about(entry)):
        return facts.title
    return f"{law.driver.capitalize()}: {sentence_for(law.id).removesuffix('.')}"


def _first_line(failure: Failure) -> str:
    return inline(failure.signature or failure.violation.message.partition("\n")[0])


def _result(case: Case, outcome: Outcome) -> str:
    if outcome.status not in ("success", "failure"):
        return f"status: {outcome.status}\n{outcome.message}".rstrip()
    return "\n".join(transcript(case, outcome))


def _known_entry(failure: Failure, implementation: Implementation) -> known.Entry | None:
    """Among the entries for the failure's bug, the entry that fits the failure best."""
    case, entries = failure.trial.case, known.shipped_for(implementation).entries

    def likeness(entry: known.Entry) -> tuple[bool, ...]:
        return entry.case == case, entry.case.driver == case.driver, failure.law in entry.laws

    same_cause = [each for each in entries if each.cause == failure.bug]
    same_case = [each for each in triggers.Triggers(entries).suspects(failure) if each.case == case]
    return max(same_cause or same_case, key=likeness, default=None)


def _likely_cause(entry: known.Entry) -> Iterator[str]:
    yield "## Likely cause"
    yield f"{entry.reason} (The suite knows this as `{entry.name}`.)"
    if facts := about(entry):
        yield "\n".join(bullets(facts))
        yield CAVEAT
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
