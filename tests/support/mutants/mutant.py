"""A mutant: the model with one function replaced, run as a release build would run it."""

import gc
import signal
import sys
import threading
from contextlib import contextmanager, suppress
from types import ModuleType

import refmodel
from refmodel import capabilities
from refmodel.conversion import misuse as conversion_misuse
from refmodel.errors import CaseError, MisuseError
from refmodel.ir.printer import print_op
from refmodel.outcome import Outcome
from refmodel.patterns import misuse
from refmodel.run import rewrite

MUTANTS = {}

HANG_SECONDS = 1.0
LATER_HANG_SECONDS = 0.05
"""CPU time. Once a mutant is known to hang, reducing its case need not wait as long."""


def mutant(driver, owner, attribute, *, order_only=False):
    """Register a function as a bug in `driver`, named after it.

    While a case runs, it stands for `attribute` of `owner`, a class or module of the model. It
    gets the original function first, then that function's arguments. `order_only` marks a mutant
    that breaks no promise and only changes an order, so that `matches-model` may kill it.
    """

    def register(function):
        name = function.__name__
        if name in MUTANTS:
            raise ValueError(f"two mutants are called {name}")
        MUTANTS[name] = Mutant(function, driver, owner, attribute, order_only)
        return function

    return register


class Hang(BaseException):
    """The driver would not have stopped."""


class NoChecks:
    """Stands for a misuse checker, as release builds have no assertions."""

    def __init__(self, *_):
        pass

    def __getattr__(self, _):
        return lambda *_: None


RELEASE_BUILD = [(misuse, "Checker", NoChecks), (conversion_misuse, "ConversionChecker", NoChecks)]


class Mutant:
    """As a `py:` object, whose process dies of an exception and stays stuck in a loop."""

    capabilities = capabilities.ALL

    def __init__(self, bug, driver, owner, attribute, order_only):
        self.name = bug.__name__
        self.driver = driver
        self.order_only = order_only
        self.target = owner, attribute
        self.original = getattr(owner, attribute)
        self.patches = Patches([(*self.target, wrapped(self.original, bug)), *RELEASE_BUILD])

    def run(self, case):
        try:
            return self.outcome(case)
        except Hang:
            threading.Event().wait()

    def outcome(self, case):
        if case.driver != self.driver:
            return refmodel.run(case)
        if case.driver == "verify":
            with self.patches.applied():
                return refmodel.run(case)
        module = refmodel.parse(case.ir)
        try:
            with self.patches.applied():
                outcome = rewrite(case, module)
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


def wrapped(original, wrapper):
    return lambda *arguments, **keywords: wrapper(original, *arguments, **keywords)


class Patches:
    """Like `unittest.mock.patch.object`, which would take longer than many a case."""

    def __init__(self, replacements):
        self._swaps = [
            (holder, attribute, vars(holder).get(attribute), new)
            for owner, attribute, new in replacements
            for holder in _holders(owner, attribute)
        ]

    @contextmanager
    def applied(self):
        try:
            for holder, attribute, _, new in self._swaps:
                setattr(holder, attribute, new)
            yield
        finally:
            for holder, attribute, old, _ in self._swaps:
                if old is not None:
                    setattr(holder, attribute, old)
                elif attribute in vars(holder):  # It was inherited.
                    delattr(holder, attribute)


def _holders(owner, attribute):
    """A function that other modules of the model import by name is replaced there too."""
    if not isinstance(owner, ModuleType):
        return [owner]
    model = [module for name, module in sys.modules.items() if name.startswith("refmodel.")]
    return [each for each in model if vars(each).get(attribute) is getattr(owner, attribute)]


class InProcess:
    """A mutant without a process of its own, with the outcomes that the suite would observe."""

    version = ""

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
