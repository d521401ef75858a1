"""The command in a process of its own, with workers."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness_kit import PATIENCE, cli, faulty, launch, read_report, wait_for

BROKEN = ["--impl", faulty("no_isolation"), "-k", "verify.isolation", "--seed", 1]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def reduced_findings():
    exists = Path("conformance-out/report.json").exists()
    return exists and [each for each in read_report()["findings"] if each["reduced"]]


@pytest.fixture
def adapters(tmp_path, monkeypatch):
    """Gives the process ids of each adapter so far, and of its worker."""
    (folder := tmp_path / "adapters").mkdir()
    monkeypatch.setenv("FAULTY_DRIVERS_SIGN_IN", str(folder))
    return lambda: [path.name.split() for path in folder.iterdir()]


@pytest.mark.parametrize("how", ["ctrl-c", "sigterm", "sigkill", "killed-worker"])
def test_an_interruption_loses_no_finding_and_leaves_no_adapter(how, adapters):
    with launch("fuzz", *BROKEN, "--seconds", 600, "-n", 1, start_new_session=True) as process:
        try:
            wait_for(reduced_findings)
            if how == "killed-worker":
                worker = adapters()[0][1]
                os.kill(int(worker), signal.SIGKILL)
                wait_for(lambda: any(parent != worker for _, parent in adapters()))
        finally:
            if how == "ctrl-c":
                os.killpg(process.pid, signal.SIGINT)
            else:
                process.send_signal(signal.SIGKILL if how == "sigkill" else signal.SIGTERM)
        output = process.communicate(timeout=PATIENCE)[0]
    wait_for(lambda: not any(is_running(pid) for pair in adapters() for pid in pair))
    assert reduced_findings()
    assert read_report()["interrupted"]
    assert cli("report", "conformance-out").exit_code == (3 if how == "killed-worker" else 1)
    if how != "sigkill":
        assert process.returncode == (3 if how == "killed-worker" else 1)
        assert "Replay: " in output
        assert "Traceback" not in output
        assert ("The worker gw0 died" in output) == (how == "killed-worker")


def test_a_run_does_not_pass_once_a_worker_is_interrupted(adapters):
    honest = ("--impl", faulty("correct"), "-k", "verify.no-crash")
    with launch("fuzz", *honest, "--seconds", 600, "-n", 2) as process:
        wait_for(Path("conformance-out/report.json").exists)
        os.kill(int(wait_for(adapters)[0][1]), signal.SIGINT)
        output = process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == 3, output
    assert cli("report", "conformance-out").exit_code == 3


def socket_worker(stack, folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    folder.mkdir()
    command = [sys.executable, "-u", "-m", "execnet.script.socketserver", address]
    server = stack.enter_context(subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE))
    stack.callback(server.kill)
    server.stdout.readline()  # It is listening.
    return f"--tx=socket={address}"


def test_two_socket_workers_return_their_findings(tmp_path, adapters):
    with ExitStack() as stack:
        remotes = [socket_worker(stack, tmp_path / name) for name in "ab"]
        process = launch("fuzz", *BROKEN, "--seconds", 2, *remotes)
        output = process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == 1, output
    assert len({worker for _, worker in adapters()}) == 2
    assert all(Path("conformance-out", each["case"]).exists() for each in reduced_findings())
    assert sum(each["count"] for each in reduced_findings()) >= 2


def test_a_remote_worker_that_is_not_there():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = cli("run", f"--tx=socket=127.0.0.1:{unused.getsockname()[1]}")
    assert result.exit_code == 3
    assert "refused" in result.output


def test_the_users_own_files_and_options_play_no_part(monkeypatch):
    Path("conformance").mkdir()
    for name in ("conftest", "strategies", "refmodel", "conformance/__init__", "pytest"):
        Path(f"{name}.py").write_text(f"raise SystemExit('{name} was imported')")
    Path("pytest.ini").write_text("[pytest]\naddopts = --no-such-option")
    monkeypatch.setenv("PYTEST_ADDOPTS", "--no-such-option")
    process = launch("run", "-k", "no-crash", "--examples", 3, "-n", 2)
    output = process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == 0, output
    assert [law["checked"] > 0 for law in read_report()["laws"]] == [True] * 4
    assert not Path(".hypothesis").exists()
