"""Laws that every driver must keep."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import refmodel.capabilities
from conformance.evidence import compare
from conformance.evidence.trial import Trial
from conformance.laws.law import Check, Violation, law
from refmodel.case import DRIVERS

REWRITING = ("conversion", "greedy")
SOUNDNESS = "Basic soundness"
TANGLED = ("cycles", "graphs", "casts", "live")
"""Use-def cycles are what drivers most often crash or hang on."""
REPACKING = ("meaning", "tuples", "one-to-n", "mixed-dialects")
"""Tuples that pass between converted and unconverted ops make the longest chains of casts."""


def law_of_each(drivers: Iterable[str], name: str, **details: Any) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        for driver in drivers:
            law(f"{driver}.{name}", **details)(check)
        return check

    return register


@law_of_each(DRIVERS, "no-crash", source=SOUNDNESS, on=TANGLED)
def no_crash(trial: Trial) -> bool:
    """The implementation neither crashes nor aborts.

    No-rollback mode may abort, as it is documented to where it would have to roll back.
    """
    outcome, case = trial.outcome, trial.case
    may_abort = case.driver == "conversion" and not case.conversion.rollback
    if outcome.status == "crash" or (outcome.status == "fatal" and not may_abort):
        raise Violation(outcome.status, outcome.message or "the implementation died")
    return outcome.status != "unsupported"


@law_of_each(DRIVERS, "terminates", source=SOUNDNESS, on=TANGLED)
def terminates(trial: Trial) -> bool:
    """The run ends, unless a greedy driver has no limits and patterns that may loop."""
    case = trial.case
    limited = case.greedy.max_rewrites is not None and (
        case.greedy.max_iterations is not None or case.greedy.ops is not None
    )
    if case.driver == "greedy" and not limited and "terminating" not in case.claims:
        return False
    if trial.outcome.status == "timeout":
        raise Violation("hang", "the run did not end")
    return trial.outcome.status != "unsupported"


@law_of_each(DRIVERS, "deterministic", source=SOUNDNESS, rerun=True)
def deterministic(trial: Trial) -> bool:
    """A second run gives the same status, failure class and IR. Events may come in any order."""
    if not trial.finished:
        return False
    if found := compare.result_difference(trial, trial.repeat(trial.case)):
        raise Violation(found.symptom, f"between two runs, {found.message}")
    return True


@law_of_each(REWRITING, "output-verifies", source=SOUNDNESS)
def output_verifies(trial: Trial) -> bool:
    """Success leaves valid IR. So does a greedy run that stops at a limit."""
    if not (trial.finished if trial.case.driver == "greedy" else trial.succeeded):
        return False
    if trial.after is None:
        raise Violation("dangling", "the IR refers to values or blocks that are gone")
    for fault in refmodel.verify(trial.after):
        raise Violation(fault.kind, f"op '{fault.op.id}' is invalid: {fault.message}")
    return trial.rewrote


class _Model:
    capabilities = refmodel.capabilities.ALL
    run = staticmethod(refmodel.run)


@law_of_each(DRIVERS, "matches-model", kind="exact", source="The model, which follows MLIR 22")
def matches_model(trial: Trial) -> bool:
    """The status, the IR up to value names, and the order of patterns are the model's."""
    if trial.outcome.status == "unsupported":
        return False
    model = Trial(trial.case, _Model())
    model.before, model.outcome = trial.before, trial.model
    if found := compare.difference(trial, model):
        raise Violation(found.symptom, f"{found.message} in the model")
    return True
