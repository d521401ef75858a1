"""A hung adapter is made to say where it is."""

import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
import pytest

from conformance.implementations import process, signatures
from conformance.implementations.adapters import mlir
from conformance.implementations.process import DEFAULT_MEMORY_LIMIT, Process
from conformance.implementations.protocol import PROTOCOL, Hello, Run
from conformance.triage import known
from reproducers import prefix_under_test

HANGS = """
import os, resource, signal, time
resource.setrlimit(resource.RLIMIT_CORE, [resource.getrlimit(resource.RLIMIT_CORE)[1]] * 2)
def report(*_):
    os.write(2, b"crashed: SIGABRT\\n  in _ZN4mlir5Block5eraseEv\\n  in _ZNK4mlir5Value4dumpEv\\n")
    os._exit(1)
def note_limit(*_):
    with open("limit", "w") as file:
        print(resource.getrlimit(resource.RLIMIT_CORE)[0], file=file)
    os._exit(1)
signal.signal(signal.SIGABRT, {handler})
print(input(), flush=True)
input()
os.write(2, b"working\\n")
time.sleep(60)
"""


@contextmanager
def hung(command, request=b"run"):
    with closing(Process(command, None, DEFAULT_MEMORY_LIMIT)) as adapter:
        adapter.send(msgspec.json.encode(Hello(PROTOCOL)))
        adapter.receive(30, bool)
        adapter.send(request)
        with pytest.raises(TimeoutError):
            adapter.receive(0.3, bool)
        yield adapter


def on_abort(handler):
    return hung([sys.executable, "-S", "-c", HANGS.format(handler=handler)])


def test_the_frames_are_readable_and_the_hang_does_not_become_a_crash():
    with on_abort("report") as adapter:
        assert adapter.stack() == "  in mlir::Block::erase\n  in mlir::Value::dump"
        assert not signatures.is_dying(adapter.log)


def test_an_adapter_that_prints_no_frames_has_no_stack_and_leaves_no_file():
    with on_abort("signal.SIG_DFL") as adapter:
        assert adapter.stack() == ""
        assert adapter.stack() == ""  # It is dead by now.
    assert list(Path().iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process")
def test_core_files_are_forbidden_before_the_abort():
    with on_abort("note_limit") as adapter:
        adapter.stack()
    assert Path("limit").read_text() == "0\n"


def test_an_adapter_that_ignores_the_signal_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(process, "STACK_SECONDS", 0.1)
    with on_abort("signal.SIG_IGN") as adapter:
        started = time.monotonic()
        assert adapter.stack() == ""
        assert time.monotonic() - started < 10


@pytest.mark.mlir
def test_mlir_names_the_function_that_it_hangs_in():
    case = known.shipped_case("mlir-22:self-fold-counts-as-change")
    with hung(mlir.command(prefix_under_test()), msgspec.json.encode(Run(case))) as adapter:
        assert "Greedily" in adapter.stack()
