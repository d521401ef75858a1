"""Cases on which a tempting form of a law would raise a false alarm."""

from pathlib import Path

import pytest
from conversion_kit import on_both

from conformance.engine.single import named_case
from conformance.engine.verdicts import check
from conformance.laws import LAWS
from conformance.trial import Trial
from refmodel.capabilities import ALL

CASES = sorted(Path(__file__).with_name("counterexamples").glob("*.json"))


@on_both
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_every_law_holds(run, path):
    implementation = type("Implementation", (), {"capabilities": ALL, "run": staticmethod(run)})
    verdicts = check(Trial(named_case(str(path)), implementation), list(LAWS.values()))
    assert verdicts.exercised
    assert verdicts.violations == []
