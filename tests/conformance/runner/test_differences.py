"""`diff`: each difference is a regression, a fix or another change, with its cause."""

import re
from pathlib import Path

import pytest

from conformance.implementations.model import Model
from conformance.reports.results import Results
from conformance.runner.diff import Diff
from conformance.runner.single import named_case
from conformance.runner.tally import Tally
from conformance.triage.emulation import FORMER
from harness_kit import Emulating, EndsWith, cli, faulty, session
from refmodel.outcome import Outcome
from reproducers import release_of

pytestmark = pytest.mark.usefixtures("few_fresh_processes")

CASES = sorted(Path(__file__).with_name("differences").glob("*/*.json"))


def compared(old, new, case):
    results = Results()
    tally = Tally(results.merge)
    Diff((old, new), tally).compare(named_case(str(case)), seed="")
    tally.flush()
    return results.report


def release(version, *bugs):
    implementation = Emulating(*bugs)
    implementation.version = version
    return implementation


def test_a_bug_that_one_side_has_is_a_regression_one_way_and_a_fix_the_other():
    bug = "cast-overwrites-replacement"
    old, new, case = release("21.1.8"), release("22.1.8", bug), "examples/cast-cycle.json"
    for pair, kind in (((old, new), "regression"), ((new, old), "fix")):
        report = compared(*pair, Path(__file__).parents[3] / case)
        assert [(each.change, each.bug) for each in report.changes] == [(kind, bug)]
        assert (report.explained, report.findings) == (1, [])


def test_a_bug_that_both_sides_have_explains_nothing():
    bug = "moved-op-counts-as-new"
    report = compared(release("21.1.8"), release("22.1.8", bug), f"mlir-22:{bug}")
    assert [(each.change, each.bug) for each in report.findings] == [("regression", None)]
    assert (report.unexplained, report.known) == (1, [])


SINCE_22 = sorted(Path(__file__).with_name("since_22").glob("*.mlir"))


@pytest.mark.parametrize("path", SINCE_22, ids=lambda path: path.stem)
def test_what_mlir_22_changed_is_named_but_only_beside_an_older_release(path):
    shared = "hoisted-constant-unheard", "hoisted-constant-is-no-change"
    new = release("22.1.8", *shared)
    report = compared(release("21.1.8", *shared, *FORMER), new, path)
    [change] = report.changes
    assert (change.bug, change.change == "regression") == (path.stem, False)
    assert report.findings == []
    assert compared(release("22.1.8"), release("22.1.8", *FORMER), path).unexplained == 1


@pytest.mark.mlir
@pytest.mark.parametrize("path", SINCE_22, ids=lambda path: path.stem)
def test_only_a_release_before_22_does_what_was_changed(path, mlir):
    named = [each.name for each in compared(mlir, Model(), path).known]
    assert not {*named} & {*FORMER} if release_of(mlir) >= 22 else named


def test_a_bug_that_both_sides_show_is_neither_regression_nor_fix_where_one_hides_it():
    def loses_the_location(outcome):
        hoisted = r'(\(\{\n.*value = 2 .*)loc\("2"\)(?=\n.*loc\("1"\))'
        outcome.ir = outcome.ir and re.sub(hoisted, r"\1loc(unknown)", outcome.ir)

    bugs = "hoisted-constant-unheard", "hoisted-constant-is-no-change"
    [path] = (each for each in SINCE_22 if "location" in each.stem)
    pair = Emulating(*bugs, tamper=loses_the_location), Emulating(*bugs)
    for old, new in (pair, pair[::-1]):
        assert [each.change for each in compared(old, new, path).findings] == ["other"]


