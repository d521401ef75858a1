"""`replay`, `explain`, `reduce` and `--around` on cases that a user wrote."""

import re
from pathlib import Path

import pytest

from conformance.implementations.model import Model
from conformance.runner.own.echo import as_printed_by
from conformance.storage.cases import count_ops, load_case
from conformance.storage.text import from_text
from harness_kit import cli
from refmodel import parse, run, verify
from strategies.choices import Choices
from strategies.variation import varied

CASES = Path(__file__).with_name("own_cases")
LOWERING = CASES / "complex-lowering.mlir"
GREEDY = """//@ driver greedy
//@ pattern there on hi.op:
//@   create(lo.op)
//@   erase()
"""
BACK = "//@ pattern back on lo.op:\n//@   create(hi.op)\n//@   erase()\n"
OPS = '"mid.op"() : () -> ()\n' * 3 + '"hi.op"() : () -> ()\n'


@pytest.fixture(autouse=True)
def mlir_opt_only_where_asked_for(request, monkeypatch):
    if not request.node.get_closest_marker("mlir"):
        monkeypatch.setenv("MLIR_DIR", "none")


def written(text):
    Path("case.mlir").write_text(text)
    return "case.mlir"


def size(path):
    return count_ops(parse(load_case(Path(path)).ir))


def test_a_rule_matches_however_its_type_is_spaced():
    assert '"lo.op"() : () -> i64' in run(load_case(CASES / "tuple-without-space.mlir")).ir


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("two-parts", "two-parts.mlir:15:1: error: a file holds one case"),
        ("creates-then-fails", "pattern sloppy, step 0 (create, line 5), on hi.op (line 10)"),
    ],
)
def test_a_case_is_refused_with_its_place(name, said):
    result = cli("replay", CASES / f"{name}.mlir")
    assert (result.exit_code, said in result.output) == (2, True)


def test_replay_names_the_ops_that_nothing_checked_and_the_idle_patterns():
    text = LOWERING.read_text().replace("re on complex.re", "re on complex.ree")
    output = cli("replay", written(text)).output
    assert "their own rules were not checked: arith.andi, " in output
    assert "Pattern re (line 21) never matches: there is no complex.ree." in output


@pytest.mark.mlir
@pytest.mark.parametrize("name", ["untyped-integer", "call-in-scf", "complex-lowering"])
def test_all_laws_hold_on_mlir(name):
    result = cli("replay", CASES / f"{name}.mlir", "--impl", "mlir")
    assert (result.exit_code, ": success\n" in result.output) == (0, True)
    assert ("mlir-opt accepts them" in result.output) == (name != "untyped-integer")


@pytest.mark.mlir
@pytest.mark.parametrize("impl", ["refmodel", "mlir"])
def test_what_mlir_opt_rejects_is_the_fault_of_the_pattern(impl):
    result = cli("replay", CASES / "stale-segment-sizes.mlir", "--impl", impl)
    said = "own patterns leave invalid IR: mlir-opt rejects the cf.cond_br that pattern condbr made"
    assert (result.exit_code, said in result.output) == (2, True)
    assert "BROKEN" not in result.output


@pytest.mark.mlir
def test_mlir_is_not_blamed_for_how_it_prints_what_only_it_can_normalize():
    ir = '"hi.op"() {m = affine_map<(i)->(i+0)>, d = dense<[1,1]> : tensor<2xi8>} : () -> ()'
    assert cli("replay", written(f"//@ driver greedy\n{ir}"), "--impl", "mlir").exit_code == 0


class Reprinting(Model):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def run(self, case):
        outcome = super().run(case)
        outcome.ir = outcome.ir.replace(self.old, self.new)
        return outcome


def test_another_spelling_is_adopted_but_another_value_is_not():
    case = from_text('//@ driver greedy\n"hi.op"() {k = 1.5 : f32} : () -> ()', Path())
    assert "1.5 : f32" in as_printed_by(Reprinting("1.500000e+00", "1.5"), case).ir
    assert as_printed_by(Reprinting("1.500000e+00", "2.5"), case) == case


def test_reduce_keeps_the_reason_why_a_conversion_fails():
    result = cli("reduce", CASES / "conversion-fails.mlir", "--out", "small.mlir")
    assert (result.exit_code, size("small.mlir")) == (0, 3)
    for path in (CASES / "conversion-fails.mlir", "small.mlir"):
        opening = cli("explain", path).output.partition("\n\n")[0]
        assert opening.startswith("The conversion fails: complex.re (line ")
        assert "`legal: complex.re`" in opening
        assert "add `materialize source`" in opening


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (GREEDY + BACK, "pattern there (line 3) and pattern back (line 6) apply in turn"),
        (GREEDY.replace("greedy", "greedy (max_iterations=1)"), "within its limits"),
    ],
    ids=["endless", "low limit"],
)
def test_reduce_keeps_the_reason_why_a_greedy_run_does_not_converge(text, said):
    result = cli("reduce", written(text + OPS))
    assert (result.exit_code, size("case.reduced.mlir")) == (0, 1)
    assert said in result.output


