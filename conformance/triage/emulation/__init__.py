"""MLIR's known bugs, each as an override of the one rule of the model that it gets wrong.

An outcome is a known bug's doing only if the model, with that bug switched in, gives that very
outcome. Anything else that went wrong in the same run makes the two differ.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count, islice

from msgspec.structs import replace

from conformance.implementations.interface import Build
from conformance.triage.emulation.bug import Bug
from conformance.triage.emulation.compare import can_cause, difference
from conformance.triage.emulation.runs import EMULATED, Emulation, emulations
from refmodel.capabilities import ALL, Capabilities
from refmodel.case import Case
from refmodel.outcome import Outcome

__all__ = ["EMULATED", "Bug", "Build", "Emulator", "Explanation", "explain"]

RELEASE_BUILD = Build()
TRIES_AFTER_HAZARD = 16
"""A run that gives the very outcome is a better reason than undefined behaviour, if one is near."""


@dataclass(frozen=True)
class Explanation:
    bugs: tuple[str, ...]
    """The bugs whose faulty step fired, in order. None did if the plain model gives the outcome."""

    undefined: str | None = None
    """The bug whose undefined behaviour is the only reason to accept the outcome."""


def explain(
    case: Case,
    outcome: Outcome,
    bugs: frozenset[str],
    capabilities: Capabilities = ALL,
    build: Build = RELEASE_BUILD,
) -> Explanation | None:
    """How some of `bugs` lead to the outcome, if they do. The model must accept the case.

    A patch may have fixed a bug, so each one that fires is also tried switched off.
    """
    by_hazard, tries = None, count(1)
    subsets = [frozenset[str](), bugs.intersection(EMULATED)]
    for subset in subsets:
        for each in emulations(case, subset, build, outcome):
            fired = tuple(each.run.fired)
            if _gives(each, case, outcome, capabilities):
                return Explanation(fired)
            for hazard in each.run.hazards:
                if not by_hazard and can_cause(hazard, each.outcome, outcome, capabilities):
                    by_hazard = Explanation(fired[: fired.index(hazard.bug) + 1], hazard.bug)
            if by_hazard and next(tries) > TRIES_AFTER_HAZARD:
                return by_hazard
            subsets += [subset - {bug} for bug in fired if subset - {bug} not in subsets]
    return by_hazard


def _gives(emulation: Emulation, case: Case, theirs: Outcome, reported: Capabilities) -> bool:
    if (ours := emulation.outcome) is None:
        return False
    if emulation.run.visits_in_any_order and ours.trace != theirs.trace:
        ours, theirs = (
            replace(each, trace=sorted(each.trace, key=repr)) for each in (ours, theirs)
        )
    return not difference(case, ours, theirs, reported)


class Emulator:
    """An implementation that has these bugs. Where they allow several outcomes, it takes turns."""

    name = "emulator"
    version = ""

    def __init__(
        self, bugs: frozenset[str], capabilities: Capabilities = ALL, build: Build = RELEASE_BUILD
    ) -> None:
        self.bugs = frozenset(bugs)
        self.capabilities = capabilities
        self.build = build
        self._turns = count()

    def run(self, case: Case) -> Outcome:
        turn = next(self._turns)
        possible = list(islice(emulations(case, self.bugs, self.build), turn + 1))
        return _likeliest(possible[turn % len(possible)])


def _likeliest(emulation: Emulation) -> Outcome:
    for hazard in emulation.run.hazards:
        match hazard.symptoms[0]:
            case "crash" | "timeout" | "fatal" as symptom:
                return Outcome(symptom, message=f"undefined behaviour in {hazard.bug}")
    return emulation.outcome or Outcome("timeout")
