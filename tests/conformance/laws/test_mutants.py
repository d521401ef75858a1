"""Every law can fail, and the mutants that measure the suite still fit the model."""

import subprocess
import sys
from pathlib import Path

import pytest

import refmodel
from conformance.implementations import start
from conformance.implementations.model import Model
from conformance.laws import LAWS
from conformance.runner.sources import case_of
from mutants import MUTANTS, stored
from mutants.hunt import broken_laws
from mutants.mutant import InProcess

TESTS = Path(__file__).parents[2] / "support"
KILLS = stored.load()
ADVICE = "run `tox -e mutants -- --each-law --store`, with `-k` to save time"


@pytest.mark.parametrize("kill", KILLS, ids=lambda kill: f"{kill.law}-{kill.mutant}")
def test_law_fails_on_the_mutant_and_holds_on_the_model(kill):
    law = [LAWS[kill.law]]
    assert kill.law in broken_laws(InProcess(MUTANTS[kill.mutant], 0.2), kill.case, law), ADVICE
    assert broken_laws(Model(), kill.case, law) == []


def test_every_law_and_every_mutant_has_a_stored_kill():
    assert LAWS.keys() - {kill.law for kill in KILLS} == set(), ADVICE
    assert MUTANTS.keys() - {kill.mutant for kill in KILLS} == set(), ADVICE


def test_every_mutant_overrides_a_method_of_the_model():
    assert [mutant.name for mutant in MUTANTS.values() if not mutant.methods] == []


@pytest.mark.parametrize(
    ("law", "status"),
    [
        ("verify.structure", "success"),
        ("verify.no-crash", "crash"),
        ("greedy.terminates", "timeout"),
    ],
)
def test_mutant_behaves_the_same_in_a_process_of_its_own(law, status):
    mutant, case = next((MUTANTS[kill.mutant], kill.case) for kill in KILLS if kill.law == law)
    with start(f"py:mutants:{mutant.name}", timeout=2, folder=TESTS) as served:
        other = case_of("conversion@1", served.capabilities)
        assert served.run(other) == refmodel.run(other)
        assert served.run(case).status == InProcess(mutant).run(case).status == status


def test_command_prints_the_killing_law():
    command = [sys.executable, "-m", "mutants", "-k", "accepts_no_terminator", "--examples", "15"]
    result = subprocess.run(command, cwd=TESTS, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    [row] = [line for line in result.stdout.splitlines() if "accepts_no_terminator" in line]
    assert row.endswith("structure")
