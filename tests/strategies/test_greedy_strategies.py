"""Generated greedy cases are legitimate, do real work, and stay within a profile."""

from typing import get_args

import pytest
from hypothesis import given, settings
from msgspec.structs import replace

import refmodel
from conformance.evidence.trial import Trial
from greedy_kit import Model
from refmodel import capabilities
from refmodel.patterns import language as lang
from refmodel.patterns.matcher import Matcher
from strategies import Profile, cases, seeded_case

SMALL = frozenset(
    {"greedy", "greedy:top-down", "greedy:fold", "greedy:keep-constants"}
    | {"step:create", "step:replace", "step:erase", "guard:named"}
)


@pytest.fixture(scope="module")
def trials():
    return [Trial(seeded_case("greedy", seed), Model) for seed in range(600)]


def rewrites(trial):
    patterns = {pattern.name: pattern for pattern in trial.case.patterns}
    applied = [each for each in trial.model.trace if each.pattern and each.result == "applied"]
    return [(patterns[each.pattern], each.op) for each in applied]


def has_enabled_rewrite(trial):
    """Whether a pattern applied to an op that it did not match in the input."""
    ops = {op.id: op for op in trial.before.walk()}
    return any(
        id not in ops or not Matcher(trial.case, ops[id]).matches(pattern)
        for pattern, id in rewrites(trial)
        if id  # A hoisted constant has none, and may have matched from the start.
    )


def test_most_cases_rewrite_and_many_chain_rewrites(trials):
    assert sum(bool(rewrites(trial)) for trial in trials) >= 0.7 * len(trials)
    templated = [each for each in trials if all(p.name != "composed" for p in each.case.patterns)]
    assert sum(map(has_enabled_rewrite, templated)) >= 0.3 * len(templated)


def test_every_step_that_applies_to_greedy_is_used(trials):
    used = {type(s) for trial in trials for pattern, _ in rewrites(trial) for s in pattern.steps}
    assert used == {step for step in get_args(lang.Step) if not step.conversion_only} - {lang.Fail}
    assert any(each.result == "failed" for trial in trials for each in trial.model.trace)


def test_terminating_sets_end_without_limits_and_the_others_have_limits(trials):
    for case in (trial.case for trial in trials):
        limits = case.greedy.max_iterations, case.greedy.max_rewrites
        if "terminating" not in case.claims:
            assert None not in limits
        elif limits != (None, None):
            free = replace(case.greedy, max_iterations=None, max_rewrites=None)
            assert refmodel.run(replace(case, greedy=free)).status == "success"


def test_a_small_implementation_still_gets_cases_that_rewrite():
    drawn = [Trial(seeded_case("greedy", seed, Profile(SMALL)), Model) for seed in range(100)]
    assert all(capabilities.required(trial.case) <= capabilities.granted(SMALL) for trial in drawn)
    assert sum(bool(rewrites(trial)) for trial in drawn) >= 70


@settings(max_examples=60)
@given(cases("greedy", Profile(on=frozenset({"listener", "meaning", "terminating"}))))
def test_forced_features_hold_in_cases_from_hypothesis(case):
    assert case.listener
    assert {"terminating", "meaning-preserving"} <= set(case.claims)
    assert refmodel.run(case).verifies
