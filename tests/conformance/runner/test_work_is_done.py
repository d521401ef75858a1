"""No implementation passes without doing the work, and the run names what it left undone."""

import re
import venv
from dataclasses import replace

import pytest

from conformance.laws import LAWS
from harness_kit import cli, faulty, session

FEW = ("-k", "no-crash")


@pytest.mark.parametrize(
    ("driver", "laws", "status", "cause"),
    [
        ("aborts", "conversion.no-crash", 1, "conversion.no-crash: fatal"),
        ("gives_up", "conversion and succeeds", 1, "succeeds"),
        ("declines_conversions", "no-crash", 3, "`unsupported` to too many"),
        ("declines_invalid_ir", "verify.no-crash", 3, "exercise verify.no-crash"),
    ],
)
def test_shirking_fails(driver, laws, status, cause):
    examples = 100 if laws.startswith("verify") else 4
    options = ["--impl", faulty(driver), "-k", laws, "--examples", examples, "--timeout", 1]
    result, _ = session("run", *options)
    assert result.exit_code == status, result.output
    assert cause in result.output


def test_declining_a_rare_case_is_allowed():
    result, report = session("run", "--impl", faulty("declines_rarely"), "-k", "verify.no-crash")
    assert result.exit_code == 0, result.output
    assert report["unsupported"] == report["laws"][0]["declined"] > 0


@pytest.mark.parametrize(("examples", "status"), [(100, 3), (3, 0)])
def test_a_law_that_is_never_exercised_fails_a_run_of_the_default_size(
    examples, status, monkeypatch
):
    idle = replace(LAWS["verify.terminates"], check=lambda trial: False)
    monkeypatch.setitem(LAWS, idle.id, idle)
    laws = "verify.terminates or verify.no-crash"
    result, _ = session("run", "-k", laws, "--examples", examples)
    assert result.exit_code == status
    assert ("no case exercised verify.terminates" in result.output) == bool(status)


def last_line(result):
    return result.output.splitlines()[-1]


@pytest.mark.parametrize(
    "command",
    [
        lambda old, new: ("run", "--impl", new, "--baseline", old, "--examples", 2, *FEW),
        lambda old, new: ("fuzz", "--impl", new, "--baseline", old, "--seconds", 0.3, *FEW),
        lambda old, new: ("diff", old, new, "--cases", 8),
    ],
    ids=["run", "fuzz", "diff"],
)
def test_a_lost_capability_passes_only_if_it_is_accepted_by_name(command):
    whole, less = faulty("correct"), faulty("without_conversion")
    result, report = session(*command(whole, less))
    assert (result.exit_code, "conversion" in report["lost"]) == (3, True)
    assert "lacks conversion, " in last_line(result)
    assert "--accept-loss" in last_line(result)
    assert session(*command(whole, less), "--accept-loss", "conversion")[0].exit_code == 3
    assert session(*command(whole, less), "--accept-loss", "conversion*")[0].exit_code == 0
    assert session(*command(less, whole))[0].exit_code == 0


def test_diff_does_not_pass_a_build_that_declines_a_driver():
    result, _ = session("diff", "refmodel", faulty("declines_conversions"), "--cases", 12)
    assert result.exit_code == 3
    assert "3 of 3 conversion cases got the answer `unsupported`" in last_line(result)
    assert session("diff", "refmodel", faulty("declines_rarely"), "--cases", 60)[0].exit_code == 0


def test_a_driver_that_crashes_on_both_builds_is_not_passed():
    both = faulty("crashes_on_conversions")
    for command in (
        ("fuzz", "--impl", both, "--baseline", both, "-k", "conversion.no-crash", "--seconds", 99),
        ("diff", both, both, "--driver", "conversion"),
    ):
        result, report = session(*command)
        assert (result.exit_code, report["drivers"]["conversion"]["given_up"]) == (3, True)
        assert "that driver was given up" in last_line(result)


def test_the_unsupported_laws_of_a_driver_share_a_line():
    result, _ = session("run", "--impl", faulty("verifier_only"), "--examples", 1)
    assert len(re.findall(r"(?m)^unsupported: needs \w+ \(\d+ laws\)$", result.output)) == 3
    assert "greedy." not in result.output


def test_a_diff_that_cannot_start_lists_no_changes():
    result = cli("diff", "refmodel", "cmd:./nowhere", "-n", 0)
    assert (result.exit_code, "Regressions" in result.output) == (3, False)


def test_the_suites_own_xdsl_does_not_stand_in_for_that_of_another_python():
    venv.create("bare")
    options = ("--python", "bare/bin/python", "--examples", 1, "-n", 0, *FEW)
    result = cli("run", "--impl", "xdsl", *options)
    assert (result.exit_code, "No module named 'xdsl'" in result.output) == (3, True)
    assert cli("run", "--impl", faulty("correct"), *options).exit_code == 0