def test_a_difference_says_what_each_side_did_and_aligns_the_traces():
    case = Path("case.mlir")
    case.write_text(
        "//@ driver greedy (listener)\n//@ pattern lower on hi.op:\n"
        "//@   $0 = create(lo.op, types=i32)\n//@   replace($0.results)\n"
        '%x = "hi.op"() : () -> i32\n'
    )
    output = cli("replay", case, "--against", faulty("never_says_replaced")).output
    assert "calls pattern lower (line 2) on hi.op (line 5), which applies" in output
    assert "\n  -reports hi.op (line 5) as replaced\n   reports hi.op (line 5) as erased" in output
    assert re.search(r"events: .* reports hi.op \(line 5\) as replaced, but .* as erased", output)


def test_regressions_and_fixes_are_listed_apart():
    options = ["--driver", "verify", "--cases", 40]
    result, report = session("diff", faulty("no_dominance"), faulty("no_isolation"), *options)
    laws = {
        (f["change"], also.partition("/")[0])
        for f in report["findings"] + report["changes"]
        for also in f["also"]
    }
    assert laws == {("regression", "verify.isolation"), ("fix", "verify.dominance")}
    assert re.search(r"Regressions.*isolation.*Fixes.*dominance.*Other.*none", result.output, re.S)


def test_a_pure_fix_passes_and_its_reverse_does_not():
    broken, options = faulty("no_dominance"), ("--driver", "verify", "--cases", 30)
    result, report = session("diff", broken, "refmodel", *options)
    assert (result.exit_code, {each["change"] for each in report["changes"]}) == (0, {"fix"})
    assert session("diff", "refmodel", broken, *options)[0].exit_code == 1


def test_a_bug_that_a_later_build_no_longer_shows_is_a_named_fix():
    bug = "moved-op-counts-as-new"
    report = compared(release("24.0.0git", bug), release("24.0.0git"), f"mlir:{bug}")
    assert [(each.change, each.bug) for each in report.changes] == [("fix", bug)]


def test_a_fix_is_named_even_if_no_drawn_case_shows_it():
    bug, results = "unreachable-cycle-is-rewritten", Results()
    tally = Tally(results.merge)
    Diff((release("24.0.0git", bug), release("24.0.0git")), tally).compare_fixed_bugs(["greedy"])
    tally.flush()
    assert [(each.change, each.bug) for each in results.report.changes] == [("fix", bug)]


@pytest.mark.parametrize(
    ("driver", "symptom"), [("never_says_replaced", "events"), ("always_says_changed", "flags")]
)
def test_events_and_flags_are_compared(driver, symptom):
    result, report = session("diff", "refmodel", faulty(driver), "--driver", "greedy", "-x")
    assert (result.exit_code, [each["symptom"] for each in report["findings"]]) == (1, [symptom])


def test_diff_takes_a_time_in_place_of_a_number_of_cases():
    result, report = session("diff", "refmodel", "refmodel", "--seconds", 0.5)
    assert (result.exit_code, report["identical"]) == (0, report["cases"])


@pytest.mark.mlir
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_the_difference_is_explained(path, mlir):
    report = compared(Model(), mlir, path)
    assert report.explained == 1
    assert [each.name for each in report.known] == [path.parent.name]


@pytest.mark.mlir
@pytest.mark.parametrize(
    "path", [p for p in CASES if "null-operand" in p.stem], ids=lambda p: p.stem
)
def test_a_null_operand_is_named_before_a_pattern_trips_on_it(path):
    output = cli("replay", path, "--impl", "mlir").output
    assert re.findall(r"BROKEN (\S+):", output) == ["greedy.no-crash/fatal"]
    assert "an op with a null operand" in output


@pytest.mark.parametrize(
    ("end", "symptom"),
    [
        (lambda case: Outcome("success", ir=case.ir, verifies=True), "status"),
        (lambda case: Outcome("crash", signature="Assertion `new' failed in f"), "crash"),
    ],
)
def test_a_crash_that_has_become_another_fault_is_no_fix(end, symptom):
    bug = "legalize-frees-outer-casts"
    report = compared(Emulating(bug), EndsWith(bug, end), f"mlir:{bug}")
    assert [(each.change, each.symptom) for each in report.findings] == [("regression", symptom)]
    assert report.changes == []
