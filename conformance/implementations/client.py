"""The suite's side of the protocol. A crash or a hang is an outcome, and the run goes on."""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from conformance.errors import ImplementationError
from conformance.implementations.process import Died, Process
from conformance.protocol import PROTOCOL, Hello, Identity, Run
from refmodel.case import Case
from refmodel.outcome import Outcome

T = TypeVar("T")

MIN_START_SECONDS = 10.0
MIN_HASTY_SECONDS = 0.05
HASTY_FACTOR = 25


class _Versioned(msgspec.Struct):
    protocol: int


class Client:
    """An implementation behind an adapter process, which is kept running between cases."""

    def __init__(
        self, label: str, command: Sequence[str], timeout: float, folder: Path | None = None
    ) -> None:
        self._label = label
        self._command = command
        self._timeout = timeout
        self._folder = folder
        self._process: Process | None = None
        self._usual_seconds = 0.04
        self._runs = 0
        self.unconfirmed_crashes = 0
        identity = self._start()
        self.name = identity.name
        self.version = identity.version
        self.capabilities = frozenset(identity.capabilities)

    def run(self, case: Case) -> Outcome:
        """A hang is one that lasts the whole timeout, and a crash one seen in a fresh process."""
        used = self._process is not None and self._process.requests > 1
        outcome = self._run(case, self._timeout)
        if outcome.status != "crash" or not used:
            return outcome
        again = self._run(case, self._timeout)
        if again.status != "crash":
            self.note_unconfirmed(outcome)
        return again

    def run_hastily(self, case: Case) -> Outcome:
        """Give up on a case that takes far longer than usual. `run` confirms a crash or hang."""
        patience = max(MIN_HASTY_SECONDS, HASTY_FACTOR * self._usual_seconds)
        return self._run(case, min(patience, self._timeout))

    def note_unconfirmed(self, crash: Outcome) -> None:
        """A rare one may come of memory that an earlier case corrupted. Many void the run."""
        self.unconfirmed_crashes += 1
        if self.unconfirmed_crashes >= max(3, self._runs / 500):
            raise self._error(
                f"keeps dying on cases that it passes in a fresh process: {crash.message}"
            )

    def reset(self, grace: float = 0) -> None:
        """End the process. The next case starts another."""
        process, self._process = self._process, None
        if process is not None:
            process.close(grace)

    def _start(self) -> Identity:
        process = self._process = Process(self._command, self._folder)
        seconds = max(MIN_START_SECONDS, 3 * self._timeout)
        try:
            line = self._exchange(Hello(PROTOCOL), seconds)
        except Died as death:
            raise self._error(_with_log(f"{death} before it answered `hello`", process)) from None
        except TimeoutError:
            message = f"did not answer `hello` within {seconds:g} s (does it flush its stdout?)"
            raise self._error(_with_log(message, process)) from None
        spoken = self._decode(line, _Versioned, "hello").protocol
        if spoken != PROTOCOL:
            raise self._error(f"speaks protocol {spoken}, and this suite speaks {PROTOCOL}")
        return self._decode(line, Identity, "hello")

    def _run(self, case: Case, seconds: float) -> Outcome:
        if self._process is None:
            self._start()
        process = self._process
        assert process is not None
        self._runs += 1
        started = time.monotonic()
        try:
            line = self._exchange(Run(case), seconds)
        except Died as death:
            self.reset()
            return Outcome("crash", message=_with_log(f"the adapter {death}", process))
        except TimeoutError:
            self.reset()
            return Outcome("timeout", message=_with_log(f"no reply in {seconds:.3g} s", process))
        self._usual_seconds += (time.monotonic() - started - self._usual_seconds) / 16
        outcome = self._decode(line, Outcome, "run")
        if outcome.status in ("crash", "timeout"):
            raise self._error(f"sent the status `{outcome.status}`, which only the suite may give")
        if outcome.status == "fatal":
            self.reset()
        return outcome

    def _exchange(self, request: object, seconds: float) -> bytes:
        assert self._process is not None
        try:
            return self._process.exchange(msgspec.json.encode(request), seconds)
        except ImplementationError as error:
            raise self._error(str(error)) from None

    def _decode(self, line: bytes, type: type[T], request: str) -> T:
        try:
            return msgspec.json.decode(line, type=type)
        except (ValueError, RecursionError) as error:
            start = line[:120].decode(errors="replace").rstrip()
            raise self._error(
                f"broke the protocol in its reply to `{request}`: {error}\n"
                f"The reply starts {start!r}. Only replies belong on stdout; log to stderr."
            ) from None

    def _error(self, message: str) -> ImplementationError:
        self.reset()
        return ImplementationError(f"{self._label} {message}")


def _with_log(message: str, process: Process) -> str:
    return f"{message}; its stderr ends:\n{process.log}" if process.log else message
