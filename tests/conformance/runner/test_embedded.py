"""The laws in a user's own pytest suite, and on one case."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from hypothesis.database import InMemoryExampleDatabase

import conformance
import refmodel
from conformance.implementations import in_process
from conformance.laws import LAWS
from harness_kit import CAPTURING, LOWERED, ROOT, VALID, Emulating, faulty

USERS_TESTS = """
import conformance, refmodel

class Driver:
    capabilities = {"greedy", "greedy:top-down", "greedy:no-fold", "greedy:keep-constants"}

    def run(self, case):
        return %s

test_laws = conformance.law_tests(Driver(), examples=10)
"""


def users_pytest(result, *options):
    Path("test_mine.py").write_text(USERS_TESTS % result)
    command = [sys.executable, "-m", "pytest", "-v", "-k", "fixed-point or dominance", *options]
    return subprocess.run(command, text=True, capture_output=True).stdout


def test_an_honest_driver_passes_and_unsupported_laws_skip():
    output = users_pytest("refmodel.run(case)", "-n", "1")
    assert "PASSED test_mine.py::test_laws[greedy.fixed-point]" in output
    assert "1 passed, 1 skipped" in output


def test_a_driver_that_does_nothing_fails_with_the_reduced_case():
    output = users_pytest('refmodel.Outcome("success", ir=case.ir)')
    assert "FAILED test_mine.py::test_laws[greedy.fixed-point]" in output
    assert "there is more to rewrite" in output
    assert "//@ driver greedy" in output


class Recorder:
    capabilities = frozenset({"verify"})

    def __init__(self, answer):
        self.answer, self.seen = answer, []

    def run(self, case):
        self.seen.append(case)
        return self.answer(case)


@pytest.fixture
def law_test():
    """Runs a test of `law_tests` under a profile with 30 examples, and returns the cases."""
    default, database = settings.get_profile("default"), InMemoryExampleDatabase()
    settings.register_profile("users", default, max_examples=30, database=database)
    settings.load_profile("users")

    def run(law, answer):
        driver = Recorder(answer)
        request = SimpleNamespace(node=SimpleNamespace(nodeid=f"test_laws[{law}]"))
        with suppress(pytest.fail.Exception):
            conformance.law_tests(driver)(LAWS[law], request)
        return driver.seen

    yield run
    settings.load_profile("project")


def test_law_tests_follow_the_profile_and_the_seed(law_test, monkeypatch):
    def cases():
        return law_test("verify.no-crash", refmodel.run)

    first = cases()
    assert len(first) == 30 and first != cases()
    monkeypatch.setattr("hypothesis.core.global_force_seed", 7)  # As --hypothesis-seed does.
    assert cases() == cases()


def test_each_law_tries_its_own_earlier_failure_first(law_test):
    def is_large(case):
        return case.ir.count("\n") > 8

    def crashes_if_large(case):
        return 1 / 0 if is_large(case) else refmodel.run(case)

    before = law_test("verify.no-crash", crashes_if_large)
    assert not is_large(before[0])
    assert not is_large(law_test("verify.terminates", refmodel.run)[0])
    assert law_test("verify.no-crash", refmodel.run)[0] == next(filter(is_large, before))


class Verifier:
    capabilities = frozenset({"verify"})

    def __init__(self, run):
        self.run = run


def breaches(case, driver):
    return [f"{each.law}/{each.symptom}" for each in conformance.check(case, driver)]


def test_check_takes_an_object_or_a_spec_and_a_case_or_a_path():
    assert breaches(CAPTURING, Verifier(refmodel.run)) == []
    assert "verify.isolation/accepted-capture" in breaches(CAPTURING, faulty("no_isolation"))
    assert breaches(ROOT / "examples/cast-cycle.mlir", "refmodel") == []
    emulating = Emulating("cast-overwrites-replacement")
    [worst, *_] = conformance.check(ROOT / "examples/cast-cycle.mlir", emulating)
    assert (worst.law, worst.bug) == ("conversion.use-types-kept", "cast-overwrites-replacement")


def test_an_exception_is_a_crash_and_a_loop_is_a_hang(monkeypatch):
    monkeypatch.setattr(in_process, "HANG_SECONDS", 0.05)
    assert breaches(VALID, Verifier(lambda case: 1 / 0)) == ["verify.no-crash/crash"]
    loops = Verifier(lambda case: all(True for _ in iter(int, 1)))
    assert breaches(VALID, loops) == ["verify.terminates/hang"]


@pytest.mark.parametrize(
    ("case", "driver", "cause"),
    [
        (LOWERED, Verifier(refmodel.run), "lacks conversion"),
        (VALID, Verifier(lambda case: None), "returned no valid outcome"),
        (VALID, object(), "has no `capabilities`"),
    ],
)
def test_what_cannot_be_checked_is_an_error(case, driver, cause):
    with pytest.raises(conformance.ConformanceError, match=cause):
        conformance.check(case, driver)
