"""A new bug right beside a known one is excused neither by `--known` nor by `--baseline`."""

import shlex
import sys
from pathlib import Path

import pytest

from conformance.implementations import start
from conformance.implementations.adapters import mlir as adapter
from conformance.runner import single
from conformance.runner.session.plan import select
from conformance.triage import known
from conformance.triage.verdict import Judge
from planted import BUGS

CASES = Path(__file__).with_name("planted")
"""For each bug, a case on which it shows. benchmarks/planted_bugs.py finds them by fuzzing."""


@pytest.mark.mlir
@pytest.mark.parametrize("name", BUGS)
def test_a_planted_bug_is_not_excused(name, mlir):
    spec = "cmd:" + shlex.join([sys.executable, "-m", "planted", name, *adapter.command()])
    law = BUGS[name].law
    with start(spec, timeout=1) as spoiled:
        both = Judge(spoiled, [known.load("mlir-22")], mlir)
        replays = (
            single.replay(str(CASES / f"{name}.mlir"), both, select(law, False)) for _ in range(20)
        )
        failure = next(each for replay in replays for each in replay.failures if each.law == law)
        assert both.verdict(failure, is_reported=True).kind == "new"
