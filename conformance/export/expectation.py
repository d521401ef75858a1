"""What a regression test expects of the IR. A fix need not give the model's very result."""

from __future__ import annotations

from collections.abc import Sequence

from conformance.errors import InputError
from conformance.evidence.queries import by_key, key
from conformance.evidence.trial import Trial
from conformance.laws import Harm, harm_of
from refmodel.capabilities.waivers import DEAD_ARGUMENTS
from refmodel.ir.core import Operation
from refmodel.ir.equivalence import equivalent
from refmodel.ir.traits import traits


class DoesNotFit(InputError):
    """The case cannot be written in the form that was asked for."""


def expected_ir(trial: Trial, laws: Sequence[str]) -> Operation | None:
    """`laws` are the broken ones, the worst first. None if any valid result will do."""
    if not laws:
        return trial.after
    if any(harm_of(law) in (Harm.INVALID_IR, Harm.CRASH_OR_HANG) for law in laws):
        return None
    expected = trial.on_model.after
    if expected is None or (trial.after and equivalent(expected, trial.after)):
        raise DoesNotFit(f"the resulting IR does not show that {laws[0]} is broken")
    if DEAD_ARGUMENTS not in trial.capabilities and _drops_arguments(trial.before, expected):
        raise DoesNotFit(
            "the model erases a dead block argument, which the implementation need not do. "
            "Give the argument a use"
        )
    return expected


def _drops_arguments(before: Operation, after: Operation) -> bool:
    old = by_key(before.walk())
    branches = (op for op in after.walk() if traits(op).branch and key(op) in old)
    return any(len(op.operands) < len(old[key(op)].operands) for op in branches)
