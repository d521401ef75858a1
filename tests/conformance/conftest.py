from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_a_users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1] / "support"))


@pytest.fixture
def few_fresh_processes(monkeypatch):
    """For faults that always show. A process in Python is slow to start."""
    monkeypatch.setattr("conformance.triage.recurrence.FRESH_TRIES", 1)
    monkeypatch.setattr("conformance.triage.recurrence.LEAD", 1)
    monkeypatch.setattr("conformance.triage.baseline.RERUNS", 1)
