"""Finds the op at which a conversion that aborted parts from the model, which did not abort."""

from __future__ import annotations

from collections.abc import Collection

from msgspec.structs import replace

from conformance.evidence.trial import Trial
from refmodel.case import Case, Legality
from refmodel.ir.core import clone
from refmodel.ir.printer import print_op
from refmodel.outcome import Attempt

SET_ASIDE = "unreg.set_aside"


def parting(trial: Trial) -> str:
    """A sentence that names the op and says what the model does there. Empty if nothing tells."""
    calls = [each for each in trial.model.trace if each.result == "applied"]
    find = _by_trace if "trace" in trial.capabilities else _by_further_runs
    if (call := find(trial, calls)) is None:
        return ""
    does = f"applies '{call.pattern}'" if call.pattern else "folds it"
    casts = [
        f"{', '.join(each.type for each in value.inputs) or 'nothing'} to {value.type}"
        for group in call.adaptor
        for value in group
        if value.inputs is not None
    ]
    passes = f", after casting {' and '.join(casts)}" if casts else ""
    return f"It parts from the model at op '{call.op}' ({call.name}). The model {does}{passes}"


def _by_trace(trial: Trial, calls: list[Attempt]) -> Attempt | None:
    """The first call that went otherwise, or else the last one before the abort."""
    theirs = [each for each in trial.outcome.trace if each.result == "applied"]
    ours = None
    for ours, other in zip(calls, theirs, strict=False):
        if ours != other:
            break
    return ours


def _by_further_runs(trial: Trial, calls: list[Attempt]) -> Attempt | None:
    """Give the driver the ops that the model rewrites, one more each time, until it aborts."""
    originals = {op.id for op in trial.before.walk()}
    first_calls = {call.op: call for call in reversed(calls) if call.op in originals}
    ids = [id for id in dict.fromkeys(call.op for call in calls) if id in originals]
    for count, id in enumerate(ids, 1):
        run = trial.follow_up(_set_aside(trial, ids[count:])) if ids[count:] else trial
        if run is None:
            return None
        if run.outcome.status == "fatal" and run.model.status != "fatal":
            return first_calls[id]
    return None


def _set_aside(trial: Trial, ids: Collection[str]) -> Case:
    """The case in which these ops are legal, so that the driver leaves them alone."""
    module, target = clone(trial.before), trial.case.target
    for op in module.walk():
        if op.id in ids:
            op.name = SET_ASIDE
    target = replace(target, ops=target.ops | {SET_ASIDE: Legality("legal")})
    return replace(trial.case, ir=print_op(module, ids=True), target=target)
