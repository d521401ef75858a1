import itertools
from itertools import islice

import pytest
from msgspec.structs import replace

import refmodel
from conformance.errors import InputError
from conformance.evidence import screening
from conformance.evidence.timeouts import new_trial
from conformance.implementations import start
from conformance.implementations.model import Model
from conformance.laws import LAWS
from conformance.reports.results import Results
from conformance.runner import sources, tally
from conformance.runner.pipeline import Pipeline
from conformance.runner.session.plan import select
from conformance.storage import pretty
from conformance.storage.cases import digest
from conformance.triage import budget as budgets
from conformance.triage import checking
from conformance.triage.budget import Budget
from conformance.triage.facts import DESCRIPTIONS, facts
from conformance.triage.reducer import reduce
from harness_kit import (
    CAPTURING,
    ILLEGAL,
    LOWERED,
    ROLLED_BACK,
    VALID,
    cli,
    faulty,
    make_case,
    misbehaving,
    saved,
)
from refmodel.capabilities import ALL
from refmodel.case import DRIVERS
from refmodel.errors import CaseError
from refmodel.patterns import language as steps

OTHER = make_case("verify", '"lo.op"() : () -> ()')


def examined(spec, *cases, timeout=10):
    results = Results()
    books = tally.Tally(results.merge)
    with start(spec, timeout) as implementation:
        laws = select("", exact=False)
        pipeline = Pipeline(implementation, laws, books)
        for case in cases:
            pipeline.process(case, [law for law in pipeline.laws if not law.rerun])
    books.flush()
    return results.report


def test_a_slow_reply_is_not_a_hang():
    report = examined(misbehaving("slow"), VALID)
    assert (report.cases, report.findings) == (1, [])


def test_a_hang_is_confirmed_with_the_whole_timeout():
    [finding] = examined(faulty("hangs"), CAPTURING, timeout=0.5).findings
    assert finding.breach == "verify.terminates/hang"
    assert finding.ops < 11


def test_the_run_goes_on_after_a_crash():
    report = examined(faulty("crashes"), CAPTURING, VALID)
    assert [finding.breach for finding in report.findings] == ["verify.no-crash/crash"]
    assert {law.id: law.exercised for law in report.laws}["verify.accepts-valid"] == 1


def test_a_violation_that_needs_an_earlier_case_is_reported_with_that_case(monkeypatch):
    monkeypatch.setattr("conformance.triage.recurrence.FRESH_TRIES", 2)
    [finding] = examined(faulty("remembers"), OTHER, VALID, OTHER, CAPTURING).findings
    assert (finding.law, finding.ops <= 4) == ("verify.isolation", True)
    assert [digest(VALID) in path for path in finding.after] == [True]


def test_a_violation_that_only_some_processes_show_is_reported_reduced(monkeypatch, tmp_path):
    (folder := tmp_path / "processes").mkdir()
    monkeypatch.setenv("FAULTY_DRIVERS_SIGN_IN", str(folder))
    [finding] = examined(faulty("varies_by_process"), CAPTURING).findings
    assert finding.law == "verify.isolation"
    assert finding.ops <= 4


@pytest.mark.parametrize("driver", ["correct", "asserts"])
def test_misuse_is_never_blamed_on_an_implementation(driver):
    twice = steps.Pattern("twice", "hi.op", (steps.Erase(), steps.Erase()))
    case = make_case("conversion", '"hi.op"() : () -> ()', patterns=(twice,), target=ILLEGAL)
    report = examined(faulty(driver), case)
    assert (report.cases, report.discarded, report.findings) == (0, 1, [])


def test_a_model_that_is_stuck_does_not_hang_the_suite(monkeypatch):
    monkeypatch.setattr(screening, "MODEL_SECONDS", 0.05)
    monkeypatch.setattr("refmodel.run", lambda case: any(False for _ in itertools.count()))
    result = cli("replay", saved(LOWERED, "case.json"))
    assert result.exit_code == 2
    assert "the model does not finish in 0.05 s" in result.output


def test_patterns_that_loop_do_not_hang_the_suite():
    touch = steps.Pattern("touch", "hi.op", (steps.Modify(attributes={"again": "unit"}),))
    case = replace(LOWERED, driver="greedy", patterns=(touch,))
    result = cli("replay", saved(case, "case.json"))
    assert result.exit_code == 2
    assert "the patterns do not stop rewriting" in result.output


def test_a_law_is_not_asked_of_a_release_before_its_promise():
    law = next(law for law in LAWS.values() if law.since)

    def lacks(release):
        class Release:
            name, version, capabilities = "mlir", f"{release}.1.0", ALL

        return checking.lacks(Release(), law)

    assert lacks(law.since - 1) == f"promised since MLIR {law.since}"
    assert lacks(law.since) == ""


def test_a_frequent_bug_leaves_time_for_a_rare_one(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(budgets.time, "monotonic", lambda: now[0])
    budget = Budget()
    while budget.allows("hang"):
        with budget.spending("hang"):
            now[0] += 5
    assert now[0] == 5 * budgets.ALWAYS_REDUCED
    assert budget.allows("rare")
    now[0] += 120
    assert budget.allows("hang")


def test_four_shards_share_under_one_percent_of_their_cases(monkeypatch):
    monkeypatch.setenv("CI", "1")
    plans = (sources.fuzz_plan(select("", exact=False), f"7/{k}of4/0") for k in range(1, 5))
    seeds = [seed for plan in plans for seed, _ in islice(plan, 50)]
    cases = [repr(sources.case_of(seed, ALL)) for seed in seeds]
    assert len(set(cases)) > 0.99 * len(cases)
    assert repr(sources.case_of(seeds[0], ALL)) == cases[0]


def test_the_reducer_leaves_no_pattern_without_steps():
    smaller = reduce(ROLLED_BACK, lambda case: bool(case.patterns), seconds=60)
    assert [pattern.steps for pattern in smaller.patterns] == [(steps.Fail(),)]


def test_a_seed_must_name_its_scope():
    with pytest.raises(InputError, match="does not start with a driver"):
        sources.case_of("stroll@1", ALL)


def test_the_facts_of_a_case():
    assert facts(new_trial(LOWERED, Model())) == {
        "status:success",
        "pattern:no-converter",
        "step:create",
        "step:replace",
    }


@pytest.mark.parametrize("driver", DRIVERS)
def test_generated_cases_have_described_facts(driver):
    for number in range(60):
        case = sources.case_of(f"{driver}@{number}", ALL)
        try:
            assert facts(new_trial(case, Model())) <= DESCRIPTIONS.keys()
        except CaseError:
            continue


def test_long_listings_are_shown_one_after_the_other(monkeypatch):
    monkeypatch.setattr(pretty, "MOST_LINES_ALIGNED", 2)
    old, new = (pretty.plain_ir(ir).splitlines() for ir in (LOWERED.ir, refmodel.run(LOWERED).ir))
    diff = pretty.ir_diff("\n".join(old), "\n".join(new), "old", "new").splitlines()
    assert diff[2:] == [f"-{line}" for line in old] + [f"+{line}" for line in new]
    assert pretty.ir_diff(LOWERED.ir, LOWERED.ir, "old", "new") == ""


def test_an_ir_diff_shows_only_what_changed():
    diff = pretty.ir_diff(LOWERED.ir, refmodel.run(LOWERED).ir, "old", "new").splitlines()
    assert [line.split() for line in diff if line[0] in "+-"][2:] == [
        ["-", '"hi.op"(%0)', ":", "(i32)", "->", "()"],
        ["+", '"lo.op"(%0)', ":", "(i32)", "->", "()"],
    ]
