"""`run`, `fuzz` and `diff`, in this process."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from conformance.implementations import start
from conformance.laws import LAWS, Violation
from harness_kit import (
    CAPTURING,
    VALID,
    cli,
    faulty,
    processed,
    read_report,
    replay_command,
    session,
)


def results(report):
    return {law["id"]: law["result"] for law in report["laws"]}


def test_the_model_passes_and_every_law_is_listed():
    result, report = session("run", "--examples", 3, "--exact")
    assert result.exit_code == 0, result.output
    assert results(report).keys() == LAWS.keys()
    assert all(law["checked"] <= 3 for law in report["laws"])
    assert report["cases"] == sum(law["checked"] for law in report["laws"]) > len(LAWS)
    assert re.search(r"verify\.no-crash +3 +3 +0 +passed", result.output)


def test_a_broken_driver_gets_a_small_case_a_diff_and_a_command_that_replays_it():
    options = ["--impl", faulty("leaky_rollback"), "-k", "rollback-restores", "--examples", 12]
    result, report = session("run", *options)
    assert result.exit_code == 1
    assert {finding["law"] for finding in report["findings"]} == {"conversion.rollback-restores-ir"}
    assert all(finding["ops"] <= 4 for finding in report["findings"])
    assert re.search(r"^ +\+ .*left", result.output, re.MULTILINE)
    replayed = cli(*replay_command(result.output))
    assert replayed.exit_code == 1
    assert "BROKEN conversion.rollback-restores-ir" in replayed.output
    stored = {f"findings/{path.name}" for path in Path("conformance-out/findings").iterdir()}
    assert stored == {finding["case"] for finding in report["findings"]}


@pytest.mark.parametrize(("driver", "fails_smoke"), [("no_isolation", True), ("remembers", False)])
@pytest.mark.usefixtures("few_fresh_processes")
def test_a_finding_says_whether_the_adapter_fails_smoke(driver, fails_smoke):
    with start(faulty(driver)) as implementation:
        report = processed(implementation, VALID, CAPTURING, keyword="verify.isolation")
    assert report.findings
    assert any("fails `smoke` on" in note for note in report.notes) == fails_smoke


def test_what_an_implementation_lacks_is_unsupported_and_not_passed():
    options = ["--impl", faulty("verifier_only"), "-k", "no-crash or locates", "--examples", 3]
    result, report = session("run", *options)
    assert result.exit_code == 0
    assert results(report) == {
        "verify.no-crash": "passed",
        "verify.locates-error": "unsupported",
        "conversion.no-crash": "unsupported",
        "greedy.no-crash": "unsupported",
        "walk.no-crash": "unsupported",
    }
    assert "unsupported: needs verify:locations" in result.output


def test_a_seed_picks_the_cases_even_in_ci(monkeypatch):
    monkeypatch.setenv("CI", "1")
    options = ["run", "-k", "verify.no-crash", "--examples", 100, "--seed"]
    first, again, other = (session(*options, seed)[1]["coverage"] for seed in (1, 1, 2))
    assert first == again != other


def test_fuzz_on_the_model_is_green():
    result, report = session("fuzz", "--seconds", 1.5, "--seed", 1)
    assert result.exit_code == 0, result.output
    assert report["cases"] > 0
    assert report["coverage"]["status:success"] <= report["sampled"]


def test_fuzz_goes_on_after_a_finding_and_replays_it_first_the_next_time():
    options = ["fuzz", "--impl", faulty("no_isolation"), "-k", "verify.isolation", "--seed", 1]
    result, report = session(*options, "--seconds", 3)
    assert result.exit_code == 1
    [finding, *_] = report["findings"]
    assert report["laws"][0]["violations"] > len(report["findings"])
    assert cli("replay", finding["seed"], "--impl", faulty("no_isolation")).exit_code == 1

    result, report = session(*options, "--seconds", 1e-9)
    assert result.exit_code == 1
    assert report["cases"] == len(list(Path("conformance-out/findings").iterdir()))


def test_diff_of_like_implementations():
    result, report = session("diff", "refmodel", faulty("correct"), "--cases", 12)
    assert result.exit_code == 0, result.output
    assert [report[key] for key in ("cases", "identical", "explained", "unexplained")] == [
        12,
        12,
        0,
        0,
    ]


def test_diff_reduces_each_kind_of_difference():
    options = ["--driver", "verify", "--cases", 30]
    result, report = session("diff", "refmodel", faulty("no_isolation"), *options)
    assert result.exit_code == 1
    assert report["identical"] + report["unexplained"] == 30
    assert report["differences"] == {"verify.agrees/status": report["unexplained"]}
    assert all(finding["ops"] <= 5 for finding in report["findings"])
    assert "== Regressions: " in result.output
    case = Path("conformance-out", report["findings"][0]["case"])
    assert cli("replay", case, "--against", faulty("no_isolation")).exit_code == 1
    assert "Identical" in cli("replay", case, "--against", "refmodel").output


def test_diff_with_nothing_in_common():
    result = cli(
        "diff",
        "refmodel",
        faulty("verifier_only"),
        "--driver",
        "greedy",
        "--accept-loss",
        "*",
        "-n",
        0,
    )
    assert result.exit_code == 3
    assert "a driver in common" in result.output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "-k", "nothing"], "selects no law"),
        (["run", "-k", "matches-model"], "add --exact"),
        (["run", "-k", "a and"], "cannot read -k"),
        (["run", "-n", "many"], "not a valid integer"),
        (["run", "--known", "mlir-2"], "nor one of the shipped names"),
        (["run", "--impl", "gcc", "-n", 0], "unknown implementation"),
        (["run", "--out", "/dev/null/out"], "cannot write"),
        (["fuzz", "--seconds", "nan"], "not a time"),
        (["fuzz", "--seconds", 1, "--shard", "5/4"], "K from 1 to N"),
        (["walk"], "No such command"),
    ],
)
def test_bad_usage(arguments, cause):
    result = cli(*arguments)
    assert result.exit_code == 2
    assert cause in result.output


def test_a_fault_in_a_law_is_a_problem_with_its_case_and_not_a_finding(monkeypatch):
    monkeypatch.setitem(
        LAWS, "verify.no-crash", replace(LAWS["verify.no-crash"], check=lambda trial: 1 / 0)
    )
    result = cli("run", "-k", "verify.no-crash", "--examples", 2, "-n", 0)
    [problem] = read_report()["problems"]
    assert result.exit_code == 3
    assert "the law verify.no-crash raised ZeroDivisionError" in problem["message"]
    assert Path("conformance-out", problem["case"]).exists()


def test_a_law_that_the_model_breaks_too_is_not_blamed_on_the_implementation(monkeypatch):
    def too_strong(trial):
        raise Violation("always", "nothing is good enough")

    monkeypatch.setitem(LAWS, "verify.no-crash", replace(LAWS["verify.no-crash"], check=too_strong))
    options = ["--impl", faulty("correct"), "-k", "verify.no-crash"]
    result, report = session("run", *options, "--examples", 1)
    assert (result.exit_code, report["findings"]) == (3, [])
    case = Path("conformance-out", report["problems"][0]["case"])
    assert "But the model breaks verify.no-crash too" in cli("replay", case, *options).output
    assert session("run", *options[2:], "--examples", 1)[0].exit_code == 1
