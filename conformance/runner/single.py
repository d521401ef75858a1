"""One case that the user names, on one implementation or on two."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from conformance.errors import ImplementationError, InputError
from conformance.evidence.screening import Unjudgeable, running_the_model
from conformance.evidence.stock_verifier import StockVerifier
from conformance.evidence.timeouts import new_trial, start_with
from conformance.evidence.trial import Trial
from conformance.implementations import Implementation
from conformance.implementations.model import Model
from conformance.laws import LAWS, Law
from conformance.runner.lacking import require_capabilities
from conformance.runner.own.echo import as_printed_by
from conformance.runner.own.real_ops import Review, review
from conformance.runner.sources import case_of
from conformance.storage.cases import load_case, load_source, source_of
from conformance.storage.source import Source
from conformance.triage.checking import check, lacks, laws_of
from conformance.triage.failure import Failure
from conformance.triage.known import shipped_case
from conformance.triage.reduction import (
    Probe,
    difference,
    difference_probe,
)
from conformance.triage.verdict import Judge, Unsettled, Verdict
from refmodel.capabilities import ALL, Capabilities
from refmodel.case import DRIVERS, Case
from refmodel.errors import CaseError


class OwnFault(InputError):
    """The model cannot run the case to its end, so no implementation is given it."""


def is_seed(name: str) -> bool:
    scope, at, _ = name.partition("@")
    return bool(at) and (scope in LAWS or scope in DRIVERS)


def named_case(name: str, capabilities: Capabilities = ALL) -> Case:
    """The case in a file, of a shipped known failure, or of a seed within `capabilities`."""
    return _built_in(name, capabilities) or load_case(Path(name))


def named_source(name: str, capabilities: Capabilities = ALL) -> Source:
    case = _built_in(name, capabilities)
    return source_of(case) if case else load_source(Path(name))


def _built_in(name: str, capabilities: Capabilities) -> Case | None:
    return case_of(name, capabilities) if is_seed(name) else shipped_case(name)


@contextmanager
def blaming_the_case(name: str, case: Case | Source | None = None) -> Iterator[None]:
    """What goes wrong within is wrong with the user's case. With that, the model is timed."""
    source = Source(case) if isinstance(case, Case) else case
    try:
        with running_the_model(source.case) if source else nullcontext():
            yield
    except (CaseError, Unjudgeable) as error:
        said = source.spoken(str(error)) if source else error
        raise OwnFault(f"{name}: error: {said}") from None


@dataclass
class Replay:
    source: Source
    implementations: Sequence[Implementation]
    trial: Trial
    other: Trial | None
    held: list[Law]  # Exercised, and not broken.
    failures: list[Failure]
    probe: Callable[[Failure], Probe]
    judge: Judge | None = None

    def review(self, verifier: StockVerifier) -> Review:
        return review(self.source, self.trial, verifier)

    def verdict(self, failure: Failure) -> Verdict:
        """What nothing is shown to excuse is new, however rarely it recurs."""
        with suppress(Unsettled, Unjudgeable):
            if self.judge and (self.judge.known or self.judge.baseline):
                return self.judge.verdict(failure, is_reported=self.judge.baseline is None)
        return Verdict("new", failure)


def replay(
    name: str | Case,
    judge: Judge,
    laws: list[Law],
    after: Sequence[Case] = (),
    verifier: StockVerifier | None = None,
) -> Replay:
    """Check the laws on one case, in a process that has first run the cases in `after`.

    If the `verifier` rejects the model's result, invalid output is not the implementation's fault.
    """
    implementation = judge.own.implementation
    baseline = judge.baseline.implementation if judge.baseline else None
    sides = "the tested build", "the baseline"
    source, screened = _runnable(name, implementation, baseline or implementation, sides)
    case = screened.case
    if not laws_of(case.driver, laws):
        raise InputError(f"none of the selected laws is for a {case.driver} case")
    laws = [law for law in laws if not lacks(implementation, law, baseline)]
    if verifier and verifier.rejection_of_result(case, screened.model):
        laws = [law for law in laws if law.id != f"{case.driver}.output-verifies"]
    with _blaming_the_implementation():
        start_with(after, implementation)
        checks = check(new_trial(case, implementation, like=screened), laws)
    _require_an_answer(checks.trial)
    if not checks.checked:
        raise ImplementationError(f"{implementation.name} supports none of the selected laws")
    failures = sorted(judge.own.failures(checks), key=lambda each: each.harm)
    for failure in failures:
        failure.after = tuple(after)
    held = [law for law in checks.exercised if all(each.law != law.id for each in failures)]
    return Replay(source, [implementation], checks.trial, None, held, failures, judge.probe, judge)


def compare(name: str, first: Implementation, second: Implementation) -> Replay:
    """Compare the outcomes of one case."""
    pair = first, second
    source, _ = _runnable(name, *pair, ("the first implementation", "the second implementation"))
    with _blaming_the_implementation():
        trial, other, differs = difference(source.case, pair, None)
    _require_an_answer(trial, other)
    failures = [differs] if differs else []
    return Replay(
        source, pair, trial, other, [], failures, lambda like: difference_probe(like, pair)
    )


def _runnable(
    name: str | Case, first: Implementation, second: Implementation, sides: tuple[str, str]
) -> tuple[Source, Trial]:
    """The case as the implementations spell it, with the model's outcome."""
    both = first.capabilities & second.capabilities
    source = source_of(name) if isinstance(name, Case) else named_source(name, both)
    label, screened = name if isinstance(name, str) else "the case", Trial(source.case, first)
    with blaming_the_case(label, source):
        screened.model  # noqa: B018
    for each, side in (
        [(first, "")] if first is second else zip((first, second), sides, strict=True)
    ):
        require_capabilities(source.case, each, side)
        source.case = source.case if isinstance(each, Model) else as_printed_by(each, source.case)
    return source, screened if source.case is screened.case else Trial(source.case, first)


@contextmanager
def _blaming_the_implementation() -> Iterator[None]:
    try:
        yield
    except Unjudgeable as error:
        raise ImplementationError(str(error)) from None


def _require_an_answer(*trials: Trial) -> None:
    for trial in trials:
        if trial.outcome.status == "unsupported":
            raise ImplementationError(f"the answer is `unsupported`. {trial.outcome.message}")
