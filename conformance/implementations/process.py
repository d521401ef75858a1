"""An adapter's process. It is sent a line and replies with one, in bounded time and memory."""

from __future__ import annotations

import contextlib
import os
import resource
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import psutil

from conformance.errors import ImplementationError
from conformance.implementations import signatures
from conformance.implementations.protocol import MAX_LINE_BYTES

LOG_BYTES = 2**16  # Enough for the whole report of a sanitizer.
CHUNK_BYTES = 2**16
DEFAULT_MEMORY_LIMIT = 2048  # In MiB.
WEIGHING_SECONDS = 0.02
CHILDREN_SECONDS = 0.2  # Finding them means reading the whole table of processes.
LEAK_CHECK_REQUESTS = 16
STACK_SECONDS = 1.0  # Only a process that survives SIGABRT takes so long.

# Leads the adapter's process group, and kills it when our end of its stdin closes. The system
# closes that even if we are killed outright, so no adapter or child of one outlives us.
WATCHDOG = ("/bin/sh", "-c", "read _; kill -s KILL 0")


class Died(Exception):
    """The process ended before it replied. The text says how, and `ending` says it briefly."""

    def __init__(self, how: str, ending: str) -> None:
        super().__init__(how)
        self.ending = ending


class OverLimit(Exception):
    """The process holds more memory than it may."""


class Process:
    def __init__(self, command: Sequence[str], folder: Path | None, memory_limit: int) -> None:
        self._memory_limit = memory_limit
        pipe = subprocess.PIPE
        self._watchdog = subprocess.Popen(WATCHDOG, stdin=pipe, process_group=0)
        try:
            self._child = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=folder,
                process_group=self._watchdog.pid,
            )
        except OSError as error:
            self._watchdog.communicate()
            raise ImplementationError(f"cannot start {command[0]}: {error.strerror}") from None
        assert self._child.stdin and self._child.stdout and self._child.stderr
        self._pipes = (self._child.stdin, self._child.stdout, self._child.stderr)
        self._stdin, self._stdout, self._stderr = (pipe.fileno() for pipe in self._pipes)
        os.set_blocking(self._stdin, False)
        self._poll = select.poll()
        self._poll.register(self._stdout, select.POLLIN)
        self._poll.register(self._stderr, select.POLLIN)
        self._log = b""
        self._unsent = memoryview(b"")
        self._reply = bytearray()
        self.requests = 0

    @property
    def log(self) -> str:
        """The end of what it wrote to stderr since the last request."""
        return self._log.decode(errors="replace").strip()

    @property
    def partial_reply(self) -> bytes:
        """The start of a reply whose line has not ended."""
        return bytes(self._reply[:60])

    def send(self, request: bytes) -> None:
        """Begin to send a line. `receive` sends the rest, if the pipe is full."""
        self.requests += 1
        self._log = b""
        self._reply.clear()
        self._unsent = memoryview(request + b"\n")
        self._poll.register(self._stdin, select.POLLOUT)
        self._write()

    def receive(self, seconds: float, meanwhile: Callable[[], bool]) -> bytes:
        """The reply. Raises `Died`, `OverLimit`, or `TimeoutError`, which allows another call.

        First `meanwhile` is called, until it returns false or the process stirs.
        """
        while not self._poll.poll(0) and meanwhile():
            pass
        started = weighed = time.monotonic()
        deadline = started + seconds
        if self.requests % LEAK_CHECK_REQUESTS == 0:
            self._weigh(with_children=False)
        while (now := time.monotonic()) < deadline:
            if now - weighed >= WEIGHING_SECONDS:
                self._weigh(with_children=now - started >= CHILDREN_SECONDS)
                weighed = time.monotonic()
            for pipe, _ in self._poll.poll(min(deadline - now, WEIGHING_SECONDS) * 1000):
                if pipe == self._stdin:
                    self._write()
                elif pipe == self._stderr:
                    self._read_log()
                elif self._read_reply():
                    return bytes(self._reply)
        raise TimeoutError

    def stack(self) -> str:
        """Abort a hung process, and return the frames that it prints, one to a line, or nothing.

        The process can only be closed afterwards. Its `log` stays as the hang left it.
        """
        if self._child.poll() is not None or not _forbid_core_file(self._child.pid):
            return ""
        earlier, self._log = self._log, b""
        self._child.send_signal(signal.SIGABRT)
        with contextlib.suppress(Died, OverLimit, TimeoutError, ImplementationError):
            self.receive(STACK_SECONDS, meanwhile=bool)
        report, self._log = self.log, earlier
        return "\n".join(f"  in {frame}" for frame in signatures.frames(report))

    def _weigh(self, with_children: bool) -> None:
        """Only resident memory counts, as sanitizers reserve far more than they use."""
        resident = 0
        with contextlib.suppress(psutil.Error):  # If it has just ended, its stdout will tell.
            process = psutil.Process(self._child.pid)
            for each in [process, *(process.children(recursive=True) if with_children else ())]:
                resident += each.memory_info().rss
        if resident > self._memory_limit * 2**20:
            raise OverLimit(f"went over the --memory-limit of {self._memory_limit} MiB")

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._stdin, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent = self._unsent[:0]  # The end of its stdout will tell how it died.
        if not self._unsent:
            self._poll.unregister(self._stdin)

    def _read_log(self) -> None:
        if chunk := os.read(self._stderr, CHUNK_BYTES):
            self._log = (self._log + chunk)[-LOG_BYTES:]
        else:
            self._poll.unregister(self._stderr)

    def _read_reply(self) -> bool:
        chunk = os.read(self._stdout, CHUNK_BYTES)
        if not chunk:
            raise self._death()
        self._reply += chunk
        if len(self._reply) > MAX_LINE_BYTES:
            raise ImplementationError(f"sent a line longer than {MAX_LINE_BYTES >> 20} MiB")
        return b"\n" in chunk

    def _death(self) -> Died:
        try:
            status = self._child.wait(1)
        except subprocess.TimeoutExpired:
            return Died("closed its stdout", "closed stdout")
        if self._stderr in dict(self._poll.poll(0)):
            self._read_log()
        if status < 0:
            name = next((each.name for each in signal.Signals if each == -status), "a signal")
            return Died(f"was killed by signal {-status} ({signal.strsignal(-status)})", name)
        return Died(f"exited with status {status}", f"exit status {status}")

    def close(self, grace: float = 0) -> None:
        """End it and all that it started, after `grace` seconds in which it may leave by itself."""
        try:
            self._pipes[0].close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._child.wait(grace)
        finally:
            self._watchdog.communicate()
            self._child.kill()  # In case it left the group.
            self._child.wait()
            for pipe in self._pipes:
                pipe.close()


def _forbid_core_file(pid: int) -> bool:
    """Whether the process can now be aborted without leaving one."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))
            return True
    return resource.getrlimit(resource.RLIMIT_CORE)[0] == 0  # It has inherited our limit.
