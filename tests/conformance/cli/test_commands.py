"""The commands that start no session."""

import json
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

import refmodel
from conformance.cli import main
from conformance.laws import LAWS
from conformance.storage.cases import count_ops, load_case
from harness_kit import (
    CAPTURING,
    LOWERED,
    ROLLED_BACK,
    ROOT,
    VALID,
    cli,
    faulty,
    misbehaving,
    saved,
)


def test_help_lists_every_command():
    listed = cli("--help").output.partition("Commands:")[2].split()
    names = "run fuzz diff replay reduce explain export report known laws smoke serve verify"
    assert set(names.split()) <= set(listed)


def test_replay_names_the_laws_that_held():
    result = cli("replay", saved(ROLLED_BACK, "case.json"))
    assert result.exit_code == 0
    assert "failure (illegal-op)" in result.output
    assert "conversion.rollback-restores-ir" in result.output.partition("Held: ")[2]


@pytest.mark.parametrize(
    ("case", "options", "status", "cause"),
    [
        (LOWERED, ["-k", "greedy"], 2, "none of the selected laws is for a conversion case"),
        (LOWERED, ["--impl", faulty("verifier_only")], 3, "lacks conversion"),
        (VALID, ["--impl", faulty("verifier_only"), "-k", "locates"], 3, "supports none"),
        (VALID, ["--impl", misbehaving("unsupported")], 3, "not today"),
    ],
)
def test_a_replay_that_checks_nothing_does_not_pass(case, options, status, cause):
    result = cli("replay", saved(case, "case.json"), *options)
    assert result.exit_code == status
    assert cause in result.output


@pytest.mark.parametrize(
    ("case", "options", "ops"),
    [
        (ROLLED_BACK, ["--impl", faulty("leaky_rollback")], 1),
        (CAPTURING, ["--against", faulty("no_isolation")], 4),
        (CAPTURING, ["--impl", faulty("crashes")], 4),
    ],
)
def test_reduce_writes_a_smaller_case_that_fails_alike(case, options, ops):
    before = cli("replay", saved(case, "case.json"), *options)
    assert cli("reduce", "case.json", *options).exit_code == 0
    assert count_ops(refmodel.parse(load_case(Path("case.reduced.json")).ir)) <= ops
    after = cli("replay", "case.reduced.json", *options)
    breaches = [each.output.partition("BROKEN ")[2].partition(":")[0] for each in (before, after)]
    assert breaches[0] == breaches[1] != ""


def test_reduce_refuses_a_case_that_passes():
    result = cli("reduce", saved(VALID, "case.json"))
    assert result.exit_code == 2
    assert "does not fail" in result.output


def test_explain():
    assert "mark" in cli("explain", saved(ROLLED_BACK, "case.json")).output


def test_export_as_cpp():
    printed = cli("export", "--cpp", saved(LOWERED, "case.json")).output
    cli("export", "--cpp", "case.json", "--out", "case.cpp")
    assert "applyPartialConversion" in printed
    assert Path("case.cpp").read_text() == printed


def test_laws_lists_each_law():
    assert [line.split()[0] for line in cli("laws").output.splitlines()[1:]] == list(LAWS)


def test_the_law_reference_is_up_to_date():
    """Write it with `mlir-conformance laws --markdown > docs/laws.md`."""
    assert cli("laws", "--markdown").output == (ROOT / "docs/laws.md").read_text()


@pytest.mark.parametrize(
    ("impl", "status", "said"),
    [
        (faulty("verifier_only"), 0, " 0 failed"),
        (misbehaving("accepts-all"), 1, "failed  "),
        (misbehaving("incapable"), 3, "supports nothing"),
    ],
)
def test_smoke(impl, status, said):
    result = cli("smoke", "--impl", impl)
    assert result.exit_code == status
    assert said in result.output


def test_verify_gives_a_line_for_each_file():
    Path("good.mlir").write_text(VALID.ir)
    Path("bad.mlir").write_text(CAPTURING.ir)
    Path("custom.mlir").write_text("\n  func.func @f() {}")
    assert cli("verify", "good.mlir").exit_code == 0
    result = cli("verify", "good.mlir", "bad.mlir", "custom.mlir")
    assert result.exit_code == 1
    good, error, note, custom = result.output.splitlines()
    assert good == "good.mlir: ok"
    assert error.startswith("bad.mlir:10:7: error: ")
    assert note.startswith("bad.mlir:9:5: note: ")
    assert custom.startswith("custom.mlir:2:3: error: ")
    assert cli("verify", "gone.mlir", "bad.mlir").exit_code == 2


def serve(*requests):
    lines = b"\n\n".join(map(msgspec.json.encode, requests))
    return CliRunner().invoke(main, ["serve"], input=lines, catch_exceptions=False)


def test_serve_speaks_the_protocol():
    cases = [CAPTURING, {"driver": "verify", "ir": "?"}, msgspec.structs.replace(VALID, format=2)]
    result = serve({"type": "hello", "protocol": 1}, *({"type": "run", "case": c} for c in cases))
    hello, *replies = map(json.loads, result.output.splitlines())
    assert (hello["name"], hello["protocol"]) == ("refmodel", 1)
    assert [reply["status"] for reply in replies] == ["failure", "unsupported", "unsupported"]


def test_serve_refuses_what_is_no_request():
    result = serve({"type": "dance"})
    assert result.exit_code == 2
    assert "request 1: " in result.output
