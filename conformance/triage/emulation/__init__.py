"""MLIR's known bugs, each as an override of the one rule of the model that it gets wrong.

An outcome is a known bug's doing only if the model, with that bug switched in, gives that very
outcome. An emulation ends at its first undefined step, where only a death can be foreseen.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count, islice

from msgspec.structs import replace

import refmodel
from conformance.evidence.observations import difference
from conformance.implementations.interface import Build
from conformance.triage.emulation.bug import Run, Unpredictable
from conformance.triage.emulation.former import FORMER
from conformance.triage.emulation.runs import EMULATED, emulations
from refmodel.capabilities import ALL, Capabilities
from refmodel.case import Case
from refmodel.outcome import LOST, Outcome, is_assertion

__all__ = ["EMULATED", "FORMER", "Build", "Emulator", "Explanation", "emulations", "explain"]

RELEASE_BUILD = Build()
FEW_TRIES = 16  # Past an undefined step, a run without that bug may still match.


@dataclass(frozen=True)
class Explanation:
    bugs: tuple[str, ...]  # In the order of firing. Empty if the plain model matches.
    undefined: str | None = None  # The bug at whose step the emulation ended.
    went_on: bool = False  # The implementation outlived that step, so nothing is proven.
    varies: bool = field(default=False, compare=False)  # Addresses had a say in the outcome.


def explain(
    case: Case,
    outcome: Outcome,
    bugs: frozenset[str],
    capabilities: Capabilities = ALL,
    build: Build = RELEASE_BUILD,
    model: Outcome | None = None,
    briefly: bool = False,
) -> Explanation | None:
    """How some of `bugs` lead to the outcome, if they do. `model` is the plain model's.

    A patch may have fixed a bug in part, so each one that fires is also tried switched off.
    """
    if not difference(case, model or refmodel.run(case), outcome, capabilities):
        return Explanation(())
    outlived, tries, subsets = None, count(1), [bugs.intersection(EMULATED | FORMER)]
    for subset in subsets:
        for run, end in emulations(case, subset, build, outcome.events):
            fired, varies = tuple(run.fired), bool(run.options) or run.merges_in_any_order
            if isinstance(end, Outcome):
                if _is_same(case, end, outcome, run, capabilities):
                    return Explanation(fired, varies=varies)
            elif outcome.status == "crash":
                if end.may_crash and _is_own_death(outcome.signature, run, end):
                    return Explanation(fired, end.bug)
            elif not outlived and _came_as_far(outcome, run, capabilities):
                outlived = Explanation(fired, end.bug, went_on=True, varies=not end.may_crash)
            if (outlived or briefly) and next(tries) > FEW_TRIES:
                return outlived
            subsets += [subset - {bug} for bug in fired if subset - {bug} not in subsets]
    return outlived


def _is_same(case: Case, ours: Outcome, theirs: Outcome, run: Run, reported: Capabilities) -> bool:
    if ours.status == "crash":
        return is_assertion(theirs.signature) and ours.message in theirs.signature
    if run.merges_in_any_order and not theirs.events:
        ours, theirs = (replace(o, trace=sorted(o.trace, key=repr)) for o in (ours, theirs))
    return not difference(case, ours, theirs, reported)


def _is_own_death(signature: str, run: Run, end: Unpredictable) -> bool:
    if not is_assertion(signature):
        return not signature.startswith(("UNREACHABLE", "exit status", "closed stdout"))
    own = (text for bug in run.fired for text in (EMULATED | FORMER)[bug].assertions)
    return any(text in signature for text in (*own, *end.assertions))


def _came_as_far(theirs: Outcome, run: Run, reported: Capabilities) -> bool:
    """An implementation that made other calls before the step has gone wrong in another way."""
    if "trace" not in reported or theirs.status in LOST or run.merges_in_any_order:
        return True
    calls = [[(each.pattern, each.op) for each in trace] for trace in (run.trace, theirs.trace)]
    return calls[1][: len(calls[0])] == calls[0]


@dataclass
class Emulator:
    """An implementation that has these bugs. Where they allow several outcomes, it takes turns."""

    bugs: Collection[str]
    capabilities: Capabilities = ALL
    build: Build = RELEASE_BUILD
    name: str = "emulator"
    version: str = ""
    turn: int = 0

    def run(self, case: Case) -> Outcome:
        self.turn += 1
        possible = list(islice(emulations(case, frozenset(self.bugs), self.build), self.turn))
        _, end = possible[(self.turn - 1) % len(possible)]
        if isinstance(end, Unpredictable):
            return Outcome("crash" if end.may_crash else "unsupported", message=end.bug)
        return end
