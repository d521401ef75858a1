"""`--baseline`: only what the change broke is red, and what it fixed is listed."""

import pytest

from conformance import laws
from conformance.implementations.model import Model
from conformance.reports.results import Results
from conformance.runner.pipeline import Pipeline
from conformance.runner.tally import Tally
from harness_kit import CAPTURING, ROOT, cli, faulty, read_report, saved, session
from mutants import MUTANTS, stored
from mutants.mutant import InProcess

LAWS = ["-k", "verify.isolation or verify.dominance", "--examples", 4]


def against(new, old, *options):
    return session("run", "--impl", faulty(new), "--baseline", faulty(old), *(options or LAWS))


def test_what_both_builds_break_is_excused():
    result, report = against("no_isolation", "no_isolation")
    assert result.exit_code == 0, result.output
    assert {law["result"] for law in report["laws"]} == {"known failures", "passed"}
    assert report["changes"] == []


def test_a_regression_is_red_and_a_fix_is_listed():
    result, report = against("no_isolation", "no_dominance")
    assert result.exit_code == 1
    assert {finding["law"] for finding in report["findings"]} == {"verify.isolation"}
    assert {(f["change"], f["law"]) for f in report["changes"]} == {("fix", "verify.dominance")}
    assert all(each["ops"] <= 5 for each in report["findings"] + report["changes"])
    assert "== Fixes" in result.output


def test_a_fix_alone_is_green():
    result, report = against("correct", "no_dominance")
    assert (result.exit_code, bool(report["changes"])) == (0, True)


def test_a_bug_that_shows_only_in_some_runs_is_neither_a_regression_nor_a_fix():
    flaky = "no_isolation_at_times"
    result, report = against(flaky, flaky, "-k", "verify.isolation", "--examples", 6)
    assert (result.exit_code, report["changes"]) == (0, []), result.output


def test_only_what_both_can_run_is_drawn():
    _, report = against("correct", "verifier_only", "-k", "no-crash", "--examples", 2)
    lacks = {law["id"]: law["lacks"] for law in report["laws"]}
    assert lacks["greedy.no-crash"] == "needs greedy of the baseline"
    assert report["cases"] == 2


def test_replay_takes_a_baseline():
    options = ["replay", saved(CAPTURING, "case.json"), "--impl", faulty("no_checks"), "--baseline"]
    assert cli(*options, faulty("no_isolation")).exit_code == 0
    assert cli(*options, "refmodel").exit_code == 1


def test_two_builds_of_one_version_stay_apart():
    specs = [faulty("correct"), "py:faulty_drivers:correct_twin"]
    for folder, spec in zip("ab", specs, strict=True):
        cli("run", "--impl", spec, "-k", "verify.no-crash", "--examples", 2, "-n0", "--out", folder)
    cli("report", "a", "b")
    report = read_report("conformance-report")
    labels = [subject["label"] for subject in report["implementations"]]
    assert [law["implementation"] for law in report["laws"]] == labels
    assert len(set(labels)) == 2


@pytest.mark.mlir
@pytest.mark.parametrize("excuse", [("--baseline", "mlir"), ("--known", "mlir-22")])
def test_replay_names_the_bug_that_excuses_a_case(excuse):
    result = cli("replay", ROOT / "examples/cast-cycle.json", "--impl", "mlir", *excuse)
    assert result.exit_code == 0, result.output
    assert "use-types-kept/lost: cast-overwrites-replacement" in result.output


@pytest.mark.parametrize(("old", "found"), [(Model(), True), (None, False)])
def test_a_case_that_the_builds_answer_differently_gets_every_law(old, found):
    [kill] = [each for each in stored.load() if each.mutant == "move_after_moves_nothing"]
    results, new = Results(), InProcess(MUTANTS[kill.mutant])
    due, other = laws.LAWS["conversion.no-crash"], laws.LAWS[kill.law]
    pipeline = Pipeline(new, [due, other], tally := Tally(results.merge), baseline=old)
    pipeline.process(kill.case, [due])
    tally.flush()
    assert {finding.law for finding in results.report.findings} == ({kill.law} if found else set())
    assert results.report.cases == 1
