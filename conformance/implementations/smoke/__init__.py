"""Checks an adapter one feature at a time, so that a law never takes the blame for its faults."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Literal

import refmodel
from conformance.implementations.interface import Runner
from conformance.implementations.smoke import dialect, drivers, interfaces, patterns
from conformance.implementations.smoke.judge import first_problem
from conformance.implementations.smoke.probe import Probe
from refmodel.capabilities import ALL, IR_JSON, OPT_OUTS, Capabilities, granted, required
from refmodel.capabilities.waivers import WAIVERS
from refmodel.case import DRIVERS, Case

__all__ = ["Result", "results", "smoke"]

MAX_HANGS = 3


@dataclass(frozen=True)
class Result:
    name: str
    status: Literal["passed", "failed", "known", "unsupported"]
    problem: str  # What is wrong, or which capabilities are missing.
    case: Case | None = None


def smoke(implementation: Runner) -> list[Result]:
    """A result for each verifier rule, folder, guard, step, reference and switch."""
    return list(results(implementation))


def results(implementation: Runner) -> Iterator[Result]:
    declared = granted(implementation.capabilities)
    cases = probe_cases(declared)
    about = {probe.name: probe.needs for probe in _probes()}
    yield from (Result("hello", "failed", each) for each in _misdeclared(declared, cases))
    hangs = 0
    for name, case in cases.items():
        if missing := _missing(case, declared) or sorted(about[name] - declared):
            yield Result(name, "unsupported", f"needs {', '.join(missing)}", case)
            continue
        outcome = implementation.run(case)
        problem = first_problem(case, refmodel.run(case), outcome, declared)
        yield Result(name, "failed" if problem else "passed", problem, case)
        hangs += outcome.status == "timeout"
        if hangs == MAX_HANGS:
            yield Result("the rest", "failed", f"not tried, after {hangs} timeouts")
            return


def probe_cases(declared: Capabilities = ALL) -> dict[str, Case]:
    """Each probe by name, in the variant that best suits the capabilities."""
    return {
        probe.name: min(probe.variants(), key=lambda case: len(_missing(case, declared)))
        for probe in _probes()
    }


@cache
def _probes() -> list[Probe]:
    return [each for module in (dialect, interfaces, patterns, drivers) for each in module.probes()]


def _missing(case: Case, declared: Capabilities) -> list[str]:
    return sorted(required(case) - declared)


def _misdeclared(declared: Capabilities, cases: dict[str, Case]) -> Iterator[str]:
    """Mistakes in the capabilities, which would make a run test less than the author meant."""
    for unknown in sorted(declared - ALL - {IR_JSON}):
        guesses = get_close_matches(unknown, [*ALL, *OPT_OUTS, *WAIVERS, IR_JSON], n=1)
        advice = f"; did you mean {guesses[0]!r}?" if guesses else ""
        yield f"{unknown!r} is not a capability{advice}"
    for driver in (driver for driver in DRIVERS if driver in declared):
        gaps = (_missing(case, declared) for case in cases.values() if case.driver == driver)
        if fewest := min(gaps, key=len):
            yield f"{driver!r} is declared, but no case can run without, say, {', '.join(fewest)}"
