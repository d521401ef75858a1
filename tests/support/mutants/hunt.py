"""The default `run` against many mutants, with the work that they share done once."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import zip_longest
from typing import NamedTuple

from msgspec.structs import replace

import refmodel
from conformance.evidence.screening import Unjudgeable
from conformance.evidence.trial import Trial
from conformance.laws import LAWS
from conformance.reports.gate import DEFAULT_EXAMPLES
from conformance.runner import sources
from conformance.runner.pipeline import Pipeline
from conformance.runner.tally import Tally
from conformance.triage import checking
from mutants.mutant import MUTANTS, InProcess
from refmodel.capabilities import ALL
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.outcome import Outcome
from refmodel.run import CHECKED


@dataclass
class Example:
    """A case of the run, drawn for the law `focus`, with the laws that are checked on it."""

    case: Case
    laws: list
    focus: object

    @cached_property
    def model_runs(self):
        """Each run that the laws ask of the model.

        There are none for a case that can kill no mutant: it is discarded, or fails on the model.
        """
        model = _watched_model(self.case.driver)
        model.runs = []
        trial = Trial(self.case, model)
        try:
            trial.model = trial.outcome
            result = checking.check(trial, self.laws)
        except (CaseError, Unjudgeable):
            return []
        return [] if result.violations else model.runs

    def tells_apart(self, implementation):
        """Laws see only outcomes, so where all are the model's, no law can break."""
        reaching = (run for run in self.model_runs if implementation.mutant.methods & run.called)
        return any(implementation.run(run.case) != run.outcome for run in reaching)


class ModelRun(NamedTuple):
    case: Case
    outcome: Outcome
    called: set  # Of the methods that mutants override. Any other mutant would run just the same.


class _WatchedModel:
    capabilities = ALL

    def __init__(self, driver):
        self.runs = []
        methods = {each for m in MUTANTS.values() if m.driver == driver for each in m.methods}
        self._parts = CHECKED.overridden(*(self._spy(*each) for each in methods))

    def _spy(self, part, name):
        """An override that only notes that the method was called."""

        def method(instance, *arguments, **keywords):
            self._called.add((part, name))
            return getattr(super(spy, instance), name)(*arguments, **keywords)

        spy = type("Spy", (part,), {name: method, "__module__": __name__})
        return spy

    def run(self, case):
        self._called = set()
        outcome = refmodel.run(case, self._parts)
        self.runs.append(ModelRun(case, outcome, self._called))
        return outcome


_watched_model = cache(_WatchedModel)


def _drawn_for(law, examples, seed):
    cases = []
    sources.for_each_case(law, ALL, examples, seed, lambda case: cases.append(case) or True)
    return [Example(case, sources.laws_along(law, [*LAWS.values()], case), law) for case in cases]


@lru_cache(maxsize=1)
def examples_of(driver, seed, examples=DEFAULT_EXAMPLES):
    """The cases of `run --exact --seed SEED`. The laws take turns, so that kills come early."""
    by_law = [_drawn_for(law, examples, seed) for law in LAWS.values() if law.driver == driver]
    return [example for turn in zip_longest(*by_law) for example in turn if example]


@dataclass
class Kill:
    laws: list  # All that break on the first case that kills. The first is the reduced case's.
    cases: int
    case: Case
    ops: int


class _Killed(BaseException):
    """Leaves the pipeline at its first finding."""


def hunt(mutant, examples, known=(), reduce=True, only=None):
    """The mutant's first kill, or None. `only` is the one law that counts."""
    implementation = InProcess(mutant)
    known = [replace(each, implementation=implementation.name) for each in known]
    exact = mutant.lawful or only is not None
    allowed = [law for law in LAWS.values() if exact or law.kind == "contract"]

    def watch(results):
        for finding in results.report.findings:
            if finding.reduced or not (reduce or known):
                raise _Killed(finding, results.cases[finding.case])

    pipeline = Pipeline(implementation, allowed, Tally(watch), known)
    drawn = (example for example in examples if example.focus in allowed)
    for number, example in enumerate(drawn, 1):
        laws = [law for law in example.laws if law in allowed and only in (None, law)]
        if not laws or not example.tells_apart(implementation):
            continue
        broken = broken_laws(implementation, example.case, laws)
        if not broken or (only is not None and only.id not in broken):
            continue
        try:
            pipeline.process(example.case, laws, focus=example.focus)
        except _Killed as killed:
            finding, case = killed.args
            return Kill(list(dict.fromkeys([finding.law, *broken])), number, case, finding.ops)
    return None


def broken_laws(implementation, case, laws):
    try:
        result = checking.check(Trial(case, implementation), laws)
    except Unjudgeable:  # `run` reports that as a problem, which is no law's kill.
        return []
    return [law.id for law, _ in result.violations]
