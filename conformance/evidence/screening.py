"""Makes sure that a trial can be judged: its case is not at fault, and its reply can be read."""

from __future__ import annotations

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import refmodel
from conformance.errors import ConformanceError
from conformance.evidence.calls import calls_in_common
from conformance.evidence.freedoms import SAMPLES, in_other_orders, through_unreachable_blocks
from conformance.evidence.trial import Trial
from conformance.implementations.model import OutOfTime, cpu_limit
from refmodel.capabilities.waivers import SKIPPED_BLOCKS
from refmodel.case import Case
from refmodel.errors import CaseError, MisuseError
from refmodel.ir.parser import ParseError
from refmodel.outcome import Outcome
from refmodel.rewriting.steps import Rewrite
from refmodel.run import CHECKED

MODEL_SECONDS = 2
MODEL_BYTES_PER_SECOND = 10_000
MOST_OPS_VERIFIED = 500  # To verify the IR after each pattern takes quadratic time.


class Unjudgeable(Exception):
    """The outcome is not one that laws can be checked on, or the suite itself failed."""


def screen_case(trial: Trial) -> None:
    """Raise `CaseError` if the case is at fault. No implementation is blamed for such a case."""
    with running_the_model(trial.case):
        trial.model  # noqa: B018


def is_misuse_in_its_order(trial: Trial) -> bool:
    """Whether the implementation's own order of visits may have made the patterns misbehave.

    The model has checked one order. If the trace shows another, or there is no trace, the patterns
    must be lawful in a sample of all that a driver may take.
    """
    if not trial.case.patterns:
        return False
    if _passes_through_invalid_ir(trial):
        return True
    ours, model = trial.outcome.trace, trial.model.trace
    if trial.finished and calls_in_common(ours, model) == len(ours) == len(model):
        return False
    with running_the_model(trial.case, runs=SAMPLES):
        outcomes: Iterable[Outcome | None] = in_other_orders(trial.case)
        if trial.case.driver == "walk" and SKIPPED_BLOCKS not in trial.capabilities:
            outcomes = [through_unreachable_blocks(trial.case)]
        return any(not each or each.verifies is False for each in outcomes)


def _passes_through_invalid_ir(trial: Trial) -> bool:
    """Only a conversion lets a pattern leave invalid IR. Another driver may never mend it."""

    class Verifying(Rewrite):
        def run_steps(self) -> bool:
            top = list(self.find.root.ancestors())[-1]
            applied = super().run_steps()
            if refmodel.verify(top):
                raise MisuseError("the pattern leaves invalid IR")
            return applied

    if trial.case.driver == "conversion" or trial.model.verifies is False:
        return False
    if len(trial.before.walk()) > MOST_OPS_VERIFIED:
        return False
    with running_the_model(trial.case, runs=SAMPLES):
        try:
            refmodel.run(trial.case, CHECKED.overridden(Verifying))
        except MisuseError:
            return True
    return False


def screen_reply(trial: Trial, expected: str | None = None) -> None:
    """Run the case, and raise `Unjudgeable` unless the reply has IR that can be read.

    IR whose text is the `expected` one is taken to be readable without being parsed.
    """
    outcome = trial.outcome
    if expected and outcome.ir and outcome.ir.rstrip() == expected.rstrip():
        return
    if not (trial.driver.rewrites and trial.ir_is_specified):
        return
    if outcome.ir is None and outcome.verifies is not False:
        raise Unjudgeable(f"a reply with the status `{outcome.status}` has no `ir`")
    with guarded("the parser"):
        trial.after  # noqa: B018


@contextmanager
def running_the_model(case: Case, runs: int = 1) -> Iterator[None]:
    seconds = runs * (MODEL_SECONDS + len(case.ir) // MODEL_BYTES_PER_SECOND)
    try:
        with guarded("the model"), cpu_limit(seconds):
            yield
    except OutOfTime:
        said = f"the model does not finish in {seconds} s: do the patterns loop?"
        raise Unjudgeable(said) from None


@contextmanager
def guarded(what: str) -> Iterator[None]:
    """One case that trips the suite must not cost the results of all the others."""
    try:
        yield
    except (CaseError, ConformanceError, Unjudgeable):
        raise
    except ParseError as error:
        raise Unjudgeable(f"a reply has IR that does not parse: {error}") from None
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise Unjudgeable(f"{what} raised {error!r} at {place.filename}:{place.lineno}") from None
