"""Runs the model with bugs switched in."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

import refmodel
from conformance.evidence.drivers import DRIVERS
from conformance.implementations.interface import Build
from conformance.triage.emulation import consequences, greedy
from conformance.triage.emulation.bug import RUN, Bug, Run, Stop
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.ir.core import Operation
from refmodel.ir.printer import print_op
from refmodel.outcome import Outcome
from refmodel.parts import Parts
from refmodel.run import RELEASE, rewrite

MAX_RUNS = 256
"""The most combinations of choices that are tried for one set of bugs."""


def _by_name(*bugs: Bug) -> dict[str, Bug]:
    """A bug that both drivers have is listed once for each."""
    merged: dict[str, Bug] = {}
    for bug in bugs:
        earlier = merged[bug.name].overrides if bug.name in merged else ()
        merged[bug.name] = Bug(bug.name, earlier + bug.overrides, bug.needs_assertions)
    return merged


_MODULES = pkgutil.iter_modules([str(Path(__file__).parent)], f"{__package__}.")
EMULATED = _by_name(
    *(bug for module in _MODULES for bug in getattr(import_module(module.name), "BUGS", ()))
)


@dataclass(frozen=True)
class Emulation:
    run: Run
    outcome: Outcome | None  # None if only undefined behaviour follows.


def emulations(
    case: Case, bugs: frozenset[str], build: Build, theirs: Outcome | None = None
) -> Iterator[Emulation]:
    """One for each way in which the choices of the run can go."""
    parts = _parts(bugs, build)
    heard, tried = (theirs.events, len(theirs.trace)) if theirs else ((), 0)
    scripts: list[list[int]] = [[]]
    for script in scripts:
        run = Run(build, script, heard, tried)
        yield Emulation(run, _outcome(case, parts, run))
        for position in range(len(script), len(run.options)):
            start = script + [0] * (position - len(script))
            scripts += ([*start, option] for option in range(1, run.options[position]))
        del scripts[MAX_RUNS:]


@cache
def _parts(bugs: frozenset[str], build: Build) -> Parts:
    shown = (bug for bug in EMULATED.values() if build.assertions or not bug.needs_assertions)
    return RELEASE.overridden(*consequences.ALL, *greedy.FREEDOMS).overridden(
        *(each for bug in shown if bug.name in bugs for each in bug.overrides)
    )


def _outcome(case: Case, parts: Parts, run: Run) -> Outcome | None:
    module = refmodel.parse(case.ir)
    token = RUN.set(run)
    try:
        outcome = rewrite(case, module, parts)
    except Stop as stop:
        signature = stop.assertion and f"Assertion `{stop.assertion}' failed"
        return stop.status and Outcome(stop.status, message=stop.assertion, signature=signature)
    except CaseError:  # Such as when the fuel runs out, which proves no endless loop.
        return None
    except (AssertionError, LookupError, ValueError):
        if not run.fired:
            raise
        return None  # A bug has broken the IR further than the model can follow.
    finally:
        RUN.reset(token)
    if DRIVERS[case.driver].rewrites and case.has_specified_ir(outcome.status, outcome.failure):
        outcome.verifies = not _dangles(module) and not refmodel.verify(module)
        outcome.ir = print_op(module, ids=True)
    return outcome


def _dangles(module: Operation) -> bool:
    ops = module.walk()
    blocks = {block for op in ops for region in op.regions for block in region.blocks}
    return any(operand.block not in blocks for op in ops for operand in op.operands)
