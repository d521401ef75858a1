"""The engine within a user's own program or pytest suite. `conformance` exports these names."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from conformance.errors import ConformanceError
from conformance.implementations import Implementation, start
from conformance.implementations.in_process import InProcess
from conformance.laws import Law
from conformance.reports import view
from conformance.reports.gate import DEFAULT_EXAMPLES
from conformance.reports.results import Results
from conformance.reports.schema import Run
from conformance.runner import single, sources
from conformance.runner.pipeline import Pipeline
from conformance.runner.session.plan import select
from conformance.runner.tally import Tally
from conformance.storage.cases import completed
from conformance.storage.pretty import case_text, printable
from conformance.triage import known as known_failures
from conformance.triage.checking import lacks
from conformance.triage.known import KnownFailures
from conformance.triage.verdict import Judge
from refmodel.case import Case

Name = str | os.PathLike[str]


@dataclass(frozen=True)
class Violation:
    """A law that a case breaks. `bug` names the known bug that causes it, if one does."""

    law: str
    symptom: str
    message: str
    bug: str | None


def check(case: Case | Name, driver: object) -> list[Violation]:
    """The contract laws that the driver breaks on one case, the worst first."""
    given = completed(case, Path("the case")) if isinstance(case, Case) else os.fspath(case)
    with _started(driver) as implementation:
        result = single.replay(given, Judge(implementation), select("", exact=False))
    return [
        Violation(each.law, each.violation.symptom, each.violation.message, each.bug)
        for each in result.failures
    ]


def law_tests(
    driver: object, examples: int | None = None, known: Name | Iterable[Name] | None = None
) -> Callable[..., None]:
    """A pytest test for each contract law. Assign it to a name that starts with `test_`.

    The tests follow Hypothesis's profile, whose `max_examples` is the default for `examples`.
    """
    names = [known] if isinstance(known, str | os.PathLike) else known or ()
    failures = [known_failures.load(os.fspath(name)) for name in names]

    @pytest.mark.parametrize("law", select("", exact=False), ids=lambda law: law.id)
    def test_law(law: Law, request: pytest.FixtureRequest) -> None:
        count, key = examples or settings().max_examples, request.node.nodeid
        try:
            with _started(driver, failures) as implementation:
                complaints = _complaints(implementation, law, count, failures, key)
        except ConformanceError as error:
            complaints = [str(error)]
        if complaints:
            pytest.fail(printable("\n\n".join(complaints)), pytrace=False)

    return test_law


def _started(
    driver: object, known: Sequence[KnownFailures] = ()
) -> AbstractContextManager[Implementation]:
    """An object with no name goes by the `MODULE:OBJECT` that a run with `py:` has recorded."""
    if isinstance(driver, str):
        return start(driver)
    recorded = (each.implementation for each in known if ":" in each.implementation)
    return nullcontext(InProcess(driver, next(recorded, "")))


def _complaints(
    implementation: Implementation, law: Law, examples: int, known: list[KnownFailures], key: str
) -> list[str]:
    if why := lacks(implementation, law):
        pytest.skip(f"unsupported: {why}")
    results = Results()
    tally = Tally(results.merge)
    pipeline = Pipeline(implementation, [law], tally, known)
    pipeline.try_known_failures(law.id)
    report = results.report
    report.runs = [Run(id=law.id, examples=examples)]
    sources.run_law(
        pipeline, law, examples, seed=None, until=lambda: bool(report.findings), key=key
    )
    tally.flush()
    if results.exit_status == 0:
        for remark in view.remarks(report):
            warnings.warn(remark, stacklevel=1)
        return []
    is_quiet = not (report.findings or report.problems or report.known)
    if is_quiet and examples < DEFAULT_EXAMPLES and report.laws[0].result == "never exercised":
        pytest.skip(f"none of the {examples} examples exercised it")
    return [
        *(shown.without_files for shown in view.views(results)),
        *(problem.message for problem in report.problems),
        *(f"{each.message}:\n{case_text(results.cases[each.case])}" for each in report.unsettled),
        *report.notes,
        view.why_not_passed(report),
    ]
