import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from conformance.storage import files
from conformance.triage import known
from conformance.triage.known.entries import load_file
from harness_kit import CAPTURING, NOISE, cli, faulty, function, make_case, saved, session

LAWS = ["-k", "verify.isolation or verify.dominance", "--examples", 4]
CAPTURE = "verify.isolation/accepted-capture"
ENTRY = known.Entry(
    name="isolation",
    reason="It has no such check",
    law="verify.isolation",
    symptom="accepted-capture",
    also=("verify.isolation/accepted-sibling-capture",),
    when=("fault:isolation", "ir:capture|ir:cast"),
    unless=("ir:graph-region",),
    case=CAPTURING,
)


@pytest.mark.parametrize(
    ("breach", "facts", "excused"),
    [
        ("verify.isolation/accepted-sibling-capture", {"fault:isolation", "ir:cast"}, True),
        (CAPTURE, {"fault:isolation"}, False),
        (
            CAPTURE,
            {"fault:isolation", "ir:cast", "ir:graph-region"},
            False,
        ),
        ("verify.isolation/other", {"fault:isolation", "ir:cast"}, False),
        ("verify.dominance/accepted-capture", {"fault:isolation", "ir:cast"}, False),
    ],
)
def test_a_trigger(breach, facts, excused):
    assert (ENTRY.may_excuse(breach, "", facts) and ENTRY.allows(facts)) == excused


@pytest.mark.parametrize(("version", "fits"), [("2.1.8", True), ("2", True), ("22.1", False)])
def test_a_file_is_for_one_release(version, fits):
    failures = known.KnownFailures(implementation="mlir", version="2", entries=())
    assert failures.is_for(SimpleNamespace(name="mlir", version=version)) == fits


@pytest.mark.parametrize("name", known.shipped_names())
def test_a_shipped_file_loads_and_names_its_entries_apart(name):
    names = [entry.name for entry in known.load(name).entries]
    assert len(set(names)) == len(names)


def test_a_drafted_file_excuses_its_bug_and_no_other():
    options = ["run", "--impl", faulty("no_isolation"), *LAWS]
    _, report = session(*options)
    added = f"Added {len(report['findings'])} known failure"
    assert added in cli("known", "conformance-out").output
    assert "Added 0 known failures" in cli("known", "conformance-out").output

    result, report = session(*options, "--known", "known-failures.json")
    assert result.exit_code == 0, result.output
    assert {law["id"]: law["result"] for law in report["laws"]} == {
        "verify.isolation": "known failures",
        "verify.dominance": "passed",
    }

    options[2] = faulty("no_checks")
    renamed("known-failures.json", "no_checks")
    result, report = session(*options, "--known", "known-failures.json")
    assert result.exit_code == 1
    assert {finding["law"] for finding in report["findings"]} == {"verify.dominance"}


def renamed(path, implementation):
    write_known(implementation, *known.load(path).entries, path=path)


def write_known(implementation, *entries, path="known.json"):
    failures = known.KnownFailures(implementation=implementation, entries=entries)
    Path(path).write_text(files.to_json(failures))
    return path


def test_another_violation_of_the_same_law_still_fails():
    narrow = replace(ENTRY, when=("fault:isolation", "ir:unreachable-block"))
    options = ["--impl", faulty("no_isolation"), "--known", write_known("no_isolation", narrow)]
    result, report = session("run", *options, *LAWS)
    assert result.exit_code == 1
    assert "verify.isolation" in {finding["law"] for finding in report["findings"]}


def test_a_failing_case_that_escapes_the_trigger_is_new():
    """The case fits as it stands, but the failure does not need the fact that the trigger names."""
    in_graph = replace(ENTRY, when=("fault:isolation", "ir:graph-region"), unless=())
    graph = '"hi.graph"() ({\n"lo.op"() : () -> ()\n}) : () -> ()'
    inner = function(f'{graph}\n"lo.op"(%n0) : (i32) -> ()')
    case = saved(make_case("verify", function(f"{NOISE}\n{inner}")), "case.json")
    narrow, wide = (
        cli("replay", case, "--known", write_known(name, in_graph), "--impl", faulty(name))
        for name in ("no_isolation_in_graphs", "no_checks")
    )
    assert (narrow.exit_code, wide.exit_code) == (0, 1)
    assert f"EXCUSED {CAPTURE}: isolation" in narrow.output


