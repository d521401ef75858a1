"""The suite's side of the protocol. A crash or a hang is an outcome, and the run goes on."""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from conformance.errors import ImplementationError
from conformance.implementations import ir_json
from conformance.implementations.process import Died, Process
from conformance.implementations.protocol import PROTOCOL, Hello, Identity, Run
from refmodel.capabilities import IR_JSON
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.outcome import Outcome

T = TypeVar("T")

MIN_START_SECONDS = 10.0
MIN_SLOW_SECONDS = 0.05
SLOW_FACTOR = 25


class _Versioned(msgspec.Struct):
    protocol: int


_FIELDS = [name for name in Outcome.__struct_fields__ if name != "ir"]


class _TreeOutcome(Outcome, rename={"ir": "unused", "tree": "ir"}):
    """A reply from an implementation that declares `ir-json`."""

    ir: None = None
    tree: ir_json.Op | None = None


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
        self._usual_seconds = 0.004
        self._first_seconds = 0.0  # What the first case of a process takes.
        self._runs = 0
        self.unconfirmed_crashes = 0
        identity = self._start()
        self.name = identity.name
        self.version = identity.version
        self.capabilities = frozenset(identity.capabilities)

    def run(self, case: Case, patience: float | None = None) -> Outcome:
        """Run the case, and wait for the whole timeout. With `patience`, wait only that many times
        as long as a slow case takes. A crash counts only if it also happens in a fresh process.
        """
        fresh = self._is_fresh
        outcome = self._run(case, patience)
        if outcome.status != "crash" or fresh:
            return outcome
        again = self._run(case, patience)
        if again.status != "crash":
            # An earlier case may have corrupted memory. If it happens often, no result is safe.
            self.unconfirmed_crashes += 1
            if self.unconfirmed_crashes >= max(5, self._runs / 100):
                raise self._error(
                    f"keeps dying on cases that it survives in a fresh process: {outcome.message}"
                )
        return again

    @property
    def _is_fresh(self) -> bool:
        return self._process is None or self._process.requests == 1

    def _allowance(self, patience: float | None) -> float:
        if patience is None:
            return self._timeout
        warm_up = 2 * self._first_seconds if self._is_fresh else 0
        slow = max(MIN_SLOW_SECONDS, SLOW_FACTOR * self._usual_seconds, warm_up)
        return min(patience * slow, self._timeout)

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

    def _run(self, case: Case, patience: float | None) -> Outcome:
        seconds, fresh = self._allowance(patience), self._is_fresh
        if self._process is None:
            self._start()
        process = self._process
        assert process is not None
        self._runs += 1
        request = self._request(case)
        started = time.monotonic()
        try:
            line = self._exchange(request, seconds)
        except Died as death:
            self.reset()
            return Outcome("crash", message=_with_log(f"the adapter {death}", process))
        except TimeoutError:
            self.reset()
            return Outcome("timeout", message=_with_log(f"no reply in {seconds:.3g} s", process))
        taken = time.monotonic() - started
        self._usual_seconds += (taken - self._usual_seconds) / 16
        if fresh:
            self._first_seconds = taken
        outcome = self._outcome(line)
        if outcome.status in ("crash", "timeout"):
            raise self._error(f"sent the status `{outcome.status}`, which only the suite may give")
        if outcome.status == "fatal":
            self.reset()
        return outcome

    def _request(self, case: Case) -> Run:
        if IR_JSON not in self.capabilities:
            return Run(case)
        try:
            tree: Any = ir_json.to_tree(case.ir)
        except ir_json.TreeError as error:
            raise CaseError(str(error)) from None
        return Run(replace(case, ir=tree))

    def _outcome(self, line: bytes) -> Outcome:
        if IR_JSON not in self.capabilities:
            return self._decode(line, Outcome, "run")
        reply = self._decode(line, _TreeOutcome, "run")
        try:
            text = ir_json.to_text(reply.tree) if reply.tree else None
        except ir_json.TreeError as error:
            if reply.verifies is not False:
                raise self._error(f"sent a tree that stands for no IR: {error}") from None
            text = None
        return Outcome(ir=text, **{name: getattr(reply, name) for name in _FIELDS})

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
            start = line[:120].partition(b"\n")[0].decode(errors="replace").rstrip()
            raise self._error(
                f"broke the protocol in its reply to `{request}`: {error}\n"
                f"The reply starts {start!r}. Only replies belong on stdout; log to stderr."
            ) from None

    def _error(self, message: str) -> ImplementationError:
        self.reset()
        return ImplementationError(f"{self._label} {message}")


def _with_log(message: str, process: Process) -> str:
    return f"{message}; its stderr ends:\n{process.log}" if process.log else message
