"""The reducer and `neighbours` give only cases that are as valid as the one they start from."""

import msgspec
import pytest
from msgspec.structs import replace

import refmodel
from conformance.triage.reducer import neighbours, reduce
from conformance.triage.reducer.flaws import OF_THE_IR, flaws
from refmodel.capabilities import ALL, OPTIONAL, required
from refmodel.case import DRIVERS, Case, GreedyConfig
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies import Profile, seeded_case


def greedy(body, *patterns, claims=(), **config):
    function = f'"hi.func"() ({{\n{body}\n}}) : () -> () loc("f")'
    ir = f'"builtin.module"() ({{\n{function}\n}}) : () -> () loc("m")'
    return Case(
        driver="greedy", ir=ir, patterns=patterns, claims=claims, greedy=GreedyConfig(**config)
    )


CHAIN = """
%0 = "hi.op"() : () -> i32 loc("1")
%1 = "hi.copy"(%0) : (i32) -> i32 loc("2")
"hi.op"(%1) : (i32) -> () loc("3")
"hi.yield"() : () -> () loc("4")
"""
BRANCH = """
%0 = "unreg.op"() : () -> i32 loc("1")
"hi.cond_br"()[^bb1, ^bb2] {segments = array<i32: 0, 0, 0>} : () -> () loc("2")
^bb1: "hi.yield"(%0) : (i32) -> () loc("3")
^bb2: "hi.yield"() : () -> () loc("4")
"""


def marking(name, root, *unless):
    guards = tuple(lang.Not(lang.HasAttribute(each)) for each in (name, *unless))
    return lang.Pattern(name, root, (lang.Modify(attributes={name: "unit"}),), guards)


def test_a_pattern_that_erases_a_terminator_keeps_the_step_that_makes_a_new_one():
    branch = lang.Create("lo.br", successors=(ref.Successor(index=1),))
    take = lang.Pattern("take", "hi.cond_br", (branch, lang.Erase()))
    clone = lang.Pattern(
        "clone",
        None,
        (
            lang.Clone(),
            lang.Replace((ref.Results(ref.Created(0)),)),
            lang.Modify(ref.Created(0), {"done": "unit"}),
        ),
        (lang.Not(lang.HasAttribute("done")),),
    )

    def erases_the_branch(case):
        return (
            "cond_br" in case.ir
            and len(case.patterns) == 2
            and lang.Erase() in case.patterns[0].steps
        )

    reduced = reduce(greedy(BRANCH, take, clone), erases_the_branch, seconds=60)
    assert reduced.patterns[0].steps[0].name == "lo.br"


def test_misuse_counts_even_if_only_another_order_shows_it():
    forward = lang.Pattern("forward", "hi.copy", (lang.Replace((ref.Operands(),)),), benefit=2)
    erase = lang.Pattern("erase", "hi.copy", (lang.Erase(),))
    assert list(flaws(greedy(CHAIN, forward, erase))) == ["misuse in another order"]


def test_a_guard_stays_if_the_claim_to_terminate_needs_it():
    case = greedy(CHAIN, marking("a", "hi.op"), claims=("terminating",), max_rewrites=3)

    def still_fails(case):
        return case.claims and case.greedy.max_rewrites and "{a}" in refmodel.run(case).ir

    assert reduce(case, still_fails, seconds=60).patterns[0].guards
    assert any(not each.claims for each in neighbours(case))


@pytest.mark.parametrize(
    "claim, patterns",
    [
        ("confluent", (marking("a", "hi.op", "b"), marking("b", "hi.op", "a"))),
        (
            "meaning-preserving",
            (lang.Pattern("p", "hi.op", (lang.Erase(),), (lang.Unused(ref.Results()),)),),
        ),
    ],
)
def test_an_untrue_claim_is_a_flaw(claim, patterns):
    assert not set(flaws(greedy(CHAIN, marking("a", "hi.op"), claims=(claim,))))
    assert set(flaws(greedy(CHAIN, *patterns, claims=(claim,)))) == {f"not {claim}"}


@pytest.mark.parametrize("driver", DRIVERS)
def test_neighbours_are_valid_distinct_and_need_no_further_part(driver):
    case = seeded_case(driver, 1, Profile(ALL - OPTIONAL), ops=3, patterns=1)
    found = list(neighbours(case))
    assert len({msgspec.json.encode(each) for each in (case, *found)}) == len(found) + 1 > 5
    for each in found:
        refmodel.run(each)
        assert not required(each) & OF_THE_IR


def test_neighbours_flip_each_switch_and_flag():
    fail = lang.Pattern("p", "hi.op", (lang.Fail(),))
    case = replace(greedy(CHAIN, fail), driver="conversion")
    found = list(neighbours(case))
    changes = {
        "mode": "analysis",
        "rollback": False,
        "folding": "never",
        "build_materializations": False,
    }
    for name, value in changes.items():
        assert replace(case, conversion=replace(case.conversion, **{name: value})) in found
    for flag in "converter", "one_to_one", "bounded":
        assert replace(case, patterns=(replace(fail, **{flag: True}),)) in found
    assert replace(case, listener=True) in found
    assert greedy(CHAIN, fail, strictness="existing-ops") in neighbours(greedy(CHAIN, fail))
