"""Runs a case on the model."""

from __future__ import annotations

from refmodel.case import Case
from refmodel.conversion.run import run_conversion
from refmodel.errors import CaseError, MisuseError
from refmodel.greedy.run import run_greedy
from refmodel.ir.core import Operation
from refmodel.ir.parser import ParseError, parse
from refmodel.ir.printer import print_op
from refmodel.ir.verifier import verify
from refmodel.outcome import Outcome


def run(case: Case) -> Outcome:
    """The model's outcome. Raises `CaseError` for invalid input IR, or misuse by a pattern."""
    try:
        module = parse(case.ir)
    except ParseError as error:
        raise CaseError(f"the case's IR does not parse: {error}") from None
    if case.driver == "verify":
        return _verdict(module)
    if faults := verify(module):
        raise CaseError(f"the case's IR is invalid at op '{faults[0].op.id}': {faults[0].message}")
    outcome = rewrite(case, module)
    if case.has_specified_ir(outcome.status, outcome.failure):
        faults = verify(module)
        # Terminators and signatures are the patterns' to keep in shape; no driver mends them.
        if faults and faults[0].kind == "structure":
            fault = faults[0]
            raise MisuseError(f"the patterns leave op '{fault.op.id}' invalid: {fault.message}")
        outcome.verifies = not faults
        outcome.ir = print_op(module, ids=True)
    return outcome


def rewrite(case: Case, module: Operation) -> Outcome:
    """Run the case's driver on IR that is already parsed and valid."""
    return run_greedy(case, module) if case.driver == "greedy" else run_conversion(case, module)


def _verdict(module: Operation) -> Outcome:
    for fault in verify(module):
        return Outcome("failure", failure=fault.kind, message=fault.message, faulty_op=fault.op.id)
    return Outcome("success")
