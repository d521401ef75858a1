"""A mutant: the model with one part overridden, run as a release build would run it."""

import gc
import re
import signal
import threading
from contextlib import contextmanager, suppress

import refmodel
from conformance.implementations.interface import Build
from refmodel import capabilities, checks, quirks
from refmodel.checks.greedy import CheckedDriver
from refmodel.errors import CaseError, MisuseError
from refmodel.ir.printer import print_op
from refmodel.outcome import Outcome
from refmodel.rewriting.parts import Parts
from refmodel.run import rewrite

MUTANTS = {}

CHECKS = (*checks.FUEL, CheckedDriver)
"""No check on the patterns. But a driver that erases its own region would crash in any build."""

HANG_SECONDS = 1.0
LATER_HANG_SECONDS = 0.05
"""CPU time. Once a mutant is known to hang, reducing its case need not wait as long."""


def mutants_of(driver, *, lawful=False):
    """A decorator that registers a subclass of a part as a bug in `driver`.

    The class `MoveGoesUnheard` becomes the mutant `move_goes_unheard`. `lawful` is for mutants
    that break no promise, such as by only changing an order, so that `matches-model` may kill them.
    """

    def register(override):
        name = re.sub(r"\B(?=[A-Z])", "_", override.__name__).lower()
        if name in MUTANTS:
            raise ValueError(f"two mutants are called {name}")
        MUTANTS[name] = Mutant(name, driver, override, lawful)
        return override

    return register


class Hang(BaseException):
    """The driver would not have stopped."""


class Mutant:
    """As a `py:` object, whose process dies of an exception and stays stuck in a loop."""

    capabilities = capabilities.ALL

    def __init__(self, name, driver, override, lawful):
        self.name = name
        self.driver = driver
        self.lawful = lawful
        # The fuel wraps the bug. One that spans two parts lists the other override in `also`.
        self.parts = Parts(*quirks.ALL, override, *getattr(override, "also", ()), *CHECKS)
        [part] = override.__bases__
        self.methods = {
            (part, method)
            for method, value in vars(override).items()
            if callable(value) and hasattr(part, method)
        }

    def run(self, case):
        try:
            return self.outcome(case)
        except Hang:
            threading.Event().wait()

    def outcome(self, case):
        if case.driver != self.driver:
            return refmodel.run(case)
        if case.driver == "verify":
            return refmodel.run(case, self.parts)
        module = refmodel.parse(case.ir)
        try:
            outcome = rewrite(case, module, self.parts)
        except MisuseError as error:
            raise RuntimeError(f"undefined behaviour: {error}") from None
        except CaseError:  # The model's own bounds on rewriting.
            raise Hang from None
        if case.has_specified_ir(outcome.status, outcome.failure):
            outcome.verifies = False
            with suppress(Exception):  # The IR may be too broken to be written down.
                outcome.ir = print_op(module, ids=True)
                outcome.verifies = not refmodel.verify(module)
        return outcome


class InProcess:
    """A mutant without a process of its own, with the outcomes that the suite would observe."""

    version = ""
    build = Build()

    def __init__(self, mutant, seconds=HANG_SECONDS):
        self.mutant = mutant
        self.name = mutant.name
        self.capabilities = mutant.capabilities
        self._seconds = seconds

    def run(self, case):
        try:
            with _cpu_limit(self._seconds):
                return self.mutant.outcome(case)
        except Hang:
            self._seconds = LATER_HANG_SECONDS
            return Outcome("timeout")
        except Exception as error:
            return Outcome("crash", message=repr(error))


@contextmanager
def _cpu_limit(seconds):
    def expire(*_):
        raise Hang

    signal.signal(signal.SIGPROF, expire)
    gc.disable()  # A full collection can take long enough to look like a hang.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        gc.enable()
