"""Turns failures into the findings of a report, and remembers which a worker already has."""

from __future__ import annotations

from msgspec.structs import replace

from conformance.evidence import contrast
from conformance.evidence.compare import any_difference
from conformance.evidence.timeouts import restart
from conformance.evidence.trial import Trial
from conformance.implementations.interface import Implementation
from conformance.laws import harm_of
from conformance.reports.results import FINDINGS, Results
from conformance.reports.schema import Finding
from conformance.runner.tally import Tally
from conformance.storage.cases import count_ops
from conformance.triage.baseline import NEW, OLD, Change, Comparison
from conformance.triage.budget import Budget
from conformance.triage.failure import Failure
from conformance.triage.smoke import smoke
from conformance.triage.verdict import Judge
from refmodel.outcome import Outcome

MAX_MESSAGE = 3000
SMALL_OPS = 5


class Findings:
    """One implementation's findings. A new kind is always reduced, and a repeat if time allows."""

    def __init__(self, tally: Tally, judge: Judge) -> None:
        self._tally = tally
        self._judge = judge
        self._label = tally.label(judge.own.implementation)
        self._budget = Budget()
        self._sent = Results()
        self._latest: tuple[Trial, Failure, Finding] | None = None  # As drawn, and as reported.

    def has_one_like(self, failure: Failure) -> bool:
        return bool(self._of_the_same_run(failure) or self._like(failure))

    def take(self, failure: Failure, drawn: Failure, seed: str) -> None:
        """A new failure, which first showed as `drawn`."""
        if finding := self._of_the_same_run(drawn):
            self._add_to(finding, drawn)
            return
        finding = self._like(failure)
        if finding is None or (failure.bug and failure.harm < harm_of(finding.law)):
            held = self._hold(failure, seed)
            self._add(failure, drawn, seed)
            self._tally.results.withdrawn.append(held)
        elif _could_improve(finding, failure) and self._budget.allows(failure.kind):
            self._add(failure, drawn, seed)
        else:
            self._add_to(finding, drawn)

    def _of_the_same_run(self, failure: Failure) -> Finding | None:
        """A case's other failures join its finding, if the reduced case shows them too."""
        if self._latest is None or failure.bug:
            return None
        trial, small, finding = self._latest
        is_shown = trial is failure.trial and not small.bug and small.also_shows(failure)
        return finding if is_shown and not failure.why_not_to_blame() else None

    def _like(self, failure: Failure) -> Finding | None:
        """The finding that the failure most likely belongs to. Without a bug, that is a guess."""
        found = [each for each in self._sent.report.findings if _covers(each, failure)]
        if failure.bug:
            return next(iter(found), None)
        return min(found, key=lambda each: len(set(each.facts) - failure.facts), default=None)

    def _hold(self, failure: Failure, seed: str) -> str:
        """Have the controller keep the case as it is, in case we are killed while we reduce it."""
        finding = finding_of(failure, self._tally.results, self._label, seed)
        finding.reduced = False
        self._tally.results.report.findings.append(finding)
        self._tally.flush()
        return finding.case

    def _add(self, failure: Failure, drawn: Failure, seed: str) -> None:
        with self._budget.spending(failure.kind):
            search = self._judge.reduce(failure)
        small, results = search.smallest, self._tally.results
        if self._latest is None:
            results.report.notes += _doubts_about(self._judge.own.implementation, self._label)
        finding = finding_of(small, results, self._label, seed)
        finding.facts = sorted(search.needed)
        finding.seen = [] if failure.bug else [drawn.digest, small.digest]
        results.report.findings.append(finding)
        self._sent.merge(Results.of([replace(finding)], results.cases))
        self._latest = drawn.trial, small, finding

    def _add_to(self, finding: Finding, failure: Failure) -> None:
        """Record one more symptom of a finding, and the digest of the case that showed it."""
        also = [failure.breach] * (failure.breach != finding.breach)
        more = replace(finding, count=0, also=also, seen=[] if failure.bug else [failure.digest])
        cases = self._tally.results.cases
        cases |= {path: self._sent.cases[path] for path in finding.paths if path not in cases}
        self._sent.merge(Results.of([replace(more, seen=[])], cases))
        self._tally.results.report.findings.append(more)


def _could_improve(finding: Finding, failure: Failure) -> bool:
    """Whether reducing the failure might give a smaller case, or show another cause."""
    if finding.after:
        return False
    if failure.bug:
        return finding.ops > SMALL_OPS and failure.harm == harm_of(finding.law)
    return finding.ops > SMALL_OPS or not failure.facts.issuperset(finding.facts)


def _doubts_about(implementation: Implementation, label: str) -> list[str]:
    """An adapter that gets the simplest cases wrong may be the cause of any finding."""
    restart(implementation)
    failed = next((each for each in smoke(implementation) if each.status == "failed"), None)
    restart(implementation)
    if failed is None:
        return []
    return [
        f"{label} fails `smoke` on '{failed.name}', so its adapter may be the cause of the "
        "findings. Make `smoke` pass first."
    ]


def _covers(finding: Finding, failure: Failure) -> bool:
    if finding.bug or failure.bug:
        return finding.bug == failure.bug
    same_crash = failure.signature in ("", finding.signature)
    return same_crash and failure.breach in (finding.breach, *finding.also)


def finding_of(
    failure: Failure, results: Results, implementation: str, seed: str = "", against: str = ""
) -> Finding:
    """A finding whose case is kept in `results`."""
    trial = failure.trial
    expected = failure.other.outcome if failure.other else trial.model
    return Finding(
        law=failure.law,
        symptom=failure.violation.symptom,
        case=results.keep(trial.case, FINDINGS, failure.law),
        after=results.keep_in_order(failure.after),
        ops=count_ops(trial.before),
        message=failure.violation.message[:MAX_MESSAGE],
        implementation=implementation,
        against=against or None,
        bug=failure.bug,
        signature=failure.signature,
        facts=sorted(failure.facts),
        seed=seed,
        status=trial.outcome.status,
        ir=_specified_ir(trial, trial.outcome),
        expected_ir=_specified_ir(trial, expected),
        model=_about_the_model(failure, (implementation, against)),
    )


def _about_the_model(failure: Failure, names: tuple[str, str]) -> str:
    model = failure.trial.on_model
    said = f"The model {contrast.end(model.outcome)}."
    if failure.other is None:
        return said
    sides = failure.trial, failure.other
    alike = [name for name, run in zip(names, sides, strict=True) if not any_difference(run, model)]
    return f"{said} Its outcome is that of {' and '.join(alike) or 'neither side'}."


def finding_of_change(change: Change, comparison: Comparison, tally: Tally, seed: str) -> Finding:
    """A difference shows both outcomes. A law that breaks on one side may be all there is."""
    labels, broken = [tally.label(each) for each in comparison.pair], change.broken
    if broken and (broken.after or change.difference is None):
        finding = finding_of(broken, tally.results, labels[change.side], seed)
        return replace(finding, change=change.kind, bug=change.bug or broken.bug)
    assert change.difference
    finding = finding_of(change.difference, tally.results, labels[OLD], seed, labels[NEW])
    finding = replace(finding, change=change.kind, bug=change.bug)
    if broken is None:
        return finding
    said = f"{labels[change.side]} breaks {broken.law}: {broken.violation.message}"
    said = f"{finding.message}\n{said}"
    return replace(finding, message=said, also=[broken.breach], signature=broken.signature)


def _specified_ir(trial: Trial, outcome: Outcome) -> str | None:
    specified = trial.case.has_specified_ir(outcome.status, outcome.failure)
    return outcome.ir if specified and trial.driver.rewrites else None
