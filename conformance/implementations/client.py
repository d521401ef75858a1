"""The suite's side of the protocol. A crash or a hang is an outcome, and the run goes on."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from conformance.errors import ImplementationError
from conformance.implementations import ir_json, signatures
from conformance.implementations.interface import Build
from conformance.implementations.process import DEFAULT_MEMORY_LIMIT, Died, OverLimit, Process
from conformance.implementations.protocol import PROTOCOL, Hello, Identity, Run
from refmodel.capabilities import IR_JSON, granted
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.outcome import LOST, Outcome

T = TypeVar("T")

MIN_START_SECONDS = 10.0
MIN_SLOW_SECONDS = 0.05
SLOW_FACTOR = 25
MAX_HISTORY = 1000
LOG_SHOWN = 2000


class _Versioned(msgspec.Struct):
    protocol: int


_FIELDS = [name for name in Outcome.__struct_fields__ if name != "ir"]


class _TreeOutcome(Outcome, rename={"ir": "unused", "tree": "ir"}):
    """A reply from an implementation that declares `ir-json`."""

    ir: None = None
    tree: ir_json.Op | None = None


class Client:
    """An implementation behind an adapter process, which is kept running between cases.

    With `keeps_spare`, the next process loads its libraries before the present one is lost.
    """

    def __init__(
        self,
        label: str,
        command: Sequence[str],
        timeout: float,
        folder: Path | None = None,
        memory_limit: int = DEFAULT_MEMORY_LIMIT,
        keeps_spare: bool = False,
        survives_fatal: bool = False,
    ) -> None:
        self._label = label
        self._launch = partial(Process, command, folder, memory_limit)
        self._timeout = timeout
        self._ends_process = LOST if survives_fatal else (*LOST, "fatal")
        self._process: Process | None = None
        self._spare: Process | None = None
        self._keeps_spare = keeps_spare
        self._usual_seconds = 0.004
        self._first_seconds = 0.0  # What the first case of a process takes.
        self._runs = 0
        self.meanwhile: Callable[[], bool] = bool  # A short job for idle times; false if none.
        self.history: deque[Case] = deque(maxlen=MAX_HISTORY)  # What this process has run.
        self.cut_short = False  # Whether the last case was given up before the timeout.
        identity = self._start()
        self.name = identity.name
        self.version = identity.version
        self.build = Build(identity.revision, identity.assertions, identity.sanitizers)
        self.capabilities = granted(identity.capabilities)

    def run(
        self, case: Case, patience: float | None = None, may_hang: Callable[[Case], bool] = bool
    ) -> Outcome:
        """Run the case, and wait for the whole timeout.

        With `patience`, wait only that many times as long as a slow case takes, if the case
        `may_hang` or a second process is as late.
        """
        seconds = self._allowance(patience)
        outcome = self._ask(case, seconds)
        self.cut_short = outcome.status == "timeout" and seconds < self._timeout
        if self.cut_short and not may_hang(case) and not self._is_late_elsewhere(case, patience):
            assert self._process is not None
            outcome, self.cut_short = self._await(self._process, self._timeout - seconds), False
        if outcome.status == "timeout" and not self.cut_short and self._process:
            stack = self._process.stack()
            outcome.message += f"; it was\n{stack}" if stack else ""
        if outcome.status in self._ends_process:
            self.reset()
        return outcome

    def _is_late_elsewhere(self, case: Case, patience: float | None) -> bool:
        """If not, the machine is busy or the process is stuck, and only waiting tells which."""
        late = self._process, self.history
        self._process, self.history = None, deque()
        try:
            return self._ask(case, self._allowance(patience)).status == "timeout"
        finally:
            self.reset()
            self._process, self.history = late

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
        self.history.clear()
        if process is not None:
            process.close(grace)

    def close(self) -> None:
        self.reset(grace=1)
        if self._spare is not None:
            self._spare.close()

    def _start(self) -> Identity:
        process = self._process = self._spare or self._launch()
        self._spare = self._launch() if self._keeps_spare and self._runs else None
        seconds = max(MIN_START_SECONDS, 3 * self._timeout)
        try:
            process.send(msgspec.json.encode(Hello(PROTOCOL)))
            line = self._receive(process, seconds)
        except Died as death:
            raise self._error(_with_log(f"{death} before it answered `hello`", process)) from None
        except OverLimit as excess:
            raise self._error(f"{excess} before it answered `hello`") from None
        except TimeoutError:
            message = f"did not answer `hello` within {seconds:g} s (does it flush its stdout?)"
            raise self._error(_with_log(message, process)) from None
        spoken = self._decode(line, _Versioned, "hello").protocol
        if spoken != PROTOCOL:
            raise self._error(f"speaks protocol {spoken}, and this suite speaks {PROTOCOL}")
        return self._decode(line, Identity, "hello")

    def _ask(self, case: Case, seconds: float) -> Outcome:
        """After a crash, an abort or a timeout, the caller must end the process."""
        fresh = self._is_fresh
        if self._process is None:
            self._start()
        assert self._process is not None
        self._runs += 1
        self._process.send(msgspec.json.encode(self._request(case)))
        self.history.append(case)
        started = time.monotonic()
        outcome = self._await(self._process, seconds)
        if outcome.status == "timeout" and signatures.is_dying(self._process.log):
            outcome = self._await(self._process, self._timeout)
        if outcome.status not in LOST:
            taken = time.monotonic() - started
            self._usual_seconds += (taken - self._usual_seconds) / 16
            if fresh:
                self._first_seconds = taken
        return outcome

    def _await(self, process: Process, seconds: float) -> Outcome:
        try:
            outcome = self._outcome(self._receive(process, seconds))
        except Died as death:
            message = _with_log(f"the adapter {death}", process)
            signature = signatures.of_crash(process.log, death.ending)
            return Outcome("crash", message=message, signature=signature)
        except OverLimit as excess:
            return Outcome("out-of-memory", message=f"the adapter {excess}")
        except TimeoutError:
            return Outcome("timeout", message=_with_log(f"no reply in {seconds:.3g} s", process))
        if outcome.status in LOST:
            raise self._error(f"sent the status `{outcome.status}`, which only the suite may give")
        aborted = outcome.status == "fatal"
        outcome.signature = signatures.of_fatal(outcome.message) if aborted else ""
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

    def _receive(self, process: Process, seconds: float) -> bytes:
        try:
            return process.receive(seconds, self.meanwhile)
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
    if process.partial_reply:
        message += f" (its reply has no end of line: {process.partial_reply!a})"
    log = signatures.excerpt(process.log, LOG_SHOWN)
    return f"{message}; its stderr ends:\n{log}" if log else message
