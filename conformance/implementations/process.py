"""An adapter's process. It is sent a line and replies with one, in bounded time and memory."""

from __future__ import annotations

import contextlib
import os
import select
import signal
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from conformance.errors import ImplementationError
from conformance.implementations.protocol import MAX_LINE_BYTES

LOG_BYTES = 2000
CHUNK_BYTES = 2**16

# Leads the adapter's process group, and kills it when our end of its stdin closes. The system
# closes that even if we are killed outright, so no adapter or child of one outlives us.
WATCHDOG = ("/bin/sh", "-c", "read _; kill -s KILL 0")


class Died(Exception):
    """The process ended before it replied. The text says how."""


class Process:
    def __init__(self, command: Sequence[str], folder: Path | None) -> None:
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
        self.requests = 0

    @property
    def log(self) -> str:
        """The end of what it wrote to stderr since the last request."""
        return self._log.decode(errors="replace").strip()

    def exchange(self, request: bytes, seconds: float) -> bytes:
        """Send a line and return the reply. Raises `Died` or `TimeoutError`."""
        deadline = time.monotonic() + seconds
        self.requests += 1
        self._log = b""
        self._poll.register(self._stdin, select.POLLOUT)
        unsent = self._send(memoryview(request + b"\n"))
        reply = bytearray()
        while (left := deadline - time.monotonic()) > 0:
            for pipe, _ in self._poll.poll(min(left, 60) * 1000):
                if pipe == self._stdin:
                    unsent = self._send(unsent)
                elif pipe == self._stderr:
                    self._read_log()
                elif self._read_reply(reply):
                    return bytes(reply)
        if reply:
            self._log += b"\n(its reply has no end of line: %a)" % bytes(reply[:60])
        raise TimeoutError

    def _send(self, data: memoryview) -> memoryview:
        try:
            data = data[os.write(self._stdin, data) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            data = data[:0]  # The end of its stdout will tell how it died.
        if not data:
            self._poll.unregister(self._stdin)
        return data

    def _read_log(self) -> None:
        if chunk := os.read(self._stderr, CHUNK_BYTES):
            self._log = (self._log + chunk)[-LOG_BYTES:]
        else:
            self._poll.unregister(self._stderr)

    def _read_reply(self, reply: bytearray) -> bool:
        chunk = os.read(self._stdout, CHUNK_BYTES)
        if not chunk:
            raise Died(self._cause_of_death())
        reply += chunk
        if len(reply) > MAX_LINE_BYTES:
            raise ImplementationError(f"sent a line longer than {MAX_LINE_BYTES >> 20} MiB")
        return b"\n" in chunk

    def _cause_of_death(self) -> str:
        try:
            status = self._child.wait(1)
        except subprocess.TimeoutExpired:
            return "closed its stdout"
        if self._stderr in dict(self._poll.poll(0)):
            self._read_log()
        if status < 0:
            return f"was killed by signal {-status} ({signal.strsignal(-status)})"
        return f"exited with status {status}"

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
