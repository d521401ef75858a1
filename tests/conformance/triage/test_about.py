"""What the records tell a maintainer, and the bug report that is filled from them."""

import runpy

import msgspec
import pytest

from conformance.evidence.trial import Trial
from conformance.export.issue import export_issue
from conformance.laws import LAWS
from conformance.triage import known
from conformance.triage.checking import check
from conformance.triage.failure import Failure
from conformance.triage.known.about import About, Rank, about, bullets, rank, root_cause
from harness_kit import ROOT, Emulating

RECENT = {e.name: e for name in ("mlir-22", "mlir-24") for e in known.load(name).entries}


@pytest.mark.parametrize("entry", RECENT.values(), ids=RECENT)
def test_a_recent_bug_has_a_diagnosis_that_agrees_with_its_entry(entry):
    facts = about(entry)
    assert facts.loops_in or entry.symptom != "hang"
    assert not facts.gone_by or facts.last_seen < facts.gone_by
    root = RECENT[root_cause(entry)]
    assert root_cause(root) == root.name


def test_the_release_that_was_not_run_has_the_bugs_of_both_its_neighbours():
    assert {entry.name for entry in known.load("mlir-23").entries} == set(RECENT)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("walk-runs-off-split-block", Rank.SERIOUS),
        ("failed-type-rule-drops-value", Rank.SERIOUS),  # Its law alone would make it minor.
        ("ring-of-casts-hangs", Rank.SERIOUS_IF_EXOTIC),
        ("hoisted-constant-unheard", Rank.MINOR),
        ("abort-reads-erased-op", Rank.MINOR),  # Its law alone would make it serious.
        ("declined-fold-erases-operand", Rank.ARGUABLE),
    ],
)
def test_bugs_are_ranked(name, expected):
    assert rank(RECENT[name]) == expected


def test_a_variant_has_the_root_cause_of_its_bug():
    assert root_cause(RECENT["self-fold-hangs-conversion"]) == "self-folding-cast-erased"


@pytest.mark.parametrize(
    ("dates", "last_line"),
    [
        ({}, "- Suggested fix: Mend it."),
        ({"last_seen": "2026-12-02"}, "- On trunk: Still there on 2026-12-02"),
        ({"gone_by": "2026-07-15"}, "- On trunk: Gone by 2026-07-15"),
        (
            {"last_seen": "2026-07-15", "gone_by": "2026-09-09"},
            "- On trunk: Last seen on 2026-07-15, and gone by 2026-09-09",
        ),
    ],
)
def test_only_the_dates_that_were_measured_are_stated(dates, last_line):
    given = {"title": "A bug", "worst": "A hang", "exotic": "", "function": "f", "fix": "Mend it."}
    assert list(bullets(msgspec.convert(given | dates, About)))[-1] == last_line


@pytest.mark.parametrize(
    ("shows", "last_seen", "gone_by"),
    [
        ({"07": True, "09": True}, "09", ""),
        ({"07": False, "09": False}, "", "07"),
        ({"07": True, "08": False, "09": True, "10": False, "11": False}, "09", "10"),
    ],
)
def test_a_fix_is_dated_after_the_last_day_that_shows_the_bug(shows, last_seen, gone_by):
    dates = runpy.run_path(ROOT / "benchmarks/trunk_dates.py")["dates"]
    assert dates(shows) == {"last_seen": last_seen, "gone_by": gone_by}


def issue(case, bug, attributed=True):
    mlir = Emulating(bug)
    trial = Trial(case, mlir)
    contracts = [law for law in LAWS.values() if law.kind == "contract"]
    (law, violation), *_ = check(trial, contracts).violations
    failure = Failure(law.id, violation, trial, bug=bug if attributed else None)
    return export_issue([failure], mlir, "mlir 22.1.8", None)


@pytest.mark.parametrize("name", ["self-folding-cast-hangs", "legalize-forgets-new-ops"])
def test_an_issue_has_the_diagnosis_of_the_entry_that_is_most_like_its_case(name):
    entry, facts = RECENT[name], about(RECENT[name])
    text = issue(msgspec.structs.replace(entry.case, listener=True), entry.cause)
    assert text.startswith(f"# {facts.title}\n")
    for part in facts.worst, facts.exotic, facts.function, facts.fix, facts.last_seen:
        assert part in text


def test_an_issue_of_an_unknown_cause_has_no_diagnosis():
    entry = RECENT["legalize-forgets-new-ops"]
    case = msgspec.structs.replace(entry.case, listener=True)
    text = issue(case, entry.cause, attributed=False)
    assert text.startswith("# Conversion: The conversion reports success")
    assert "Likely cause" not in text
