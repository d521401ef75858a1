"""Composed patterns are lawful, free, and claim only what holds."""

import pytest

import refmodel
from conformance.evidence.trial import Trial
from conformance.implementations.model import Model
from conformance.laws import LAWS
from conformance.runner.sources import laws_along
from conformance.triage.checking import check
from mutants import MUTANTS
from mutants.mutant import InProcess
from refmodel.capabilities import ALL, supports
from refmodel.patterns.references import Here, nodes_in
from strategies import Profile, seeded_case
from strategies.composer.improvisation import NAME, TIE
from strategies.composer.plans import ON_BLOCKS, kinds_of_step

DRIVERS = "conversion", "greedy", "walk"


def composed(driver, count, *on, off=(), capabilities=ALL):
    profile = Profile(capabilities, frozenset({"composed", *on}), frozenset(off))
    cases = (seeded_case(driver, seed, profile) for seed in range(count))
    return [case for case in cases if case.patterns and case.patterns[0].name == NAME]


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_model_calls_each_composed_pattern_and_keeps_every_law(driver):
    cases = composed(driver, 40, off=["solo"])
    assert len(cases) > 25
    for case in cases + composed(driver, 15, "solo"):
        trial = Trial(case, Model())
        assert check(trial, list(LAWS.values())).violations == []
        assert any(call.pattern == NAME and call.result != "no-match" for call in trial.model.trace)


@pytest.mark.parametrize("driver", DRIVERS)
def test_every_kind_of_step_is_drawn(driver):
    cases = composed(driver, 200, off=["no-rollback"])
    steps = [step for case in cases for step in case.patterns[0].steps]
    assert {step.tag() for step in steps} >= set(kinds_of_step(cases[0], ALL))
    assert Here() in nodes_in(tuple(steps))


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_step_on_blocks_may_stand_alone(driver):
    cases = composed(driver, 150, "solo", off=["detached", "untied"])
    later = [step for case in cases for step in case.patterns[0].steps[1:]]
    assert all(step.attributes == {TIE: None} for step in later)
    assert len({case.patterns[0].steps[0].tag() for case in cases}.intersection(ON_BLOCKS)) >= 3


@pytest.mark.parametrize("name", ["move_after_moves_nothing", "legalize_skips_the_signature"])
def test_a_call_that_does_nothing_shows_in_the_result(name):
    mutant = InProcess(MUTANTS[name])
    cases = composed("conversion", 600, off=["solo", "detached", "analysis", "doomed"])
    assert any(mutant.run(case).ir != refmodel.run(case).ir for case in cases)


def test_run_checks_the_calls_of_each_composed_pattern():
    focus, calls = LAWS["conversion.no-crash"], LAWS["conversion.calls-take-effect"]
    templated = seeded_case("conversion", 0, Profile(off=frozenset({"composed"})))
    assert laws_along(focus, [focus, calls], templated) == [focus]
    assert laws_along(focus, [focus, calls], composed("conversion", 5)[0]) == [focus, calls]


def test_a_block_is_converted_before_its_op_is_inserted():
    def converts_early(pattern):
        tags = [step.tag() for step in pattern.steps]
        return "insert" in tags and "convert_region_types" in tags[: tags.index("insert")]

    cases = composed("conversion", 80, "detached", "types", "signatures", "jumps")
    assert any(converts_early(case.patterns[0]) for case in cases)


def test_a_pattern_that_is_not_tied_may_apply_to_several_ops():
    def applications(case):
        return sum(c.pattern == NAME and c.result == "applied" for c in refmodel.run(case).trace)

    assert max(map(applications, composed("greedy", 80, "untied"))) > 1


def test_only_a_pattern_that_adds_idle_code_keeps_the_claim_on_meaning():
    cases = composed("greedy", 150)
    kept = [case.patterns[0] for case in cases if "meaning-preserving" in case.claims]
    assert kept
    assert not any(step.removes or step.moves for pattern in kept for step in pattern.effects)


def test_an_adapter_gets_only_what_it_declares():
    few = ALL - {"reference:here", "detached-blocks", "step:insert", "dialect:kernel"}
    cases = composed("conversion", 40, capabilities=few)
    assert cases
    assert all(supports(few, case) for case in cases)
