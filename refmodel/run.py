"""Runs a case on the model."""

from __future__ import annotations

from collections.abc import Callable

from refmodel import caches, checks, quirks
from refmodel.case import Case
from refmodel.conversion.run import Conversion
from refmodel.errors import CaseError, MisuseError
from refmodel.greedy.driver import run_greedy
from refmodel.greedy.walk import WalkDriver
from refmodel.ir.core import Operation
from refmodel.ir.dominance import Dominance
from refmodel.ir.parser import ParseError, parse
from refmodel.ir.printer import print_op
from refmodel.ir.verifier import Verifier, verify
from refmodel.observers.listener import Listener
from refmodel.observers.trace import Trace
from refmodel.outcome import Outcome
from refmodel.rewriting.parts import Context, Parts

RELEASE = Parts(*caches.ALL, *quirks.ALL, *checks.FUEL)
"""The model as a release build: it takes the patterns to be correct, but still stops a loop."""


def checked(*overrides: type) -> Parts:
    """The checks wrap the overrides, so an override of a whole rule is still checked."""
    return Parts(*caches.ALL, *quirks.ALL, *overrides, *checks.FUEL, *checks.MISUSE)


CHECKED = checked()


def run_verifier(context: Context, module: Operation) -> Outcome:
    verifier = context.parts[Verifier](context.parts[Dominance]())
    for fault in verifier.verify(module):
        return Outcome("failure", failure=fault.kind, message=fault.message, faulty_op=fault.op.id)
    return Outcome("success")


DRIVERS: dict[str, Callable[[Context, Operation], Outcome]] = {
    "verify": run_verifier,
    "conversion": lambda context, module: context.parts[Conversion](context).run(module),
    "greedy": run_greedy,
    "walk": lambda context, module: context.parts[WalkDriver](context).run(module),
}


def run(case: Case, parts: Parts = CHECKED) -> Outcome:
    """The model's outcome. Raises `CaseError` for invalid input IR, or misuse by a pattern."""
    try:
        module = parse(case.ir)
    except ParseError as error:
        raise CaseError(f"the case's IR does not parse: {error}") from None
    if DRIVERS[case.driver] is run_verifier:
        return rewrite(case, module, parts)
    if faults := verify(module):
        raise CaseError(f"the case's IR is invalid at op '{faults[0].op.id}': {faults[0].message}")
    outcome = rewrite(case, module, parts)
    if case.has_specified_ir(outcome.status, outcome.failure):
        faults = verify(module)
        # Terminators and signatures are the patterns' to keep in shape; no driver mends them.
        if faults and faults[0].kind == "structure":
            fault = faults[0]
            raise MisuseError(f"the patterns leave op '{fault.op.id}' invalid: {fault.message}")
        outcome.verifies = not faults
        outcome.ir = print_op(module, ids=True)
    return outcome


def rewrite(case: Case, module: Operation, parts: Parts = CHECKED) -> Outcome:
    """Run the case's driver on IR that is already parsed. The outcome lacks the IR."""
    context = Context(case, parts)
    trace, listener = parts[Trace](context), parts[Listener](context)
    outcome = DRIVERS[case.driver](context, module)
    if outcome.status != "fatal":
        outcome.trace, outcome.events = trace.attempts, listener.events
    return outcome
