"""Laws that every driver must keep."""

from __future__ import annotations

import refmodel.capabilities
from conformance.evidence import compare
from conformance.evidence.contrast import contrast
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.law import Harm, law
from refmodel.capabilities import optional
from refmodel.case import DRIVERS
from refmodel.ir.core import Operation

SOUNDNESS = "Basic soundness"
CRASHES = "The implementation crashes or aborts."
HANGS = "The implementation does not finish."
LEAVES_INVALID_IR = "The driver leaves invalid IR."
MODEL = "The model, which follows MLIR 22"
TANGLED = ("cycles", "graphs", "casts", "adders", "live")
"""Generator features for use-def cycles, which are what drivers most often crash or hang on."""


@law(
    "verify.no-crash",
    "greedy.no-crash",
    "walk.no-crash",
    harm=Harm.CRASH_OR_HANG,
    if_broken=CRASHES,
    source=SOUNDNESS,
    on=TANGLED,
)
def no_crash(trial: Trial) -> bool:
    """The implementation neither crashes nor aborts."""
    outcome = trial.outcome
    if outcome.status in ("crash", "fatal"):
        raise Violation(outcome.status, outcome.message or "the implementation died")
    return outcome.status != "unsupported"


@law(
    "verify.terminates",
    "conversion.terminates",
    harm=Harm.CRASH_OR_HANG,
    if_broken=HANGS,
    source=SOUNDNESS,
    on=TANGLED,
)
def terminates(trial: Trial) -> bool:
    """The run ends, within the limits on time and memory."""
    if trial.outcome.status == "out-of-memory":
        raise Violation("out-of-memory", trial.outcome.message)
    if trial.outcome.status == "timeout":
        raise Violation("hang", f"the run did not end\n{trial.outcome.message}".rstrip())
    return trial.outcome.status != "unsupported"


@law("walk.terminates", harm=Harm.CRASH_OR_HANG, if_broken=HANGS, source=SOUNDNESS, on=TANGLED)
def walk_terminates(trial: Trial) -> bool:
    """The run ends if the case claims that its patterns terminate."""
    return "terminating" in trial.case.claims and terminates(trial)


@law("greedy.terminates", harm=Harm.CRASH_OR_HANG, if_broken=HANGS, source=SOUNDNESS, on=TANGLED)
def greedy_terminates(trial: Trial) -> bool:
    """The run ends if its limits bound it, or if the case claims that its patterns terminate."""
    config = trial.case.greedy
    bounded = config.max_iterations is not None or config.ops is not None
    limited = bounded and config.max_rewrites is not None
    return (limited or "terminating" in trial.case.claims) and terminates(trial)


@law(
    *(f"{driver}.deterministic" for driver in DRIVERS),
    harm=Harm.WRONG_STATUS,
    if_broken="Two runs of the same case give different results.",
    source=SOUNDNESS,
    rerun=True,
)
def deterministic(trial: Trial) -> bool:
    """A second run gives the same status, failure class and IR. Events may come in any order."""
    if trial.finished:
        compare.require_same_result(trial, trial.repeat(trial.case), "in a second run")
    return trial.finished


@law(
    "conversion.output-verifies",
    harm=Harm.INVALID_IR,
    if_broken=LEAVES_INVALID_IR,
    source=SOUNDNESS,
)
def conversion_output_verifies(trial: Trial) -> bool:
    """A conversion that succeeds leaves IR that both the model's verifier and its own accept."""
    return trial.succeeded and output_verifies(trial)


@law(
    "greedy.output-verifies",
    "walk.output-verifies",
    harm=Harm.INVALID_IR,
    if_broken=LEAVES_INVALID_IR,
    source=SOUNDNESS,
)
def output_verifies(trial: Trial) -> bool:
    """A run leaves IR that both the model's verifier and its own accept, even at a limit.

    Under the opt-out `no:unreachable-uses`, its own verifier may reject such a use that is left
    where a pattern has cut a block off.
    """
    if not trial.finished:
        return False
    if trial.returned is None:
        raise Violation("dangling", "the IR refers to values or blocks that are gone")
    for fault in trial.faults:
        raise Violation(fault.kind, f"op '{fault.op.id}' is invalid: {fault.message}")
    if trial.outcome.verifies is False and not _may_be_rejected(trial, trial.returned):
        said = trial.outcome.diagnostic or "it gave no diagnostic"
        raise Violation("rejected", f"the implementation's own verifier rejects the IR: {said}")
    return trial.rewrote


def _may_be_rejected(trial: Trial, module: Operation) -> bool:
    return optional.UNREACHABLE_USES in optional.used_by_ir(module) - trial.capabilities


class _Model:
    capabilities = refmodel.capabilities.ALL
    run = staticmethod(refmodel.run)


@law(
    *(f"{driver}.matches-model" for driver in DRIVERS),
    harm=Harm.WRONG_STATUS,
    if_broken="The result differs from the reference model's.",
    kind="exact",
    source=MODEL,
)
def matches_model(trial: Trial) -> bool:
    """The status, the IR up to value names, and the order of patterns are the model's."""
    if trial.outcome.status == "unsupported":
        return False
    model = Trial(trial.case, _Model())
    model.before, model.outcome = trial.before, trial.model
    if found := compare.difference(trial, model):
        raise contrast(found, trial, model, ("the driver", "the model"))
    return True
