"""Roots, and the calls with which a pattern has the driver do a part of its work early."""

import pytest
from msgspec.structs import replace

import refmodel
from conversion_kit import DONE, OPERANDS, calls, case, lines, on_both, pattern, rename
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref

NESTED = """
"hi.scope"() ({ "old.op"() : () -> ()  "lo.yield"() : () -> () }) : () -> ()
"old.op"() : () -> ()"""
LOWER = rename("old.op", "lo.op", name="inner")


@on_both
def test_only_the_roots_are_converted_and_in_their_order(run):
    outer = pattern("hi.scope", DONE, name="outer")
    assert [each.op for each in run(case(NESTED, outer, LOWER, ops=("4", "2"))).trace] == ["4", "2"]


def test_a_root_must_be_in_the_ir():
    with pytest.raises(refmodel.CaseError, match="names op 'nowhere'"):
        refmodel.run(case(NESTED, LOWER, ops=("nowhere",)))


@on_both
def test_what_a_pattern_has_legalized_is_rolled_back_with_it(run):
    decoy = pattern("hi.scope", lang.LegalizeRegion(), lang.Fail(), name="decoy", benefit=2)
    outcome = run(case(NESTED, decoy, pattern("hi.scope", DONE, name="outer"), LOWER))
    assert calls(outcome) == ["decoy", "inner", "outer", "inner", "inner"]
    assert lines(outcome).count("lo.op()") == 2


@on_both
@pytest.mark.parametrize(("optional", "result"), [(False, "failed"), (True, "applied")])
def test_legalize_fails_on_an_illegal_op_that_stays(run, optional, result):
    outer = pattern("hi.scope", lang.LegalizeRegion(optional=optional), DONE)
    assert run(case(NESTED, outer)).trace[0].result == result


def test_legalize_fails_in_an_analysis_as_in_a_partial_conversion():
    analysis = case(NESTED, pattern("hi.scope", lang.LegalizeRegion(), DONE), mode="analysis")
    outcome = refmodel.run(analysis)
    assert (outcome.status, outcome.trace[0].result) == ("success", "failed")


def test_a_pattern_cannot_have_its_own_root_legalized():
    with pytest.raises(refmodel.MisuseError, match="its own root"):
        refmodel.run(case(NESTED, pattern("hi.scope", lang.Legalize(), DONE)))


@on_both
def test_a_remapped_value_has_the_converted_type(run):
    ir = '%0 = "lo.op"() : () -> i32  "old.op"(%0) : (i32) -> ()'
    steps = lang.GetRemapped((OPERANDS,)), lang.Create("lo.op", (ref.Produced(0),)), lang.Erase()
    outcome = run(case(ir, pattern("old.op", *steps, converter=True), rules={"i32": ("i64",)}))
    assert lines(outcome) == ["%0 = lo.op() -> i32", "%1 = lo.target(%0) -> i64", "lo.op(%1)"]


@on_both
@pytest.mark.parametrize("driver", ["conversion", "greedy"])
def test_an_op_that_folds_as_it_is_created_leaves_only_its_constant(run, driver):
    ir = """%0 = "lo.const"() <{value = 2 : i32}> : () -> i32
        %1 = "old.op"(%0, %0) : (i32, i32) -> i32  "lo.op"(%1) : (i32) -> ()"""
    steps = lang.CreateOrFold("lo.add", (OPERANDS,), ("i32",)), lang.Replace((ref.Produced(0),))
    outcome = run(replace(case(ir, pattern("old.op", *steps), listener=True), driver=driver))
    assert [event.name for event in outcome.events if event.kind == "inserted"] == ["lo.const"]
    assert "value = 4 : i32" in outcome.ir
