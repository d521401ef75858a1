"""No command destroys an input, or the results of another run."""

import shutil
from pathlib import Path

import pytest

from conformance.storage.folders import claiming
from harness_kit import CAPTURING, ROOT, cli, faulty, misbehaving, saved, session

SMALL = ("-k", "verify.no-crash", "--examples", 2)


def contents(folder="conformance-out"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        ("run", "--impl", "mlri"),
        ("run", "--baseline", "cmd:no-such-program"),
        ("fuzz", "--seconds", 1, "--impl", "py:no_such_module:X"),
        ("diff", "refmodel", "mlri"),
    ],
)
def test_a_command_that_cannot_start_keeps_what_the_folder_has(command):
    assert cli(*command, "-n", 0).exit_code in (2, 3)
    assert not Path("conformance-out").exists()
    session("run", *SMALL)
    before = contents()
    assert cli(*command, "-n", 0).exit_code in (2, 3)
    assert contents().items() > before.items()


@pytest.mark.parametrize("form", ["--text", "--json", "--cpp", "--gtest", "--issue"])
def test_export_keeps_its_input(form):
    shutil.copy(ROOT / "examples/lowering.mlir", "case.mlir")
    Path("link.mlir").symlink_to("case.mlir")
    result = cli("export", form, "case.mlir", "--out", "link.mlir")
    assert (result.exit_code, "is an input too" in result.output) == (2, True)
    assert Path("case.mlir").read_text() == (ROOT / "examples/lowering.mlir").read_text()


def test_reduce_keeps_its_input():
    path = saved(CAPTURING, "case.json")
    assert cli("reduce", path, "--impl", faulty("no_isolation"), "--out", path).exit_code == 2


def test_report_keeps_its_inputs():
    for folder in "ab":
        cli("run", *SMALL, "-n", 0, "--out", folder)
    before = Path("a/report.json").read_bytes()
    assert cli("report", "a", "b", "--out", "a").exit_code == 2
    assert cli("report", "a", "--out", "a").exit_code == 0
    assert Path("a/report.json").read_bytes() == before
    assert Path("a/report.html").exists()


def test_two_runs_cannot_share_a_folder():
    with claiming(Path("conformance-out")):
        result = cli("run", *SMALL, "-n", 0)
    assert (result.exit_code, "another run is writing here" in result.output) == (2, True)


def test_an_adapter_that_eats_memory_is_stopped_at_the_limit():
    options = ("--impl", misbehaving("eats-memory"), "--memory-limit", 60)
    result = cli("replay", saved(CAPTURING, "case.json"), *options)
    assert result.exit_code == 1
    assert (
        "verify.terminates/out-of-memory: the adapter went over the --memory-limit of 60 MiB"
        in result.output
    )
