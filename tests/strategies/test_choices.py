"""Decisions are independent of each other, never run out, and shrink."""

import pytest
from hypothesis import Phase, find, settings

import refmodel
from refmodel.case import DRIVERS, ConversionConfig
from strategies import Profile, cases, seeded_case
from strategies.choices import Stream, Tape
from strategies.conversion import features as conversion
from strategies.greedy import cases as greedy
from strategies.sources import seeded


def test_a_stream_never_runs_out():
    stream = Stream("key")
    decisions = [stream.below(256) for _ in range(10_000)]
    assert len(set(decisions[-3000:])) == 256


def test_reading_one_stream_leaves_the_others_alone():
    def some(stream):
        return [stream.below(256) for _ in range(100)]

    used = Stream("key")
    some(used), some(used["a"])
    assert some(used["b"]) == some(Stream("key")["b"]) != some(used["a"])


def test_each_decision_takes_one_byte_of_a_tape_and_a_stream_repeats_itself():
    tape = Tape.of(bytes([1, 2]), lambda: bytes([3, 4]))
    first, again = tape["a"], tape["a"]
    assert [first.below(9), tape["b"].below(9), first.below(9)] == [1, 2, 3]
    assert [again.below(9) for _ in range(4)] == [1, 3, 4, 3]


def test_an_unknown_feature_is_an_error():
    for profile in Profile(on=frozenset({"legalize"})), Profile(off=frozenset({"legalize"})):
        with pytest.raises(ValueError, match=r"unknown feature 'legalize'.* legalizing,"):
            seeded_case("conversion", 0, profile)


@pytest.mark.parametrize("driver, module", [("conversion", conversion), ("greedy", greedy)])
def test_a_new_feature_changes_no_other_decision(driver, module, monkeypatch):
    before = [seeded_case(driver, seed) for seed in range(20)]
    monkeypatch.setattr(module, "FEATURES", {"new": (50,), **module.FEATURES})
    assert [seeded_case(driver, seed) for seed in range(20)] == before


@pytest.mark.parametrize("driver", ["conversion", "greedy"])
def test_forcing_a_feature_changes_nothing_else(driver):
    for seed in range(20):
        free = seeded_case(driver, seed)
        forced = seeded_case(driver, seed, Profile(on=frozenset({"listener"})))
        assert forced.listener
        assert (forced.ir, forced.patterns, forced.config) == (free.ir, free.patterns, free.config)


def details(module):
    """What laws see of the input. The order of uses matters only to drivers, which get the text."""
    ops = module.walk()
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    arguments = [argument for block in blocks for argument in block.arguments]
    used = [*blocks, *arguments, *(result for op in ops for result in op.results)]
    uses = [{(op.id, index) for op, index in each.uses} for each in used]
    fields = [(op.id, op.attributes, op.properties) for op in ops]
    return str(module), fields, [argument.id for argument in arguments], uses


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_drawn_module_can_stand_for_the_parsed_one(driver):
    for seed in range(200):
        case, module = seeded(driver, str(seed), Profile())
        assert details(module) == details(refmodel.parse(case.ir))


def test_limits_give_small_cases():
    for seed in range(20):
        case = seeded_case("greedy", seed, Profile(off=frozenset({"forks"})), ops=1, patterns=2)
        assert len(case.patterns) <= 2
        assert len(refmodel.parse(case.ir).walk()) <= 15


SHRINKING = settings(phases=[Phase.generate, Phase.shrink], database=None, derandomize=True)


@pytest.mark.parametrize("driver", DRIVERS)
def test_cases_shrink_to_few_ops_and_no_features(driver):
    case = find(cases(driver), lambda case: ".add" in case.ir, settings=SHRINKING)
    ops = refmodel.parse(case.ir).walk()
    assert len(ops) <= 8
    assert len(case.patterns) <= len(ops)  # One lowers each op in the module, and one is drawn.
    assert (case.listener, case.conversion, case.converter.rules) == (False, ConversionConfig(), {})
    assert not (case.greedy.scope or case.greedy.ops)
