"""Differences from MLIR that come of a known bug, though its usual symptom does not show."""

from pathlib import Path

import pytest

from conformance.engine.differ import Differ
from conformance.engine.ledger import Ledger
from conformance.engine.single import named_case
from conformance.implementations import start
from conformance.implementations.model import Model
from conformance.reports.results import Results

CASES = sorted(Path(__file__).with_name("differences").glob("*/*.json"))


@pytest.mark.mlir
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_the_difference_is_explained(path):
    results = Results()
    ledger = Ledger(results.merge)
    with start("mlir") as mlir:
        Differ((Model(), mlir), ledger).compare(named_case(str(path)), seed="")
    ledger.flush()
    assert results.report.explained == 1
    assert [each.name for each in results.report.known] == [path.parent.name]
