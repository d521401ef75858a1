"""Cases on which releases differ. MLIR_CONFORMANCE_TEST_IMPL=mlir:PREFIX picks the release."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from conformance.evidence.trial import Trial
from conformance.laws import LAWS
from conformance.storage.cases import load_case
from conformance.triage import known
from conformance.triage.checking import check, lacks
from harness_kit import processed
from refmodel.case import Legality, Target
from reproducers import release_of

pytestmark = pytest.mark.mlir


def stored(name):
    return load_case(Path(__file__).parent / "cases" / f"{name}.json")


def excuses(mlir, case, keyword):
    report = processed(mlir, case, known=[known.shipped_for(mlir)], keyword=keyword)
    assert report.findings == []
    return [each.name for each in report.known if each.matched]


def test_a_missing_materializer_is_a_lawful_failure_however_it_is_worded(mlir):
    trial = Trial(stored("missing-materializer"), mlir)
    assert (trial.outcome.status, trial.outcome.failure) == ("failure", "materialization")
    laws = [law for law in LAWS.values() if law.kind == "contract" and not lacks(mlir, law)]
    assert check(trial, laws).violations == []


def test_a_plain_pattern_gets_a_cast_before_22(mlir):
    expected = ["plain-pattern-gets-cast"] if release_of(mlir) < 22 else []
    assert excuses(mlir, stored("plain-adaptor-before-22"), "plain-adaptor") == expected


def test_a_merged_argument_that_is_used_later_is_a_bug_of_its_own_in_19(mlir):
    expected = ["merged-argument-used-later"] if release_of(mlir) == 19 else []
    assert excuses(mlir, stored("merged-argument-used-later"), "meaning-preserved") == expected


@pytest.mark.parametrize("driver", ["greedy", "conversion"])
def test_an_add_of_itself_hangs_only_if_its_folder_has_no_guard(mlir, driver):
    guarded = replace(stored("add-of-itself"), driver=driver)
    if driver == "conversion":
        guarded = replace(guarded, target=Target(dialects={"lo": Legality("legal")}))
    unguarded = replace(guarded, ir=guarded.ir.replace("hi.add", "hi.unguarded_add"))
    assert mlir.run(guarded).status == "success"
    assert mlir.run(unguarded, 1).status == "timeout"
