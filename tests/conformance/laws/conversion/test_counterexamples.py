"""Cases on which a tempting form of a law would raise a false alarm."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

import refmodel
from conformance.evidence.trial import Trial
from conformance.laws import LAWS
from conformance.runner.single import named_case
from conformance.triage.checking import check
from conversion_kit import case, on_both, rename
from refmodel.capabilities import ALL

CASES = sorted(Path(__file__).with_name("counterexamples").glob("*.json"))


@on_both
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_every_law_holds(run, path):
    implementation = SimpleNamespace(capabilities=ALL, run=run)
    checks = check(Trial(named_case(str(path)), implementation), list(LAWS.values()))
    assert checks.exercised
    assert checks.violations == []


def test_a_run_is_not_judged_by_what_another_run_did_with_a_listener():
    def run(case):
        return refmodel.run(case if case.listener else replace(case, patterns=()))

    ir = '%0 = "hi.op"() : () -> i32\n"lo.op"(%0) : (i32) -> ()'
    implementation = SimpleNamespace(capabilities=ALL, run=run)
    trial = Trial(case(ir, rename("hi.op", "lo.op")), implementation)
    laws = [LAWS[f"conversion.{name}"] for name in ("use-types-kept", "listener-passive")]
    assert [law.id for law, _ in check(trial, laws).violations] == ["conversion.listener-passive"]
