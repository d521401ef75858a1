"""Runs the model with bugs switched in."""

import pkgutil
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path

import refmodel
from conformance.evidence.drivers import DRIVERS
from conformance.implementations.interface import Build
from conformance.triage.emulation import broken_ir, greedy
from conformance.triage.emulation.bug import RUN, Bug, Run, Stop, Unpredictable
from conformance.triage.emulation.former import FORMER
from refmodel.case import Case
from refmodel.errors import CaseError, MisuseError
from refmodel.ir.printer import print_op
from refmodel.observers.trace import Trace
from refmodel.outcome import Event, Outcome
from refmodel.rewriting.parts import Context, Parts
from refmodel.run import checked, rewrite

MAX_RUNS = 256
"""The most combinations of choices that are tried for one set of bugs."""

_MODULES = pkgutil.iter_modules([str(Path(__file__).parent)], f"{__package__}.")
EMULATED: dict[str, Bug] = {
    bug.name: bug for module in _MODULES for bug in getattr(import_module(module.name), "BUGS", ())
}


def emulations(
    case: Case, bugs: frozenset[str], build: Build, heard: Sequence[Event] = ()
) -> Iterator[tuple[Run, Outcome | Unpredictable]]:
    """A run and its end, for each way in which the choices of the run can go."""
    scripts: list[list[int]] = [[]]
    for script in scripts:
        run = Run(build, script, heard)
        yield run, _end(case, _parts(bugs), run)
        for position in range(len(script), len(run.options)):
            start = script + [0] * (position - len(script))
            scripts += ([*start, option] for option in range(1, run.options[position]))
        del scripts[MAX_RUNS:]


class SharedTrace(Trace):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        RUN.get().trace = self.attempts


@cache
def _parts(bugs: frozenset[str]) -> Parts:
    chosen = [EMULATED[name] for name in sorted(bugs) if name not in FORMER]
    chosen += (each for each in FORMER.values() if each.name in bugs)
    overrides = {each: None for bug in chosen for each in bug.overrides}
    return checked(SharedTrace, *broken_ir.ALL, greedy.MergesInAnyOrder, *overrides)


def _end(case: Case, parts: Parts, run: Run) -> Outcome | Unpredictable:
    """A bug that makes a pattern break a precondition of the rewriter is undefined from there."""
    module = refmodel.parse(case.ir)
    token = RUN.set(run)
    try:
        outcome = rewrite(case, module, parts)
    except Stop as stop:
        return stop.outcome
    except Unpredictable as end:
        return end.with_traceback(None)
    except (CaseError, AssertionError, LookupError, ValueError) as error:
        if not run.culprit:
            raise
        is_misuse = isinstance(error, MisuseError)
        return Unpredictable(run.culprit, is_misuse, broken_ir.MISUSE_ASSERTIONS * is_misuse)
    finally:
        RUN.reset(token)
    if DRIVERS[case.driver].rewrites and case.has_specified_ir(outcome.status, outcome.failure):
        ops = module.walk()
        blocks = {block for op in ops for region in op.regions for block in region.blocks}
        dangles = any(operand.block not in blocks for op in ops for operand in op.operands)
        outcome.verifies = not dangles and not refmodel.verify(module)
        outcome.ir = print_op(module, ids=True)
    return outcome
