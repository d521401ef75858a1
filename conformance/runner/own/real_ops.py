"""Says who checked the ops of a replayed case that the model does not know."""

from __future__ import annotations

from typing import NamedTuple

from conformance.evidence.stock_verifier import StockVerifier
from conformance.evidence.trial import Trial
from conformance.storage.cases import unregistered_ops
from conformance.storage.pretty import unchecked
from conformance.storage.source import Source


class Review(NamedTuple):
    remarks: list[str]
    fault: str = ""  # What mlir-opt rejects in the result.
    is_own: bool = False  # The result is the model's, so the case's patterns are at fault.


def review(source: Source, trial: Trial, verifier: StockVerifier) -> Review:
    names = unregistered_ops(trial.before) | unregistered_ops(trial.after or trial.before)
    real = set(filter(verifier.knows, names)) if trial.driver.rewrites and trial.after else set()
    remarks = source.idle_patterns()
    if real and (found := verifier.rejection(trial.case.ir)):
        said = f"mlir-opt rejects the input at {source.op(found.op.id)}: {found.message}"
        return Review([*remarks, said, unchecked(names)])
    remarks += [unchecked(names - real)] * bool(names - real)
    if not real:
        return Review(remarks)
    for outcome, is_own in ((trial.model, True), (trial.outcome, False)):
        if found := verifier.rejection_of_result(trial.case, outcome):
            said = f"mlir-opt rejects {source.op(found.op.id, found.op.name)}: {found.message}"
            return Review(remarks, said, is_own)
    listed = ", ".join(sorted(real))
    return Review([*remarks, f"The model took {listed} as unregistered. mlir-opt accepts them."])
