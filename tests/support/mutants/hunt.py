"""The default `run` against many mutants, with the work that they share done once."""

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import zip_longest
from typing import NamedTuple

import refmodel
from conformance.evidence.trial import Trial
from conformance.laws import LAWS
from conformance.runner import sources, verdicts
from conformance.runner.examiner import Examiner
from conformance.runner.ledger import Ledger
from conformance.runner.session.plan import DEFAULT_EXAMPLES
from conformance.runner.verdicts import Unjudgeable
from conformance.triage.known import NOTHING
from mutants.mutant import MUTANTS, InProcess, Patches, wrapped
from refmodel.capabilities import ALL
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.outcome import Outcome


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
            result = verdicts.check(trial, self.laws)
        except (CaseError, Unjudgeable):
            return []
        return [] if result.violations else model.runs

    def tells_apart(self, implementation):
        """Laws see only outcomes, so where all are the model's, no law can break."""
        reaching = (run for run in self.model_runs if implementation.mutant.original in run.called)
        return any(implementation.run(run.case) != run.outcome for run in reaching)


class ModelRun(NamedTuple):
    case: Case
    outcome: Outcome
    called: set  # Of the functions that mutants replace. Any other mutant would run just the same.


class _WatchedModel:
    capabilities = ALL

    def __init__(self, driver):
        self.runs = []
        targets = {m.target: m.original for m in MUTANTS.values() if m.driver == driver}
        self._spies = Patches((*at, wrapped(old, self._spy)) for at, old in targets.items())

    def _spy(self, original, *arguments, **keywords):
        self._called.add(original)
        return original(*arguments, **keywords)

    def run(self, case):
        self._called = set()
        with self._spies.applied():
            outcome = refmodel.run(case)
        self.runs.append(ModelRun(case, outcome, self._called))
        return outcome


_watched_model = cache(_WatchedModel)


class _Collector:
    """Takes an examiner's place in `run_law`, to keep what it would be given."""

    capabilities = ALL

    def __init__(self, driver):
        self.laws = [law for law in LAWS.values() if law.driver == driver]
        self.violations = Counter()
        self.examples = []

    def is_hopeless(self, driver):
        return False

    def examine(self, case, laws, focus):
        self.examples.append(Example(case, laws, focus))


@lru_cache(maxsize=1)
def examples_of(driver, seed, examples=DEFAULT_EXAMPLES):
    """The cases of `run --exact --seed SEED`. The laws take turns, so that kills come early."""
    by_law = []
    for law in _Collector(driver).laws:
        collector = _Collector(driver)
        sources.run_law(collector, law, examples, seed)
        by_law.append(collector.examples)
    return [example for turn in zip_longest(*by_law) for example in turn if example]


@dataclass
class Kill:
    laws: list  # All that break on the first case that kills. The first is the reduced case's.
    cases: int
    case: Case
    ops: int


class _Killed(BaseException):
    """Leaves the examiner at its first finding."""


def hunt(mutant, examples, known=NOTHING, reduce=True, only=None):
    """The mutant's first kill, or None. `only` is the one law that counts."""
    implementation = InProcess(mutant)
    exact = mutant.order_only or only is not None
    allowed = [law for law in LAWS.values() if exact or law.kind == "contract"]

    def watch(results):
        for finding in results.report.findings:
            if finding.reduced or not (reduce or known.entries):
                raise _Killed(finding, results.cases[finding.case])

    examiner = Examiner(implementation, allowed, Ledger(watch), known)
    drawn = (example for example in examples if example.focus in allowed)
    for number, example in enumerate(drawn, 1):
        laws = [law for law in example.laws if law in allowed and only in (None, law)]
        if not laws or not example.tells_apart(implementation):
            continue
        broken = broken_laws(implementation, example.case, laws)
        if not broken or (only is not None and only.id not in broken):
            continue
        try:
            examiner.examine(example.case, laws, focus=example.focus)
        except _Killed as killed:
            finding, case = killed.args
            return Kill(list(dict.fromkeys([finding.law, *broken])), number, case, finding.ops)
    return None


def broken_laws(implementation, case, laws):
    try:
        result = verdicts.check(Trial(case, implementation), laws)
    except Unjudgeable:  # `run` reports that as a problem, which is no law's kill.
        return []
    return [law.id for law, _ in result.violations]
