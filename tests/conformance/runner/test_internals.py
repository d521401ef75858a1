"""What we use of other projects' internals. If one of these fails, mend `session/internals.py`."""

import subprocess
import sys
from pathlib import Path

import pytest

from conformance.runner.session.internals import keyword_matcher

PLUGIN = """
import time
from conformance.runner.session.internals import undelivered_reports

def pytest_configure(config):
    global CONFIG
    CONFIG = config

def pytest_runtest_logreport(report):
    if report.when == "setup" and not hasattr(CONFIG, "workerinput"):
        for _ in range(1000):
            for late in undelivered_reports(CONFIG):
                print("undelivered:", late.nodeid, flush=True)
                raise KeyboardInterrupt
            time.sleep(0.01)
"""


def test_pytest_still_compiles_keyword_expressions():
    matches = keyword_matcher("Greedy and not listener")
    assert [matches(id) for id in ("greedy.scope", "greedy.listener-passive")] == [True, False]
    with pytest.raises(SyntaxError):
        keyword_matcher("a and")


def test_xdist_still_queues_the_reports_that_it_has_not_delivered():
    Path("conftest.py").write_text(PLUGIN)
    Path("test_one.py").write_text("def test(): pass")
    command = [sys.executable, "-m", "pytest", "-n1", "-s"]
    output = subprocess.run(command, capture_output=True, text=True).stdout
    assert "undelivered: test_one.py::test" in output
