"""Cases stay within the opt-outs that an implementation declares, and still do real work."""

from itertools import combinations

import pytest
from msgspec.structs import replace

import refmodel
from refmodel.capabilities import (
    ALL,
    DESCRIPTIONS,
    OPT_OUTS,
    OPTIONAL,
    granted,
    optional,
    required,
    supports,
)
from refmodel.case import DRIVERS, Case, GreedyConfig, RegionRef
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies import Profile, seeded_case
from strategies.choices import Choices, Stream
from strategies.sources import GENERATORS

OF_THE_DIALECT = [name for name, part in OPT_OUTS.items() if part.startswith("dialect:")]
COMBINATIONS = [*combinations(OPT_OUTS, 1), *combinations(OF_THE_DIALECT, 2), tuple(OPT_OUTS)]


def declaring(*opt_outs):
    return frozenset({*DESCRIPTIONS, *opt_outs})


def test_a_declaration_without_opt_outs_has_every_part():
    assert granted(DESCRIPTIONS) == ALL
    assert granted({"verify"}) >= OPTIONAL


def test_an_opt_out_survives_intersection_and_a_second_reading():
    both = granted(declaring(*OPT_OUTS)) & granted(declaring())
    assert granted(both) == Profile(both).capabilities == ALL - OPTIONAL
    assert granted(ALL | {"no:properties"}) == ALL - {optional.PROPERTIES}


@pytest.mark.parametrize("driver", DRIVERS)
def test_cases_and_their_results_stay_within_each_combination(driver):
    for opt_outs in COMBINATIONS:
        profile = Profile(declaring(*opt_outs))
        for seed in range(8):
            case = seeded_case(driver, f"{opt_outs}{seed}", profile)
            assert required(case) <= profile.capabilities, (opt_outs, seed)
            try:
                result = refmodel.run(case).ir
            except refmodel.CaseError:
                continue
            if result:
                # A pattern may cut a block off, whatever that block uses.
                used = optional.used_by_ir(refmodel.parse(result)) - {optional.UNREACHABLE_USES}
                assert used <= profile.capabilities


@pytest.mark.parametrize("feature", ["isolation", "dominance", "structure", "near-misses"])
def test_the_simplest_choices_need_no_optional_part(feature):
    simplest = Choices(lambda name: Stream(""), [], [])
    case, _ = GENERATORS["verify"](simplest, Profile(declaring(*OPT_OUTS), frozenset({feature})))
    assert not required(case) & OPTIONAL
    assert refmodel.run(case).failure == (None if feature == "near-misses" else feature)


def test_without_opt_outs_each_part_is_drawn():
    drawn = [seeded_case("greedy", seed, Profile(declaring())) for seed in range(80)]
    drawn += [seeded_case("conversion", seed, Profile(declaring())) for seed in range(20)]
    assert frozenset().union(*map(required, drawn)) >= OPTIONAL
    for case in drawn:
        assert supports(ALL, case)
        assert supports(ALL - OPTIONAL, case) == (not required(case) & OPTIONAL)


def parts(body, *steps, **config):
    ir = f'"builtin.module"() ({{\n{body}\n}}) : () -> () loc("m")'
    patterns = (lang.Pattern("p", "hi.op", steps),)
    return (
        required(Case(driver="greedy", ir=ir, patterns=patterns, greedy=GreedyConfig(**config)))
        & OPTIONAL
    )


PLAIN = '%0 = "hi.op"() : () -> i32'
USE = '"hi.op"(%0) : (i32) -> ()'
FUNCTION = '"hi.func"() ({ "hi.yield"() : () -> () }) : () -> () loc("f")'


def test_a_module_is_a_graph_region_only_if_it_uses_a_value_early():
    assert parts(f"{PLAIN}\n{USE}") == set()
    assert parts(f"{USE}\n{PLAIN}") == {optional.GRAPH_REGIONS}


@pytest.mark.parametrize(
    ("reachable", "unreachable", "is_needed"),
    [("", PLAIN + USE, False), ("", USE + PLAIN, True), (PLAIN, USE, True)],
)
def test_an_unreachable_block_may_use_what_it_has_defined(reachable, unreachable, is_needed):
    end = '"hi.yield"() : () -> ()'
    body = f'"hi.func"() ({{ {reachable} {end} ^dead: {unreachable} {end} }}) : () -> ()'
    assert (optional.UNREACHABLE_USES in parts(body)) == is_needed


def test_recursion_is_found_through_other_patterns():
    down, up = (
        lang.Pattern("p", root, (lang.Create(made), lang.Erase()))
        for root, made in (("hi.op", "mid.op"), ("mid.op", "hi.op"))
    )
    assert not optional.leads_back(down, [down])
    assert optional.leads_back(down, [down, up])
    assert optional.leads_back(replace(down, steps=(lang.Clone(),)), [])


def test_what_steps_need():
    scope, fill = lang.Create("lo.scope", regions=1), lang.CreateBlock(ref.Created(0))
    assert parts(PLAIN, scope, fill) == set()
    for steps in (
        (scope, fill, fill),
        (lang.Clone(), fill),
        (lang.SplitBlock(),),
        (lang.InlineRegion(),),
    ):
        assert parts(PLAIN, *steps) == {optional.SEVERAL_BLOCKS}
    assert parts(PLAIN, lang.Create("other.op")) == {optional.UNREGISTERED_OPS}
    assert parts(PLAIN, lang.Modify(sync_function_type=True)) == {optional.PROPERTIES}


def test_only_a_scope_that_does_not_enclose_the_region_is_an_inner_one():
    function, module = RegionRef("f"), RegionRef("m")
    assert parts(FUNCTION, scope=function) == {optional.INNER_SCOPE}
    assert parts(FUNCTION, scope=function, region=function) == set()
    assert parts(FUNCTION, scope=module, region=function) == set()
    assert parts(FUNCTION, scope=function, ops=()) == set()


def test_ir_that_does_not_parse_needs_no_part():
    assert required(replace(seeded_case("verify", 0), ir="?")) == {"verify"}
