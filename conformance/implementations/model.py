"""The reference model, run in this process."""

from __future__ import annotations

import gc
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import refmodel
from conformance.implementations.interface import Build
from refmodel.capabilities import ALL
from refmodel.case import Case
from refmodel.outcome import Outcome


def collect_garbage_rarely() -> None:
    """IR is cyclic garbage, on which the default settings spend up to a third of the time."""
    gc.freeze()
    gc.set_threshold(50_000, 5, 2)


class OutOfTime(BaseException):
    """Not derived from `Exception`, so that the interrupted code does not catch it."""


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` in the code within. Only the main thread can be interrupted."""

    def expire(*_: object) -> None:
        raise OutOfTime

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGVTALRM, expire)
    # It repeats, since an exception that is raised within a callback of the collector is lost.
    outer = signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, *outer)
        signal.signal(signal.SIGVTALRM, previous or expire)


class Model:
    name = "refmodel"
    version = refmodel.__version__
    build = Build()
    capabilities = ALL

    def run(self, case: Case) -> Outcome:
        return refmodel.run(case)
