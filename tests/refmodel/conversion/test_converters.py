"""Type rules in order, rules that see values, several materializers and several converters."""

import pytest
from msgspec.structs import replace

import refmodel
from conversion_kit import TARGET, adaptor, case, on_both, rename
from refmodel.patterns.converter import Converter, Materializer, TypeRule
from strategies.conversion import functions

IR = """"lo.func"() ({
^entry(%a: i32):
  %0 = "lo.op"() : () -> i32
  "old.op"(%a, %0) : (i32, i32) -> ()
  "lo.yield"() : () -> ()
}) : () -> ()"""
LOWER = rename("old.op", "lo.op", converter=True)
BUILDS = Materializer()


def lowered_with(*first, target=BUILDS):
    return replace(case(IR, LOWER), converter=Converter({"i32": ("i64",)}, BUILDS, target, first))


@on_both
@pytest.mark.parametrize(
    ("first", "types"),
    [
        ([TypeRule("i32", ("f32",)), TypeRule("i32", ("f64",))], ["f32", "f32"]),
        ([TypeRule("i32", result="declines"), TypeRule("i32", ("f64",))], ["f64", "f64"]),
        ([TypeRule("i32", ("f32",), only="arguments")], ["f32", "i64"]),
        ([TypeRule("i32", ("f32",), only="results")], ["i64", "f32"]),
    ],
)
def test_the_first_rule_that_does_not_decline_decides(run, first, types):
    assert adaptor(run(lowered_with(*first)).trace[0]) == [f"cast: {type}" for type in types]


@on_both
def test_a_rule_that_fails_hides_those_after_it(run):
    outcome = run(lowered_with(TypeRule("i32", result="fails")))
    assert (outcome.status, outcome.trace) == ("failure", [])


@on_both
@pytest.mark.parametrize(("declines", "mark"), [((), "first"), (("i64",), "second")])
def test_the_first_willing_materializer_builds(run, declines, mark):
    both = Materializer(declines, "first", Materializer(mark="second"))
    after = refmodel.parse(run(lowered_with(target=both)).ir)
    assert [mark in op.attributes for op in after.walk() if op.name == "lo.target"] == [True] * 2


@on_both
def test_a_cast_is_built_by_the_converter_of_the_pattern_that_needed_it(run):
    own = Converter({"i32": ("f32",)}, target=Materializer(mark="own"))
    outcome = run(case(IR, replace(LOWER, own_converter=own), rules={"i32": ("i64",)}))
    built = [op for op in refmodel.parse(outcome.ir).walk() if op.name == "lo.target"]
    assert [(op.results[0].type, "own" in op.attributes) for op in built] == [("f32", True)] * 2


@on_both
def test_a_real_lowering_converts_a_function_with_its_results_calls_and_returns(run):
    ir = """
    "func.func"() <{function_type = (i32) -> i32, sym_name = "f"}> ({
    ^entry(%a: i32):
      %0 = "func.call"(%a) <{callee = @f}> : (i32) -> i32
      "func.return"(%0) : (i32) -> ()
    }) : () -> ()"""
    target = replace(TARGET, ops=TARGET.ops | functions.RULES)
    outcome = run(case(ir, *functions.patterns(False), rules={"i32": ("i64",)}, target=target))
    assert outcome.verifies is not False
    assert "function_type = (i64) -> i64" in outcome.ir
    assert "i32" not in outcome.ir
