"""A violation is a known bug's doing only if the emulation gives the very outcome."""

from msgspec.structs import replace

from conformance.laws import Harm, harm_of
from conformance.runner.single import named_case
from conformance.triage import known
from harness_kit import ROOT, Emulating, processed

BUG = "cast-overwrites-replacement"
CYCLE = named_case(str(ROOT / "examples/cast-cycle.json"))
MLIR_22 = [known.load("mlir-22")]


def test_one_cause_is_one_finding_that_shows_its_worst_symptom():
    hang = named_case(f"mlir-22:{BUG}")
    [finding] = processed(Emulating(BUG, "ring-of-casts-hangs"), hang, CYCLE).findings
    assert finding.bug == BUG
    assert harm_of(finding.law) == Harm.WRONG_CODE
    assert "conversion.terminates/hang" in finding.also


def test_an_emulated_bug_is_excused_without_a_reduction(monkeypatch):
    monkeypatch.delattr("conformance.triage.reducer.reduce")
    report = processed(Emulating(BUG), CYCLE, known=MLIR_22)
    assert report.findings == []
    assert [(each.bug, each.presumed) for each in report.known] == [(BUG, 0)]


def test_a_further_fault_in_the_same_run_is_not_excused():
    def mark(outcome):
        outcome.ir = outcome.ir and outcome.ir.replace("original = ", "marked, original = ")

    report = processed(Emulating(BUG, tamper=mark), CYCLE, known=MLIR_22, keyword="use-types")
    assert [finding.bug for finding in report.findings] == [None]


def test_a_fault_in_a_follow_up_run_is_not_excused():
    def lose_events(outcome):
        outcome.events = [event for event in outcome.events if event.kind != "erased"]

    case, faulty = replace(CYCLE, listener=False), Emulating(BUG, tamper=lose_events)
    report = processed(faulty, case, known=MLIR_22, keyword="use-types")
    assert [finding.bug for finding in report.findings] == [None]


def test_a_bug_that_the_release_has_fixed_is_named_but_not_excused():
    bug = "moved-op-counts-as-new"
    others = replace(MLIR_22[0], entries=tuple(e for e in MLIR_22[0].entries if e.name != bug))
    report = processed(Emulating(bug), named_case(f"mlir-22:{bug}"), known=[others])
    assert [finding.bug for finding in report.findings] == [bug]
