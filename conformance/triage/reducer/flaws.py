"""What a cut could spoil. A smaller case may have no flaw that the original lacks."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.evidence.drivers import DRIVERS
from conformance.evidence.screening import Unjudgeable, running_the_model
from conformance.evidence.trial import Trial
from conformance.implementations.model import Model
from conformance.laws import LAWS, Violation
from refmodel.capabilities import OPTIONAL, required
from refmodel.case import Case, Claim, GreedyConfig
from refmodel.errors import CaseError
from refmodel.ir.parser import ParseError, parse
from refmodel.ir.verifier import verify

LAW_OF_CLAIM: dict[Claim, str] = {
    "meaning-preserving": "meaning-preserved",
    "confluent": "confluent",
}
"""If the model breaks the law that rests on a claim, then the claim is untrue."""

OF_THE_IR = {part for part in OPTIONAL if not part.startswith("conversion:")}
"""A reduction adds none of these. A conversion's settings may change, to show which ones matter."""


def flaws(case: Case, roughly: bool = False) -> Iterator[str]:
    """The quickest to find come first. `roughly` leaves out those that only the model can show."""
    try:
        faults = verify(parse(case.ir))
    except ParseError:
        yield "its IR does not parse"
        return
    yield from (f"a fault of {fault.kind} at {fault.op.id}" for fault in faults)
    yield from (f"it needs {part}" for part in required(case) & OF_THE_IR)
    if roughly or not DRIVERS[case.driver].rewrites:
        return
    # An implementation may try a pattern where the model does not, so one order is not enough.
    for order, each in (("as given", case), ("in another order", _reordered(case))):
        if not _runs(each):
            yield f"misuse {order}"
        yield from (f"not {claim}" for claim in case.claims if not _holds(claim, each))


def _reordered(case: Case) -> Case:
    by_priority = sorted(case.patterns, key=lambda pattern: pattern.benefit, reverse=True)
    patterns = (replace(each, benefit=rank) for rank, each in enumerate(by_priority))
    greedy = replace(case.greedy, top_down=not case.greedy.top_down)
    if greedy.ops:
        greedy = replace(greedy, ops=greedy.ops[::-1])
    return replace(case, patterns=tuple(patterns), greedy=greedy)


def _runs(case: Case, law: str = "") -> bool:
    """Whether the model ends without misuse, and keeps the law if there is one of that id."""
    trial = Trial(case, Model())
    try:
        with running_the_model(case):
            trial.model  # noqa: B018
            if law in LAWS:
                LAWS[law].check(trial.on_model)
    except (CaseError, Unjudgeable, Violation):
        return False
    return True


def _holds(claim: Claim, case: Case) -> bool:
    """A claim is about the patterns, so it is tried with no limit that could hide their effect."""
    greedy = replace(case.greedy, max_iterations=None, max_rewrites=None)
    if claim == "confluent":
        greedy = GreedyConfig(
            max_iterations=None, fold=False, merge_constants=False, simplify="disabled"
        )
    elif "terminating" not in case.claims:
        greedy = case.greedy
    return _runs(replace(case, greedy=greedy), f"{case.driver}.{LAW_OF_CLAIM.get(claim)}")
