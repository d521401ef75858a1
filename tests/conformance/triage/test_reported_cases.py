"""Cases written after public bug reports: the right outcome, and what MLIR 22 makes of each."""

from pathlib import Path

import pytest

import refmodel
from conformance.evidence.trial import Trial
from conformance.implementations import start
from conformance.implementations.model import Model
from conformance.laws import LAWS
from conformance.storage.cases import load_case
from conformance.triage.attribution import Attribution
from conformance.triage.checking import check
from conformance.triage.known import shipped_case
from refmodel.ir.core import types_of

CONTRACT = [law for law in LAWS.values() if law.kind == "contract"]
ON_MLIR_22 = {
    "converted-while-detached": {"converted-while-detached"},
    "self-use-in-dead-block": set(),
    "merging-passes-refused-type": {"merging-passes-refused-type"},
    "extra-entry-argument": {"extra-entry-argument-unmapped"},
    "create-after-erase": set(),
    "top-op-listed": set(),
}


def case_named(name):
    path = Path(__file__).with_name("cases") / f"{name}.mlir"
    return load_case(path) if path.exists() else shipped_case(f"mlir:{name}")


def function_after(name):
    outcome = refmodel.run(case_named(name))
    assert outcome.status == "success"
    return refmodel.parse(outcome.ir).children()[0]


def test_a_conversion_within_a_detached_op_is_rolled_back_cleanly():
    case = case_named("converted-while-detached")
    outcome = refmodel.run(case)
    assert (outcome.failure, outcome.ir) == ("illegal-op", case.ir)


def test_the_driver_ends_though_an_unreachable_op_uses_itself():
    assert [op.name for op in function_after("self-use-in-dead-block").children()] == ["lo.yield"]


def test_blocks_stay_apart_if_a_branch_cannot_pass_what_differs():
    assert len(function_after("merging-passes-refused-type").regions[0].blocks) == 4


def test_an_entry_argument_beyond_the_inputs_is_kept():
    kernel = function_after("extra-entry-argument")
    assert kernel.properties["function_type"] == "(i64) -> ()"
    assert types_of(kernel.regions[0].blocks[0].arguments) == ["i64", "f32"]


def test_a_new_op_stands_where_the_erased_one_stood():
    names = [op.name for op in function_after("create-after-erase").children()]
    assert names == ["lo.pure", "lo.op", "lo.yield"]


def test_the_op_based_driver_takes_the_top_op():
    assert "x.done" in function_after("top-op-listed").parent.attributes


@pytest.mark.parametrize("name", ON_MLIR_22)
def test_the_model_keeps_every_law(name):
    assert check(Trial(case_named(name), Model()), CONTRACT).violations == []


@pytest.mark.mlir
@pytest.mark.parametrize(("name", "bugs"), ON_MLIR_22.items())
def test_mlir_breaks_a_law_only_by_the_listed_bug(name, bugs):
    with start("mlir") as mlir:
        failures = Attribution(mlir).failures(check(Trial(case_named(name), mlir), CONTRACT))
    assert {failure.bug for failure in failures} == bugs
