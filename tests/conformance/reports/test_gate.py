"""One function gives a report its exit status, however the report came about."""

import shutil
from copy import deepcopy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conformance.errors import InputError
from conformance.reports.gate import conclusion
from conformance.reports.results import Results
from conformance.reports.schema import DriverCounts, KnownCounts, LawCounts, Problem, Report, Run
from harness_kit import cli, faulty, session


def rarely(usual, other):
    return st.integers(0, 11).flatmap(lambda roll: st.just(usual) if roll else other)


MANY = st.integers(1, 5000)
SOME = rarely(0, st.integers(1, 200))
LAW = st.builds(
    LawCounts,
    id=st.sampled_from(["verify.isolation", "greedy.scope"]),
    checked=MANY,
    exercised=st.integers(0, 5000),
    violations=SOME,
    excused=SOME,
    unsettled=SOME,
    declined=SOME,
)
DRIVER = st.builds(DriverCounts, MANY, SOME, SOME, rarely(False, st.just(True)))
RUN = st.builds(Run, id=st.uuids().map(str), examples=st.sampled_from([0, 100]))
PROBLEM = st.builds(Problem, st.text(max_size=3), status=st.sampled_from([2, 3]))
REPORTS = st.builds(
    Report,
    cases=MANY,
    seconds=st.just(1),
    runs=st.lists(RUN, min_size=1, max_size=1),
    interrupted=rarely(False, st.just(True)),
    lost=rarely([], st.just(["walk"])),
    drivers=st.dictionaries(st.sampled_from(["verify", "greedy"]), DRIVER),
    laws=st.lists(LAW, max_size=2, unique_by=lambda law: law.id),
    known=rarely([], st.just([KnownCounts(name="old", stale=True)])),
    problems=rarely([], st.lists(PROBLEM, max_size=7)),
)


def merged(*reports):
    return Results.of_runs(Results(deepcopy(report)) for report in reports).report


def badness(report):
    from_best_to_worst = 0, 130, 1, 2, 3
    return from_best_to_worst.index(conclusion(report).status)


@given(st.lists(REPORTS, min_size=1, max_size=4))
def test_merging_never_makes_the_status_better(reports):
    assert badness(merged(*reports)) >= max(map(badness, reports))


@given(REPORTS, REPORTS, REPORTS)
def test_the_order_of_merging_does_not_matter(a, b, c):
    assert badness(merged(a, b, c)) == badness(merged(c, a, b))
    assert badness(merged(merged(a, b), c)) >= max(badness(merged(a, b)), badness(c))


@given(REPORTS)
def test_a_run_merged_alone_keeps_its_status_and_twice_never_passes(report):
    assert badness(merged(report)) == badness(report)
    assert conclusion(merged(report, report)).status != 0


@given(REPORTS)
def test_only_a_run_with_nothing_new_or_left_over_passes(report):
    status, why = conclusion(report)
    assert "\n" not in why
    if status == 0:
        assert not (report.problems or report.interrupted or report.lost or report.known)
        assert not any(law.violations or law.unsettled for law in report.laws)
        assert not any(each.given_up for each in report.drivers.values())


@pytest.mark.parametrize(
    ("cases", "not_judged", "status"), [(1, 1, 3), (10, 5, 0), (1055, 55, 0), (1056, 56, 3)]
)
def test_the_cases_that_are_not_judged_are_capped(cases, not_judged, status):
    report = Report(cases=cases, seconds=1, drivers={"greedy": DriverCounts(cases, not_judged)})
    assert conclusion(report).status == status


def fuzzed(folder, shard, *options):
    fuzz = ("fuzz", "-k", "verify.no-crash", "--seconds", 0.1, "-n", 0, "--out", folder)
    assert cli(*fuzz, "--shard", shard, *options).exit_code == 0
    return folder


@pytest.mark.parametrize("seed", [(), ("--seed", 7)])
def test_a_report_needs_each_shard_once(seed):
    a, b, c = (fuzzed(f"s{k}", f"{k}/3", *seed) for k in (1, 2, 3))
    assert cli("report", a, b, c).exit_code == 0
    missing = cli("report", a, c, "--out", "two")
    assert (missing.exit_code, "shard 2/3 on refmodel" in missing.output) == (3, True)
    assert cli("report", "two", b).exit_code == 0
    twice = cli("report", a, b, c, shutil.copytree(b, "copy"))
    assert (twice.exit_code, "is there twice" in twice.output) == (3, True)


@pytest.mark.parametrize("fault", [("--impl", "cmd:./nowhere"), ("--known", "missing.json")])
def test_the_report_that_a_failed_run_found_in_its_folder_does_not_pass(fault):
    small = ("run", "-k", "verify.no-crash", "--examples", 2)
    session(*small)
    assert cli(*small, *fault, "-n", 0).exit_code in (2, 3)
    result = cli("report", "conformance-out")
    assert (result.exit_code, "left from an earlier run" in result.output) == (3, True)
    session(*small)
    assert cli("report", "conformance-out").exit_code == 0


BROKEN = ("--impl", faulty("no_checks"), "-k", "verify")


@pytest.mark.parametrize("workers", [0, 2])
def test_x_ends_the_run_at_the_first_reduced_finding(workers):
    result = cli("fuzz", *BROKEN, "--seconds", 600, "-x", "-n", workers)
    report = Results.load(Path("conformance-out")).report
    assert result.exit_code == 1
    # One case may break several laws, and workers go on until the controller has stopped them.
    seeds = {each.seed for each in report.findings if each.reduced and each.ops <= 5}
    assert len(seeds) >= 1 if workers else len(seeds) == 1


@pytest.mark.parametrize(("checked", "declined", "status"), [(20, 1, 0), (20, 6, 3), (0, 1, 3)])
def test_a_short_run_may_decline_a_rare_case_of_a_law_not_yet_exercised(checked, declined, status):
    busy = LawCounts(id="greedy.no-crash", checked=20, exercised=20)
    idle = LawCounts(id="greedy.scope", checked=checked, declined=declined)
    assert conclusion(Report(cases=20, seconds=1, laws=[busy, idle])).status == status


def test_a_folder_that_cannot_take_findings_is_refused_before_the_run():
    Path("conformance-out").mkdir()
    Path("conformance-out/findings").touch()
    result = cli("fuzz", "--seconds", 600)
    assert (result.exit_code, "cannot write" in result.output) == (2, True)


def test_a_finding_that_cannot_be_saved_is_printed(monkeypatch):
    def fills_the_disk(results, folder):
        raise InputError(f"{folder}: error: cannot write: No space left on device")

    monkeypatch.setattr(Results, "save", fills_the_disk)
    result = cli("run", *BROKEN, "--examples", 3, "-n", 0)
    assert result.exit_code == 2
    assert "//@ driver verify" in result.output
    assert "No space left" in result.output.splitlines()[-1]
