"""Lawful patterns that no template makes, and for which no law may blame a correct driver."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from conformance.evidence.freedoms import FoldsOnce
from conformance.evidence.screening import is_misuse_in_its_order
from conformance.evidence.trial import Trial
from conformance.implementations.model import Model
from conformance.laws import LAWS, Violation
from conformance.storage.cases import load_case
from conformance.triage.checking import check
from refmodel.conversion.target import ConversionTarget
from refmodel.errors import MisuseError
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from variants import Variant
from variants.trials import CONTRACT, VARIANTS

CASES = Path(__file__).with_name("cases")


@pytest.mark.parametrize(
    "name",
    [
        "dropped-argument-shares-its-key",
        "some-uses-get-a-cast",
        "cast-takes-an-erased-casts-id",
        "part-of-a-cast-is-dropped",
        "body-is-tried-before-its-op",
        "cse-passes-on-a-new-id",
    ],
)
def test_the_model_keeps_every_law(name):
    trial = Trial(load_case(CASES / f"{name}.mlir"), Model())
    assert check(trial, CONTRACT).violations == []
    assert trial.succeeded


def test_a_driver_may_leave_an_unreachable_op_that_is_dead():
    case = load_case(CASES.parents[1] / "triage/cases/self-use-in-dead-block.mlir")
    case = replace(case, greedy=replace(case.greedy, simplify="disabled"))
    trial = Trial(case, VARIANTS["greedy.disabled-means-disabled"])
    assert check(trial, CONTRACT).violations == []
    assert "hi.copy" in trial.outcome.ir


def test_create_or_fold_may_stop_after_a_fold_in_place():
    case = load_case(CASES.parents[1] / "runner/since_22/fold-in-place-is-repeated.mlir")
    trial = Trial(case, Variant("folds-once", FoldsOnce))
    assert check(trial, CONTRACT).violations == []
    assert trial.outcome != trial.model


def test_a_pattern_that_modifies_one_legal_op_leaves_the_others_protected():
    class ForgetsRecursion(ConversionTarget):
        def is_recursively_legal(self, op):
            return False

    case = load_case(CASES / "modifies-its-definer.mlir")
    law = LAWS["conversion.legal-ir-untouched"]
    assert lang.Modify(ref.Definer(ref.Operands())) in case.patterns[0].steps
    assert law.check(Trial(case, Model()))
    with pytest.raises(Violation, match="op 'inner'"):
        law.check(Trial(case, Variant("forgets", ForgetsRecursion)))


def test_erasing_no_operands_is_no_modification():
    steps = lang.EraseOperands(op=ref.Definer(ref.Operands())), lang.Erase()
    case = load_case(CASES / "modifies-its-definer.mlir")
    case = replace(case, patterns=(replace(case.patterns[0], steps=steps),), listener=True)
    kinds = [event.kind for event in Trial(case, Model()).outcome.events]
    assert "erased" in kinds
    assert "modified" not in kinds


def test_the_insertion_point_is_lost_once_a_split_has_moved_its_op():
    case = load_case(CASES.parents[1] / "triage/cases/create-after-erase.mlir")
    [pattern] = case.patterns
    case = replace(case, patterns=(replace(pattern, steps=(lang.SplitBlock(), *pattern.steps)),))
    with pytest.raises(MisuseError, match=r"step 2 .* names nothing"):
        Model().run(case)


def test_invalid_ir_is_the_patterns_fault_even_if_the_model_comes_to_erase_it():
    trial = Trial(load_case(CASES / "invalid-op-is-dead.mlir"), Model())
    assert trial.model.verifies and is_misuse_in_its_order(trial)
    [loop] = trial.case.patterns
    lawful = replace(trial.case, patterns=(replace(loop, steps=loop.steps[-1:]),))
    assert not is_misuse_in_its_order(Trial(lawful, Model()))