SLOPPY = """//@ pattern sloppy on complex.add (converter, benefit=2):
//@   create(arith.constant, types=f32, properties={value = 2.0 : f32})
//@   fail()
"""
UNDOING = """//@ pattern add on complex.add (converter):
//@   $0 = create(complex.sub, operands=root.operands, types=complex<f32>)
//@   replace($0.results)
//@ pattern sub on complex.sub (converter):
//@   $0 = create(complex.add, operands=root.operands, types=complex<f32>)
//@   replace($0.results)
"""
MISTAKES = {
    "materializer": ("//@ materialize source\n", "", "add `materialize source`"),
    "block": (
        r"(on scf.for.*\n).*convert_region_types.*\n",
        r"\1",
        r"that pattern for made .*\n.*argument 1 of block 0",
    ),
    "change": ("(?=//@ pattern add)", SLOPPY, r"pattern sloppy, step 0 .* and then fail"),
    "cycle": (r"//@ pattern add.*\n(//@   .*\n)*", UNDOING, "add and sub undo each other"),
    "operand": (
        r"func.call, operands=adaptor",
        "func.call, operands=root.operands",
        r"Pattern call .*\n.*use the adaptor's",
    ),
}


@pytest.mark.parametrize(("old", "new", "said"), MISTAKES.values(), ids=MISTAKES)
def test_fuzzing_around_the_lowering_names_a_planted_mistake(old, new, said):
    text = re.sub(old, new, LOWERING.read_text())
    result = cli("fuzz", "--around", written(text), "--seed", 0, "--seconds", 100, "-x")
    [small] = Path("conformance-out/around").iterdir()
    assert (result.exit_code, size(small) <= 5) == (1, True)
    assert re.search(said, result.output)
    assert re.search(said, cli("explain", small).output)


@pytest.mark.parametrize("impl", ["refmodel", pytest.param("mlir", marks=pytest.mark.mlir)])
def test_fuzzing_around_the_lowering_itself_finds_nothing(impl):
    result = cli("fuzz", "--around", LOWERING, "--seed", 0, "--seconds", 1.5, "--impl", impl)
    assert (result.exit_code, result.output.endswith(": 0 findings\n")) == (0, True)


def test_fuzzing_finds_a_result_that_depends_on_the_order():
    rival = "//@ pattern rival on hi.op:\n//@   create(mid.op)\n//@   erase()\n"
    output = cli("fuzz", "--around", written(GREEDY + rival + OPS), "--seconds", 100, "-x").output
    assert re.search(r"order: as given, pattern there .*\n.*in reverse, pattern rival", output)


def test_fuzzing_names_a_known_bug_that_the_patterns_can_meet():
    bug = "cast-overwrites-replacement"
    arguments = "fuzz", "--around", f"mlir-22:{bug}", "--seed", 0, "--seconds", 0.01
    assert f"can meet a known bug of MLIR 22: {bug}." in cli(*arguments).output
    assert bug not in cli(*arguments, "--known", "mlir").output.partition("\n")[2]


def test_diff_around_names_the_step_that_needs_a_rollback():
    text = (CASES / "creates-then-fails.mlir").read_text().replace(" (no rollback)", "")
    result = cli("diff", "--around", written(text), "--set", "rollback=false", "--cases", 5)
    assert (result.exit_code, "pattern sloppy, step 0 (create" in result.output) == (1, True)
    assert result.output.endswith(": 1 change\n")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--set", "rolback=false"], "did you mean 'rollback'?"),
        (["--set", "rollback=true"], "needs a --set that changes the case"),
        (["--set", "rollback=false", "refmodel"], "--around does not go with"),
    ],
)
def test_diff_around_refuses_what_would_compare_nothing(options, said):
    result = cli("diff", "--around", LOWERING, *options)
    assert (result.exit_code, said in result.output) == (2, True)


def test_a_variation_is_valid_and_keeps_the_patterns():
    case = load_case(LOWERING)
    others = [varied(case, Choices.from_seed(str(seed))) for seed in range(20)]
    assert all(each.patterns == case.patterns and not verify(parse(each.ir)) for each in others)
    assert len({each.ir for each in others}) > 15
    assert {each.conversion.rollback for each in others} == {True, False}
