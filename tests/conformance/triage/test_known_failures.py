import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from conformance.storage import files
from conformance.triage import known
from conformance.triage.known.entries import load_file
from harness_kit import CAPTURING, cli, faulty, session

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
    assert ENTRY.excuses(breach, frozenset(facts)) == excused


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
    result, report = session(*options, "--known", "known-failures.json")
    assert result.exit_code == 1
    assert {finding["law"] for finding in report["findings"]} == {"verify.dominance"}
    assert "made for no_isolation" in result.output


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
