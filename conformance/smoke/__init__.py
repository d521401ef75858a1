"""Checks an adapter one feature at a time, so that a law never takes the blame for its faults."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import refmodel
from conformance.smoke import dialect, drivers, patterns
from conformance.smoke.judge import first_problem
from conformance.smoke.probe import Probe
from conformance.trial import Implementation
from refmodel.capabilities import required
from refmodel.case import Case

__all__ = ["Result", "smoke"]


@dataclass(frozen=True)
class Result:
    name: str
    status: Literal["passed", "failed", "unsupported"]
    problem: str  # What is wrong, or which capabilities are missing.
    case: Case


def smoke(implementation: Implementation) -> list[Result]:
    """A result for each verifier rule, folder, guard, step and reference, in each driver."""
    probes = [*dialect.probes(), *patterns.probes(), *drivers.probes()]
    return [_try(probe, implementation) for probe in probes]


def _try(probe: Probe, implementation: Implementation) -> Result:
    capabilities = implementation.capabilities
    case = min(probe.variants(), key=lambda case: len(required(case) - capabilities))
    if missing := required(case) - capabilities:
        return Result(probe.name, "unsupported", f"needs {', '.join(sorted(missing))}", case)
    problem = first_problem(case, refmodel.run(case), implementation.run(case), capabilities)
    return Result(probe.name, "failed" if problem else "passed", problem, case)
