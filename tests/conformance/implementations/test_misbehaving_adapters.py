import shlex
import tracemalloc
from pathlib import Path

import pytest

from conformance.errors import ImplementationError
from conformance.implementations import client, start
from conformance.implementations.protocol import MAX_LINE_BYTES
from harness_kit import VALID, cli, faulty, misbehaving, saved, session


@pytest.mark.parametrize(
    ("mode", "law", "status", "cause"),
    [
        ("incapable", "verify", 3, "supports none of the laws"),
        ("unsupported", "verify.isolation", 3, "answered `unsupported` to every case"),
        ("garbage", "verify", 3, "broke the protocol in its reply to `run`"),
        ("endless-line", "verify", 3, "sent a line longer than 32 MiB"),
        ("claims-crash", "verify", 3, "only the suite may give"),
        ("dies-later", "verify.accepts", 1, "State leaks from one case to the next"),
        ("unparsable-ir", "greedy.no-crash", 3, "IR that does not parse"),
        ("no-ir", "greedy.no-crash", 3, "has no `ir`"),
        ("dies", "verify.isolation", 1, "was killed by signal 9"),
        ("aborts", "verify.isolation", 1, "LLVM ERROR"),
        ("hangs", "verify.isolation", 1, "verify.terminates: hang"),
    ],
)
def test_a_run_names_the_cause_and_never_passes(mode, law, status, cause):
    options = ["-k", law, "--examples", 10, "--timeout", 0.1 if mode == "hangs" else 10]
    result, report = session("run", "--impl", misbehaving(mode), *options)
    assert result.exit_code == status
    assert cause in result.output
    assert "\x1b" not in result.output
    assert cli("report", "conformance-out").exit_code == status
    assert "passed" not in {each["result"] for each in report["laws"] if each["id"] == law}


@pytest.mark.parametrize(
    ("mode", "cause"),
    [
        ("exits-at-once", "exited with status 1 before it answered `hello`"),
        ("banner", "The reply starts 'Welcome!'"),
        ("other-protocol", "speaks protocol 2, and this suite speaks 1"),
    ],
)
def test_a_run_that_cannot_start_names_the_cause_and_writes_nothing(mode, cause):
    result = cli("run", "--impl", misbehaving(mode))
    assert result.exit_code == 3
    assert cause in result.output
    assert not Path("conformance-out").exists()


@pytest.mark.parametrize(
    ("mode", "status", "cause"),
    [
        ("dies", "crash", "its stderr ends:\nassertion failed"),
        ("closes-stdout", "crash", "closed its stdout"),
        ("no-newline", "timeout", "its reply has no end of line"),
    ],
)
def test_a_death_or_a_hang_is_an_outcome(mode, status, cause):
    with start(misbehaving(mode), timeout=0.5) as adapter:
        outcome = adapter.run(VALID)
    assert outcome.status == status
    assert cause in outcome.message


@pytest.mark.parametrize("mode", ["endless-line", "floods-stderr"])
def test_a_flood_takes_bounded_memory(mode):
    tracemalloc.start()
    result = cli("replay", saved(VALID, "case.json"), "--impl", misbehaving(mode), "--timeout", 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.exit_code == (3 if mode == "endless-line" else 1)
    assert peak < 2 * MAX_LINE_BYTES
    assert len(result.output) < 10_000


def test_an_adapter_that_never_says_hello(monkeypatch):
    monkeypatch.setattr(client, "MIN_START_SECONDS", 0.2)
    result = cli("smoke", "--impl", misbehaving("mute"), "--timeout", 0.01)
    assert result.exit_code == 3
    assert "does it flush its stdout?" in result.output


def test_a_tree_that_stands_for_no_ir():
    with start(misbehaving("bad-tree")) as adapter, pytest.raises(ImplementationError):
        adapter.run(VALID)


def test_a_client_remembers_the_cases_of_its_present_process():
    with start(misbehaving("dies-later")) as adapter:
        assert (adapter.run(VALID).status, list(adapter.history)) == ("success", [VALID])
        assert (adapter.run(VALID).status, list(adapter.history)) == ("crash", [])


@pytest.mark.parametrize(
    ("spec", "status", "cause"),
    [
        ("llvm", 2, "unknown implementation 'llvm'"),
        ("py:module", 2, "py:MODULE:OBJECT"),
        ("cmd:'open", 2, "cannot split the command"),
        ("cmd:./nowhere", 3, "cannot start ./nowhere: No such file"),
        ("py:nowhere:DRIVER", 3, "No module named 'nowhere'"),
        (faulty("nothing"), 3, "has no attribute 'nothing'"),
        (faulty("os"), 3, "has no `capabilities`"),
        ("mlir:nowhere", 3, "apt install libmlir-22-dev"),
    ],
)
def test_an_implementation_that_cannot_be_started(spec, status, cause):
    result = cli("smoke", "--impl", spec)
    assert result.exit_code == status
    assert cause in result.output
    assert "Traceback" not in result.output


def processes_started(monkeypatch):
    started, real = [], client.Process
    monkeypatch.setattr(client, "Process", lambda *each: started.append(real(*each)) or started[-1])
    return started


def test_a_spare_process_takes_over_and_ends_with_the_client(monkeypatch):
    started = processes_started(monkeypatch)
    command = shlex.split(misbehaving("aborts").removeprefix("cmd:"))
    adapter = client.Client("aborts", command, 10, keeps_spare=True)
    assert [adapter.run(VALID).status for _ in range(3)] == ["fatal"] * 3
    adapter.close()
    assert [process.requests for process in started] == [2, 2, 2, 0]
    assert all(process._child.returncode is not None for process in started)


def test_jobs_are_done_while_a_reply_is_awaited():
    jobs = [False, True, True]
    with start(misbehaving("slow")) as adapter:
        adapter.meanwhile = jobs.pop
        assert adapter.run(VALID).status == "success"
    assert jobs == []
