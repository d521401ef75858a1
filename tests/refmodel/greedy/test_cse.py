"""`cse` and `erase_operands`, which MLIR has only after release 22."""

import msgspec
import pytest

import refmodel
from conformance.storage.cases import load_case
from greedy_kit import case, function, program
from refmodel.capabilities import required
from refmodel.case import GreedyConfig
from refmodel.errors import MisuseError
from refmodel.ir.parser import parse
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref


def operands_after_cse(ir, user="u", **config):
    outcome = refmodel.run(case(ir, cse=True, **config))
    op = next(op for op in parse(outcome.ir).walk() if op.id == user)
    return " ".join(value.defining_op.id for value in op.operands)


@pytest.mark.parametrize(
    "body, left",
    [
        ("%a = pure()\n%b = pure()\n%c = copy(%a)\n%d = copy(%b)\nop(%c, %d) @u", "c c"),
        ("%a = op()\n%b = op()\nop(%a, %b) @u", "a b"),
        ("%a = const() 1\n%b = const() 2\n%c = const() 1\nop(%a, %b, %c) @u", "a b a"),
        ("%a = pure()\nop(%a)\nscope() {\n%b = pure()\nop(%b) @u\nyield()\n}", "a"),
        ("%a = pure()\nop(%a)\nfunc() {\n%b = pure()\nop(%b) @u\nyield()\n}", "b"),
        ("%a = pure()\nop(%a)\nunreg.op() {\n%b = pure()\nop(%b) @u\n}", "b"),
        ("scope() {\n%a = pure()\nop(%a)\nyield()\n}\n%b = pure()\nop(%b) @u", "b"),
        ("%a = pure()\nop(%a)\nbr() ^x\n^x:\n%b = pure()\nop(%b) @u", "a"),
        ("jump() ^x ^y\n^x:\n%a = pure()\nop(%a)\nbr() ^y\n^y:\n%b = pure()\nop(%b) @u", "b"),
    ],
)
def test_an_op_gives_way_only_to_an_equal_one_that_it_could_use(body, left):
    assert operands_after_cse(function(f"{body}\nyield()")) == left


@pytest.mark.parametrize("second, left", [(1, "a a"), (2, "a b")])
def test_regions_are_compared_too(second, left):
    scope = "%{0} = scope() {{\n%{0}1 = const() {1}\nyield(%{0}1)\n}}\n"
    body = scope.format("a", 1) + scope.format("b", second) + "op(%a, %b) @u\nyield()"
    assert operands_after_cse(function(body)) == left


def test_in_a_graph_region_an_earlier_expression_keeps_its_operand():
    ir = program("%c = copy(%b)\n%a = pure()\n%b = pure()\nop(%a, %b, %c) @u")
    assert (operands_after_cse(ir), operands_after_cse(ir, "c")) == ("a a c", "b")
    assert refmodel.run(case(ir, cse=True)).changed


def test_a_merge_takes_another_iteration_and_the_op_driver_has_none():
    ir = function("%a = pure()\n%b = pure()\nop(%a, %b) @u\nyield()")
    statuses = [refmodel.run(case(ir, cse=True, max_iterations=n)).status for n in (1, 2)]
    assert statuses == ["failure", "success"]
    assert operands_after_cse(ir, ops=("a", "b")) == "a b"


def test_an_adapter_meets_the_switch_only_if_it_is_on(tmp_path):
    assert msgspec.json.encode(GreedyConfig(cse=False)) == msgspec.json.encode(GreedyConfig())
    assert b"cse" not in msgspec.json.encode(GreedyConfig())
    for options, needed in ("cse", True), ("no cse", False):
        (tmp_path / "case.mlir").write_text(f"//@ driver greedy ({options})\n{program('op()')}")
        assert ("greedy:cse" in required(load_case(tmp_path / "case.mlir"))) == needed


def erasing(*indices):
    ir = function("%a = op()\ncond_br(%a, %a; ; %a) ^x ^y\n^x:\nyield()\n^y(%z):\nyield()")
    guard = lang.HasAttribute("segments", "array<i32: 2, 0, 1>")
    return case(ir, lang.Pattern("p", "hi.cond_br", (lang.EraseOperands(indices),), (guard,)))


def test_erased_operands_leave_their_segment():
    outcome = refmodel.run(erasing(1))
    assert "segments = array<i32: 1, 0, 1>" in outcome.ir and outcome.verifies


def test_an_operand_that_is_not_there_cannot_be_erased():
    with pytest.raises(MisuseError, match=r"step 0 \(erase_operands\)"):
        refmodel.run(erasing(3))


def test_the_operands_before_an_erased_one_keep_their_place_among_the_uses():
    ir = program("%c = const() 1\n%s = add(%c, %c)\nop(%s, %s) @two\nop(%s) @one")
    twice = lang.Overlap(ref.Pick(ref.Operands(), 1), ref.Operands())
    erase = lang.Pattern("erase", "hi.op", (lang.EraseOperands((1,)),), (twice,))
    trace = refmodel.run(case(ir, erase, fold=True, max_iterations=1)).trace
    assert [each.op for each in trace[-2:]] == ["two", "one"]
