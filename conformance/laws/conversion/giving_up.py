"""Laws that a conversion aborts, or fails, only where a correct driver could."""

from __future__ import annotations

from conformance.evidence.freedoms import may_fail_for_dead_code, permitted_runs
from conformance.evidence.parting import parting
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.common import CRASHES, SOUNDNESS, TANGLED, no_crash
from conformance.laws.law import Harm, law
from refmodel.capabilities.waivers import EAGER_LEGALIZATION


@law(
    "conversion.no-crash",
    harm=Harm.CRASH_OR_HANG,
    if_broken=CRASHES,
    source=f"{SOUNDNESS}; `ConversionConfig::allowPatternRollback` names the causes of an abort",
    on=TANGLED,
)
def no_crash_in_conversion(trial: Trial) -> bool:
    """The implementation does not crash. It aborts only in place of a rollback that is off.

    That takes a pattern or fold whose products cannot be legalized, in some order of blocks and
    of equally good patterns. A pattern that changes the IR and then fails is misuse there.
    """
    if trial.outcome.status != "fatal" or trial.case.conversion.rollback:
        return no_crash(trial)
    if trial.model.status == "fatal" or any(run.may_abort for run in permitted_runs(trial.case)):
        return True
    said = trial.outcome.message or "no message"
    sentences = f"it aborted with nothing to roll back ({said})", parting(trial)
    raise Violation("needless-abort", ". ".join(filter(None, sentences)))


@law(
    "conversion.failure-justified",
    harm=Harm.WRONG_STATUS,
    if_broken="A conversion fails that ought to succeed.",
    source="`applyPartialConversion`, `applyFullConversion`, `buildMaterializations`",
    on=["doomed"],
    off=["analysis"],
)
def failure_justified(trial: Trial) -> bool:
    """A conversion fails only if an op that has to go cannot be legalized, or a cast be built.

    It is enough that this happens in some order of blocks and of equally good patterns. A full
    conversion or an analysis may also fail for any unreachable block, and a partial one for an
    illegal op in such a block. Under the opt-out `no:eager-legalization`, it may also fail for a
    pattern's product that no pattern matches any longer, once other ops have been rewritten.
    """
    case, failure = trial.case, trial.outcome.failure
    if trial.outcome.status != "failure":
        return False
    if failure not in ("illegal-op", "materialization"):
        raise Violation("failure-class", f"the failure is of class {failure}")
    if failure == trial.model.failure:
        return True
    if failure == "materialization":
        if not any(run.may_fail_to_materialize for run in permitted_runs(case)):
            raise Violation("no-cast-refused", "it failed to materialize, yet no cast is refused")
        return True
    if may_fail_for_dead_code(case, trial.before) or _product_came_too_late(trial):
        return True
    if not any(run.may_fail for run in permitted_runs(case)):
        raise Violation("gave-up", "it failed, yet every op that has to go can be legalized")
    return True


def _product_came_too_late(trial: Trial) -> bool:
    trace = trial.outcome.trace
    if EAGER_LEGALIZATION in trial.capabilities or not trace or trace[-1].result == "applied":
        return False
    # A product's id starts with that of the root, and the name of the pattern that made it.
    makers = [f"{each.op}/{each.pattern}." for each in trace if each.result == "applied"]
    return any(map(trace[-1].op.startswith, makers)) and not trace[-1].op.startswith(makers[-1])
