"""The model ends, and stays small, on valid cases where MLIR 22 loops, crashes or blows up."""

from pathlib import Path

import pytest

import refmodel
from conformance.storage.cases import load_case
from conformance.triage.emulation import EMULATED, Emulator, Explanation, explain, folding, greedy
from greedy_kit import case, function, program
from refmodel.capabilities import required
from refmodel.dialect.meaning import effects
from refmodel.outcome import Outcome

BUGS = frozenset(EMULATED)


def stored(name):
    return load_case(Path(__file__).parent / "cases" / f"{name}.json")


def of_itself(kind):
    body = f"%zero = const() 0\n%x = {kind}(%zero, %x)\nop(%x)"
    return case(program(body), fold=True, claims=("terminating",))


def with_carry(dialect, left, right):
    body = function(f"""
        %left = {left}
        %right = const() {right}
        %total = {dialect}.carrying_add(%left, %right)
        op(%total, %carry)
        yield()
    """)
    body = body.replace("%total =", "%total, %carry =")
    body = body.replace('(i32) loc("total")', '(i32, i32) loc("total")')
    return case(body, fold=True, listener=True)


DECLINED = with_carry("mid", "op()", 0)
EXAMPLES = {
    folding.SELF_FOLD_LOOPS: of_itself("unguarded_add"),
    folding.DECLINED_FOLD: DECLINED,
    greedy.DEAD_CYCLE: stored("loop-becomes-unreachable"),
    greedy.BLOWS_UP: stored("merging-blows-up"),
}
each_example = pytest.mark.parametrize(("bug", "case"), EXAMPLES.items(), ids=EXAMPLES)


@each_example
def test_the_model_ends_and_only_the_bug_explains_mlirs_way(bug, case):
    assert refmodel.run(case).verifies
    outcome = Emulator({bug}).run(case)
    assert explain(case, outcome, BUGS).bugs == (bug,)
    assert explain(case, outcome, BUGS - {bug}) is None


@pytest.mark.mlir
@each_example
def test_mlir_gives_the_emulated_outcome(mlir, bug, case):
    assert bug in explain(case, mlir.run(case, 2), BUGS, mlir.capabilities, mlir.build).bugs


def test_only_a_folder_without_a_guard_explains_a_hang():
    assert explain(of_itself("unguarded_add"), Outcome("timeout"), BUGS) == Explanation(
        (folding.SELF_FOLD_LOOPS,)
    )
    assert explain(of_itself("add"), Outcome("timeout"), BUGS) is None


def test_only_the_later_kinds_need_the_capability():
    assert "dialect:folders" in required(of_itself("unguarded_add")) & required(DECLINED)
    assert "dialect:folders" not in required(of_itself("add"))


@pytest.mark.parametrize(
    "run", ["model", pytest.param("mlir", marks=pytest.mark.mlir)], indirect=True
)
@pytest.mark.parametrize(
    ("left", "right", "constants"),
    [("const() 3", 4, {7, 0}), ("const() 4294967295", 3, {2, 1}), ("op()", 0, {0})],
)
def test_a_sum_with_carry_folds_to_two_results_and_keeps_its_meaning(run, left, right, constants):
    given = with_carry("hi", left, right)
    before, after = refmodel.parse(given.ir), refmodel.parse(run(given).ir)
    assert "carrying_add" not in str(after)
    values = {op.properties["value"] for op in after.walk() if op.name == "hi.const"}
    assert values == {f"{value} : i32" for value in constants}
    assert effects(after) == effects(before)


def arguments(outcome):
    regions = [region for op in refmodel.parse(outcome.ir).walk() for region in op.regions]
    return sum(len(block.arguments) for region in regions for block in region.blocks)


def test_merging_adds_few_arguments():
    diamonds = stored("merging-blows-up")
    assert arguments(refmodel.run(diamonds)) == 24
    assert arguments(Emulator(BUGS).run(diamonds)) == 758
