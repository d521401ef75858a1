"""The text form: it loses nothing, reads as people save it, and says where it is wrong."""

import re
import subprocess
from pathlib import Path

import pytest

import refmodel
from conformance.errors import InputError
from conformance.implementations.adapters.mlir.install import package_directory
from conformance.implementations.smoke import probe_cases
from conformance.storage.cases import load_case
from conformance.storage.pretty import case_text
from conformance.storage.text import from_text, to_text
from conformance.triage import known
from harness_kit import ROOT, cli
from refmodel.case import DRIVERS
from strategies import seeded_case

SHIPPED = [entry.case for name in known.shipped_names() for entry in known.load(name).entries]
EXAMPLE = (ROOT / "examples/lowering.mlir").read_text()
IR = '"hi.op"() : () -> ()\n'


def read(text):
    return from_text(text, Path("c.mlir"))


def test_shipped_cases_and_probes_survive():
    for case in [*SHIPPED, *probe_cases().values()]:
        assert read(to_text(case)) == case


@pytest.mark.parametrize("driver", DRIVERS)
def test_generated_cases_survive(driver):
    for seed in range(30):
        case = seeded_case(driver, seed)
        assert read(to_text(case)) == case


def test_the_case_that_a_finding_prints_does_the_same():
    for case in SHIPPED:
        first, second = refmodel.run(case), refmodel.run(read(case_text(case)))
        assert first.status == second.status
        assert str(refmodel.parse(first.ir or "")) == str(refmodel.parse(second.ir or ""))


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.json")), ids=lambda path: path.stem)
def test_each_example_is_the_same_in_both_forms(path):
    assert load_case(path) == load_case(path.with_suffix(".mlir"))


def test_the_manuals_example_and_directives_are_read():
    page = (ROOT / "docs/writing-cases.md").read_text()
    [shown] = re.findall(r"```mlir\n(.*?)```", page, re.DOTALL)
    assert read(shown).patterns == read(EXAMPLE).patterns
    rows = re.findall(r"^\| `(.*?)` \|", page.partition("## Terms")[0], re.MULTILINE)
    assert read("".join(f"//@ {row}\n" for row in rows) + IR).target.unknown


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: "// Größe: é\n\n" + text.replace("\n", "  \n\n"),
        lambda text: text.replace("operands=adaptor,", "operands=adaptor,\n//@"),
    ],
)
def test_a_file_as_people_save_it(saved):
    Path("case.mlir").write_bytes(saved(EXAMPLE).encode())
    assert load_case(Path("case.mlir")) == read(EXAMPLE)


GREEDY = "//@ driver greedy\n"
PATTERN = GREEDY + "//@ pattern p on hi.op:\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("//@ driver gredy\n", "1:12: error: expected verify, greedy, conversion or walk"),
        ("//@ driver greedy (fold=3)\n", "1:25: error: expected true, false"),
        ("//@ driver greedy (folds)\n", "did you mean 'fold'?"),
        ("//@ driver greedy (top_down\n", "1:28: error: expected '(', ')', ','"),
        ("//@ driver greedy (max_rewrites=-1)\n", "1:33: error: expected a number >= 0"),
        ("//@ driver greedy (ops=x)\n", "no op has the id 'x'"),
        ("//@ format 2\n", "upgrade mlir-conformance"),
        ("//@ legal: lo.*\n", "expected the file to name its driver"),
        ("// driver greedy\n", "1:1: error: this comment reads as a directive"),
        (GREEDY * 2, "2:12: error: 'driver' is given twice"),
        (GREEDY + "//@ legal: lo\n", "or a dialect: 'lo.*'"),
        (GREEDY + "//@ target (unknown=(action=legal))\n", "2:5: error: the rule for unknown"),
        (GREEDY + "//@ erase()\n", "expected 'pattern NAME on OP:'"),
        (GREEDY + "//@ materialize sauce\n", "expected source or target"),
        (PATTERN + "//@ erase($0)\n", "3:11: error: no earlier step"),
        (PATTERN + "//@ create()\n", "expected a value for 'name'"),
        (PATTERN + "//@ $x = erase()\n", "defines nothing"),
        (PATTERN + "//@ erase()\n//@ if unused(root.results)\n", "guards come before"),
        (PATTERN + "//@ erase(root, root)\n", "3:17: error: expected op, but found"),
        (PATTERN + "//@ erase(root" + ".parent" * 200 + ")\n", "nested deeper than 100"),
        (PATTERN + "//@ pattern p on any op\n", "two patterns are named p"),
        (GREEDY + '"hi.op"(%0) : (i32) -> ()\n', "2:9: error: use of undeclared"),
        (GREEDY + "//@ type i32 -> fail\n", "2:17: error: 'fail' is no type"),
        (GREEDY + "//@ type i32 -> fail\n", "did you mean 'failure'?"),
        (GREEDY + "//@ type tuple<i1,i1> -> i1\n//@ type tuple<i1, i1> -> i8\n", "given twice"),
        (PATTERN + "//@ create(lo.op, types=I32)\n", "3:25: error: 'I32' is no type"),
        (PATTERN + '//@ create(lo.op, attributes={s = "x"})\n', "A string is written"),
        (GREEDY + '"hi.op"() : () -> I32\n', "2:19: error: 'I32' is no type"),
        (GREEDY + '"hi.op"() {k = 256 : i8} : () -> ()\n', "2:16: error: '256 : i8' is no"),
        (GREEDY + "// @ legal lo.*\n", "2:1: error: this comment reads as a directive"),
        (GREEDY + "//@ pattern p on hi.opp:\n", "2:18: error: no op 'hi.opp' exists"),
        (GREEDY + IR + "// -----\n", "3:1: error: a file holds one case"),
        (GREEDY + '"hi.yield"() : () -> ()\n', "needs valid IR"),
    ],
)
def test_an_error_says_where_and_what(text, message):
    with pytest.raises(InputError, match=r"^c\.mlir:\d+:\d+: error: ") as raised:
        read(text + IR)
    assert message in str(raised.value)


def test_a_line_of_dashes_above_the_ir_is_a_decoration():
    assert read(f"{GREEDY}// ---------\n{IR}// -----\n") == read(GREEDY + IR)


def test_a_pattern_has_the_spelling_of_the_ir():
    step = (
        '//@ create(lo.op, types="tuple<i1,i1>", attributes={k = 5, f = 1.0e+00 : f32, c = @f})\n'
    )
    [create] = read(PATTERN + step + IR).patterns[0].steps
    assert create.types == ("tuple<i1, i1>",)
    assert create.attributes == {"k": "5 : i64", "f": "1.000000e+00 : f32", "c": "@f"}


def test_the_command_converts_both_ways():
    assert (
        cli("export", "--json", ROOT / "examples/lowering.mlir", "--out", "c.json").exit_code == 0
    )
    assert cli("export", "--text", "c.json").output == EXAMPLE
    assert cli("export", "--text", "c.json", "--json", "c.json").exit_code == 2


@pytest.mark.mlir
def test_mlir_opt_reads_the_texts():
    texts = [to_text(seeded_case(driver, n)) for driver in DRIVERS[1:] for n in range(10)]
    tool = package_directory(None).parents[2] / "bin/mlir-opt"
    command = [tool, "--allow-unregistered-dialect", "--split-input-file"]
    done = subprocess.run(command, input="// -----\n".join(texts), text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
