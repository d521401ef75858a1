"""A fault that its own case does not bring back is never dropped, and slowness is no fault."""

import shlex
from pathlib import Path

import pytest

from harness_kit import cli, faulty, replay_command, session

VERIFIER = ("-k", "verify.isolation or verify.no-crash", "--examples", 12)

pytestmark = pytest.mark.usefixtures("few_fresh_processes")


@pytest.mark.parametrize("baseline", [(), ("--baseline", "refmodel")])
def test_state_that_leaks_between_cases_is_a_finding(baseline):
    result, report = session("run", "--impl", faulty("accepts_when_warm"), *VERIFIER, *baseline)
    assert result.exit_code == 1
    assert {(len(each["after"]), each["ops"] <= 5) for each in report["findings"]} == {(1, True)}
    assert "State leaks from one case to the next" in result.output
    replay = replay_command(result.output)
    assert cli(*replay).exit_code == 1
    assert cli(*replay[:2], *replay[4:], "-k", "verify.isolation").exit_code == 0


def test_a_hang_that_only_a_used_process_has_is_not_taken_for_a_slow_reply():
    options = ("--impl", faulty("hangs_when_warm"), "--timeout", 0.5, "-x")
    result, report = session("run", *options, *VERIFIER)
    assert result.exit_code == 1
    assert [(each["symptom"], len(each["after"])) for each in report["findings"]] == [("hang", 1)]


def test_a_leak_that_the_baseline_has_too_is_excused():
    both = faulty("accepts_when_warm")
    options = ("--impl", both, "--baseline", both, "-k", "verify.isolation", "--examples", 4)
    result, report = session("run", *options)
    assert (result.exit_code, report["laws"][0]["result"]) == (0, "known failures")


def test_diff_takes_a_leak_for_a_regression():
    options = ("--driver", "verify", "--cases", 8, "-x")
    result, report = session("diff", "refmodel", faulty("accepts_when_warm"), *options)
    assert result.exit_code == 1
    assert {(f["change"], len(f["after"])) for f in report["findings"]} == {("regression", 1)}


@pytest.mark.parametrize(
    "command",
    [
        ("run", "--impl", faulty("crashes_once"), *VERIFIER),
        ("run", "--impl", faulty("crashes_once"), "--baseline", "refmodel", *VERIFIER),
        ("diff", "refmodel", faulty("crashes_once"), "--driver", "verify", "--cases", 12),
    ],
)
def test_a_crash_that_never_recurs_is_saved_with_the_cases_before_it(command):
    result, report = session(*command)
    [sighting] = report["unsettled"]
    assert (result.exit_code, len(sighting["after"])) == (3, 9)
    assert "1 violation could not be shown again" in result.output.splitlines()[-1]
    Path("has-crashed").unlink()
    [line] = (line for line in result.output.splitlines() if line.startswith("Unsettled: "))
    replayed = cli(*shlex.split(line.rpartition(": ")[2])[1:])
    assert "BROKEN verify.no-crash/crash" in replayed.output
    assert cli("report", "conformance-out").exit_code == 3


def test_a_slow_machine_is_green():
    slow = faulty("stalls")
    result, report = session("run", "--impl", slow, "--baseline", "refmodel", *VERIFIER)
    assert (result.exit_code, report["cases"]) == (0, 24), result.output