def test_each_violation_that_fits_a_trigger_is_settled(monkeypatch):
    monkeypatch.setattr("conformance.triage.budget.Budget.allows", lambda *_: False)
    path = write_known("no_isolation", replace(ENTRY, when=("fault:isolation",), unless=()))
    result, report = session("run", "--impl", faulty("no_isolation"), "--known", path, *LAWS)
    [law] = (law for law in report["laws"] if law["id"] == "verify.isolation")
    assert (result.exit_code, law["unsettled"], law["excused"]) == (0, 0, law["exercised"])


def test_all_that_was_just_recorded_is_excused_though_little_of_it_was_reduced(monkeypatch):
    monkeypatch.setattr("conformance.triage.budget.Budget.allows", lambda *_: False)
    options = ["run", "--impl", faulty("no_checks"), "-k", "verify", "--examples", 30]
    broken = sum(law["violations"] for law in session(*options)[1]["laws"])
    cli("known", "conformance-out")
    result, report = session(*options, "--known", "known-failures.json")
    assert result.exit_code == 0, result.output
    assert sum(law["excused"] for law in report["laws"]) == broken > 60


def test_several_files_add_up():
    options = ["run", "--impl", faulty("no_checks"), *LAWS]
    for name in ("no_isolation", "no_dominance"):
        session("run", "--impl", faulty(name), *LAWS, "--out", "conformance-out")
        cli("known", "conformance-out", "--out", name)
        renamed(name, "no_checks")
    assert session(*options, "--known", "no_isolation")[0].exit_code == 1
    assert session(*options, "--known", "no_isolation", "--known", "no_dominance")[0].exit_code == 0


def test_crashes_are_grouped_by_signature_and_an_entry_excuses_only_its_own():
    options = ["run", "--impl", faulty("two_assertions"), *LAWS[:-1], 2]
    result, report = session(*options)
    signatures = sorted(finding["signature"] for finding in report["findings"])
    assert [each.split("'")[0] for each in signatures] == [
        "Assertion `dominance",
        "Assertion `isolation",
    ]
    assert f"Signature: {signatures[0]}" in result.output
    crash = replace(
        ENTRY, law="verify.no-crash", symptom="crash", when=("status:crash",), unless=()
    )
    path = write_known("two_assertions", replace(crash, signature=signatures[1]))
    _, report = session(*options, "--known", path)
    assert [finding["signature"] for finding in report["findings"]] == signatures[:1]


def test_an_entry_whose_case_passes_fails_the_run():
    result, report = session("run", "--known", write_known("refmodel", ENTRY), *LAWS)
    assert result.exit_code == 1
    assert report["findings"] == []
    assert "The known failure isolation no longer fails" in result.output
    cli("report", "conformance-out")
    assert "no longer fails" in Path("conformance-report/junit.xml").read_text()


def test_diff_explains_by_the_shipped_files(monkeypatch):
    path = write_known("no_checks", replace(ENTRY, when=("fault:isolation",), unless=()))
    monkeypatch.setattr(known.shipped, "_shipped", {"ours": load_file(Path(path))}.copy)
    options = ["--driver", "verify", "--cases", 16]
    result, report = session("diff", "refmodel", faulty("no_checks"), *options)
    assert report["explained"] == report["known"][0]["matched"] > 0
    assert report["unexplained"] > 0
    assert all("fault:dominance" in finding["facts"] for finding in report["findings"])
    assert result.exit_code == 1
    assert "come from `run` or `fuzz`" in cli("known", "conformance-out").output


def test_drafting_keeps_the_entries_that_a_file_has():
    session("run", "--impl", faulty("no_checks"), *LAWS)
    cli("known", "conformance-out", "--out", write_known("no_checks", ENTRY))
    entries = json.loads(Path("known.json").read_text())["entries"]
    assert entries[0]["reason"] == ENTRY.reason
    assert "verify.dominance" in {entry["law"] for entry in entries}
