"""Laws on the verifier. With several faults, any of them may be the one reported."""

from __future__ import annotations

from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.law import Harm, law
from refmodel.capabilities.waivers import ISOLATION_CHECK
from refmodel.ir.verifier import Verifier, verify

LANGUAGE = "LangRef.md"


def _rejects(trial: Trial, kind: str) -> bool:
    faults = [fault for fault in verify(trial.before) if fault.kind == kind]
    if faults and trial.succeeded:
        op, message = faults[0].op, faults[0].message
        raise Violation(f"accepted-{faults[0].rule}", f"op '{op.id}' was accepted: {message}")
    return bool(faults) and trial.finished


@law(
    "verify.isolation",
    harm=Harm.WRONG_STATUS,
    if_broken="The verifier accepts a use from outside an isolated op.",
    source="Traits.md, IsolatedFromAbove; its verifier checks each region by itself",
    needs=[ISOLATION_CHECK],
    on=["isolation"],
)
def isolation(trial: Trial) -> bool:
    """A use of a value from outside an isolated op's region is rejected.

    That holds at any depth, for a value of a sibling region, and in an unreachable block.
    """
    return _rejects(trial, "isolation")


@law(
    "verify.dominance",
    harm=Harm.WRONG_STATUS,
    if_broken="The verifier accepts a use that its definition does not dominate.",
    source=f"{LANGUAGE}, Value Scoping and SSACFG Regions",
    on=["dominance"],
)
def dominance(trial: Trial) -> bool:
    """A use that its definition does not dominate is rejected.

    Ops in a graph region may come in any order. Ops in an unreachable block are not checked, but
    the regions within those ops are.
    """
    return _rejects(trial, "dominance")


@law(
    "verify.structure",
    harm=Harm.WRONG_STATUS,
    if_broken="The verifier accepts malformed IR.",
    source=f"{LANGUAGE}, Blocks, Regions and Graph Regions; BranchOpInterface",
    on=["structure"],
)
def structure(trial: Trial) -> bool:
    """Bad terminators, bad successors and graph regions of several blocks are rejected."""
    return _rejects(trial, "structure")


@law(
    "verify.accepts-valid",
    harm=Harm.WRONG_STATUS,
    if_broken="The verifier rejects valid IR.",
    source=LANGUAGE,
    on=["near-misses"],
    off=["fault"],
)
def accepts_valid(trial: Trial) -> bool:
    """Valid IR is accepted, even if it looks like a fault, as a cycle in a graph region does."""
    if not trial.finished or verify(trial.before):
        return False
    if not trial.succeeded:
        raise Violation("rejected", f"valid IR was rejected: {trial.outcome.message}")
    return True


@law(
    "verify.locates-error",
    harm=Harm.WRONG_STATUS,
    if_broken="The verifier blames the wrong op.",
    source="Diagnostics.md: a diagnostic is emitted at the location of the op that it is about",
    needs=["verify:locations"],
    on=["fault"],
)
def locates_error(trial: Trial) -> bool:
    """IR with exactly one fault gets a diagnostic on the faulty op.

    For a bad use, that is the user. For a fault of structure, such as a missing terminator, the
    op's parent or one of its children may be blamed instead. Under the opt-out
    `no:isolation-check`, IR with a fault of isolation is exempt.
    """
    faults = [fault for stage in Verifier().stages(trial.before) for fault in stage]
    if trial.outcome.status != "failure" or len({fault.op for fault in faults}) != 1:
        return False
    if ISOLATION_CHECK not in trial.capabilities and any(f.kind == "isolation" for f in faults):
        return False
    op, blamed = faults[0].op, trial.outcome.faulty_op
    neighbours = [op.parent, *op.children()] if faults[0].kind == "structure" else []
    if blamed not in [each.id for each in (op, *neighbours) if each]:
        said = "no op was blamed" if blamed is None else f"op '{blamed}' was blamed"
        raise Violation("wrong-op", f"{said} for a fault of op '{op.id}': {faults[0].message}")
    return True
