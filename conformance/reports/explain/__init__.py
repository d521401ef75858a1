"""The model's account of a case: first what went wrong and why, then each step."""

from __future__ import annotations

import dataclasses

from msgspec.structs import replace

from conformance.evidence.stock_verifier import StockVerifier
from conformance.reports.explain import troubles
from conformance.reports.explain.conversion import ConversionStory
from conformance.reports.explain.record import HEARD
from conformance.reports.explain.story import Story
from conformance.reports.explain.troubles import Trouble
from conformance.storage.pretty import plural
from conformance.storage.source import Source
from refmodel.errors import CaseError, MisuseError
from refmodel.ir.core import Operation
from refmodel.ir.parser import parse
from refmodel.ir.printer import print_op
from refmodel.ir.verifier import verify
from refmodel.outcome import Outcome
from refmodel.rewriting.parts import Context
from refmodel.run import DRIVERS

__all__ = ["Account", "Trouble", "explain"]

LINES_OF_A_LOOP = 40


@dataclasses.dataclass
class Account:
    story: Story
    ir: Operation  # As the run left it.
    outcome: Outcome | None  # None if the patterns kept the run from its end.
    trouble: Trouble | None = None

    @property
    def opening(self) -> list[str]:
        case, source = self.story.source.case, self.story.source
        if self.trouble:
            lines = list(self.trouble.lines)
        elif case.driver == "verify":
            faults = verify(self.story.top)
            lines = [f"{source.op(each.op.id, each.op.name)}: {each.message}" for each in faults]
            return lines or ["The verifier finds no fault."]
        else:
            name = {"greedy": "greedy driver"}.get(case.driver, case.driver)
            lines = [f"The {name} succeeds, after {plural(len(self.story.applied), 'rewrite')}."]
        return lines + source.idle_patterns()

    @property
    def result(self) -> str:
        if not (outcome := self.outcome):
            return "none"
        return outcome.status + f" ({outcome.failure})" * bool(outcome.failure)

    @property
    def text(self) -> str:
        story = self.story
        steps = ["  " * line.depth + line.text for line in story.lines]
        parts = [self.opening, ["Step by step:", *steps] * bool(steps), [f"result: {self.result}"]]
        if self.outcome and self.outcome.ir is not None:
            parts[-1] += (row.text for row in story.names.rows(self.ir, story.is_gone))
        return "\n\n".join("\n".join(part) for part in parts if part)


def explain(
    source: Source,
    verifier: StockVerifier | None = None,
    *,
    keeps_ir: bool = False,
    patience: int | None = None,
) -> Account:
    """Raises `CaseError` if the case's IR is invalid, or its config names an op that it lacks."""
    case = source.case
    module, context = parse(case.ir), Context(case, HEARD)
    for fault in verify(module) if case.driver != "verify" else ():
        raise CaseError(f"the case's IR is invalid at op '{fault.op.id}': {fault.message}")
    teller = ConversionStory if case.driver == "conversion" else Story
    story = teller(source, context, module, keeps_ir, patience)
    if keeps_ir:
        story.say("the input")
    try:
        outcome = DRIVERS[case.driver](context, module)
    except MisuseError as error:
        return Account(story, module, None, troubles.misuse(story, str(error)))
    except CaseError:
        if not story.applied:
            raise
        del story.lines[LINES_OF_A_LOOP:]
        return Account(story, module, None, troubles.endless(story))
    if case.driver != "verify" and case.has_specified_ir(outcome.status, outcome.failure):
        outcome.ir, outcome.verifies = print_op(module, ids=True), not verify(module)
    if keeps_ir:
        story.say(f"the run ends with {outcome.status}")
    return Account(story, module, outcome, _trouble(story, module, outcome, verifier))


def _trouble(
    story: Story, module: Operation, outcome: Outcome, verifier: StockVerifier | None
) -> Trouble | None:
    case = story.source.case
    for fault in verify(module) if outcome.verifies is False else ():
        return troubles.invalid_output(story, fault.op, fault.message, "the verifier")
    if outcome.failure == "not-converged":
        greedy = replace(case.greedy, max_iterations=None, max_rewrites=None)
        source = dataclasses.replace(story.source, case=replace(case, greedy=greedy))
        unlimited = explain(source, patience=story.patience)
        return (
            troubles.low_limit(story, unlimited.story) if unlimited.outcome else unlimited.trouble
        )
    if isinstance(story, ConversionStory):
        if outcome.failure == "materialization":
            return troubles.no_materialization(story)
        if outcome.status != "success":
            return troubles.illegal_op(story, aborts=outcome.status == "fatal")
        if stale := troubles.old_operand(story):
            return stale
    if verifier and (found := verifier.rejection_of_result(case, outcome)):
        return troubles.invalid_output(story, found.op, found.message, "mlir-opt")
    return None
