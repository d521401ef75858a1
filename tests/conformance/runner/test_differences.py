"""Differences from MLIR that come of a known bug, though its usual symptom does not show."""

import re
from pathlib import Path

import pytest

from conformance.implementations import start
from conformance.implementations.model import Model
from conformance.reports.results import Results
from conformance.runner.diff import Differ
from conformance.runner.single import named_case
from conformance.runner.tally import Tally
from harness_kit import cli

CASES = sorted(Path(__file__).with_name("differences").glob("*/*.json"))


@pytest.mark.mlir
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_the_difference_is_explained(path):
    results = Results()
    tally = Tally(results.merge)
    with start("mlir") as mlir:
        Differ((Model(), mlir), tally).compare(named_case(str(path)), seed="")
    tally.flush()
    assert results.report.explained == 1
    assert [each.name for each in results.report.known] == [path.parent.name]


@pytest.mark.mlir
@pytest.mark.parametrize(
    "path", [p for p in CASES if "null-operand" in p.stem], ids=lambda p: p.stem
)
def test_a_null_operand_is_named_before_a_pattern_trips_on_it(path):
    output = cli("replay", path, "--impl", "mlir").output
    assert re.findall(r"BROKEN (\S+):", output) == ["greedy.no-crash/fatal"]
    assert "an op with a null operand" in output
