"""Turns failures into the findings of a report, and remembers which a worker already has."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from conformance.evidence.trial import Trial
from conformance.reports.results import FINDINGS, Results
from conformance.reports.schema import Finding
from conformance.runner.tally import Tally
from conformance.storage.cases import count_ops
from conformance.triage.failure import Failure
from conformance.triage.harm import harm_of
from refmodel.outcome import Outcome

MAX_MESSAGE = 3000
SMALL_OPS = 5


class Findings:
    """Those of one implementation."""

    def __init__(self, tally: Tally, implementation: str) -> None:
        self._tally = tally
        self._implementation = implementation
        self._sent = Results()

    def like(self, failure: Failure) -> Finding | None:
        """The finding that the failure most likely belongs to. Without a bug, that is a guess."""
        found = [each for each in self._sent.report.findings if _covers(each, failure)]
        if failure.bug:
            return next(iter(found), None)
        return min(found, key=lambda each: len(set(each.facts) - failure.facts), default=None)

    def could_improve(self, finding: Finding, failure: Failure) -> bool:
        """Whether reducing the failure might give a smaller case, or show another cause."""
        if failure.bug:
            return finding.ops > SMALL_OPS and failure.harm == harm_of(finding.law)
        return finding.ops > SMALL_OPS or not failure.facts.issuperset(finding.facts)

    def hold(self, failure: Failure, seed: str) -> str:
        """Have the controller keep the case as it is, in case we are killed while we reduce it."""
        finding = finding_of(failure, self._tally.results, self._implementation, seed)
        finding.reduced = False
        self._tally.results.report.findings.append(finding)
        self._tally.flush()
        return finding.case

    def add(self, small: Failure, seed: str, facts: Sequence[str], seen: Sequence[str]) -> Finding:
        finding = finding_of(small, self._tally.results, self._implementation, seed)
        finding.facts, finding.seen = sorted(facts), list(seen)
        self._tally.results.report.findings.append(finding)
        self._sent.merge(Results.of([replace(finding)], {finding.case: small.trial.case}))
        return finding

    def add_to(self, finding: Finding, failure: Failure, seen: str) -> None:
        """Record one more symptom of a finding, and the digest of the case that showed it."""
        also = [failure.breach] * (failure.breach != finding.breach)
        more = replace(finding, count=0, also=also, seen=[] if failure.bug else [seen])
        case = self._sent.cases.get(finding.case) or self._tally.results.cases[finding.case]
        news = Results.of([more], {finding.case: case})
        self._sent.merge(Results.of([replace(more, seen=[])], news.cases))
        self._tally.results.cases |= news.cases
        self._tally.results.report.findings.append(more)


def _covers(finding: Finding, failure: Failure) -> bool:
    if finding.bug or failure.bug:
        return finding.bug == failure.bug
    same_crash = failure.signature in ("", finding.signature)
    return same_crash and failure.breach in (finding.breach, *finding.also)


def finding_of(failure: Failure, results: Results, implementation: str, seed: str = "") -> Finding:
    """A finding whose case is kept in `results`."""
    trial = failure.trial
    expected = failure.other.outcome if failure.other else trial.model
    return Finding(
        law=failure.law,
        symptom=failure.violation.symptom,
        case=results.keep(trial.case, FINDINGS, failure.law),
        ops=count_ops(trial.before),
        message=failure.violation.message[:MAX_MESSAGE],
        implementation=implementation,
        bug=failure.bug,
        signature=failure.signature,
        facts=sorted(failure.facts),
        seed=seed,
        status=trial.outcome.status,
        ir=_specified_ir(trial, trial.outcome),
        expected_ir=_specified_ir(trial, expected),
    )


def _specified_ir(trial: Trial, outcome: Outcome) -> str | None:
    specified = trial.case.has_specified_ir(outcome.status, outcome.failure)
    return outcome.ir if specified and trial.driver.rewrites else None
