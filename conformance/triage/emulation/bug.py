"""What an emulated bug is, and what its overrides may say about the run that they are in."""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NoReturn

from conformance.implementations.interface import Build
from refmodel.ir.core import Operation
from refmodel.outcome import Attempt, Event, Outcome


@dataclass(frozen=True)
class Bug:
    """Each override replaces one rule of the model, and calls `fire` where that changes a step."""

    name: str
    overrides: tuple[type, ...]
    assertions: tuple[str, ...] = ()  # Words of each assertion that its undefined step trips.
    by_address: bool = False  # Whether it shows depends on where the allocator puts things.


@dataclass
class Run:
    build: Build
    script: Sequence[int] = ()  # What to choose at the first few choices.
    heard: Sequence[Event] = ()  # The implementation's events, for an order that is left open.
    trace: Sequence[Attempt] = ()  # Our own, so far.
    fired: dict[str, None] = field(default_factory=dict)  # An ordered set.
    culprit: str = ""  # The last of them that changed more than what is reported.
    options: list[int] = field(default_factory=list)  # How many each choice had.
    freed: set[Operation] = field(default_factory=set)  # By a rollback.
    merges_in_any_order: bool = False


RUN: ContextVar[Run] = ContextVar("run")


@dataclass
class Stop(Exception):
    """The driver certainly never returns: it loops, or fails an assertion."""

    outcome: Outcome


@dataclass
class Unpredictable(Exception):
    """The emulation ends here, as nobody can say what follows."""

    bug: str
    may_crash: bool  # If not, there are just too many ways on.
    assertions: tuple[str, ...] = ()  # What the step may trip, besides the bug's own assertions.


def fire(bug: str) -> None:
    """The bug has just made the driver do something that the model would not."""
    misreport(bug)
    RUN.get().culprit = bug


def misreport(bug: str) -> None:
    """The bug has only told the listener or the caller something else, and so can break no IR."""
    RUN.get().fired[bug] = None


def hang(bug: str) -> NoReturn:
    fire(bug)
    raise Stop(Outcome("timeout"))


def fail_assertion(bug: str, text: str) -> None:
    """A build with assertions certainly aborts here, on one that has this text. Others go on."""
    if RUN.get().build.assertions:
        fire(bug)
        raise Stop(Outcome("crash", message=text, signature=f"Assertion `{text}' failed"))


def undefined(bug: str, may_crash: bool = True) -> NoReturn:
    """This step has undefined behaviour, such as a read of freed memory."""
    fire(bug)
    raise Unpredictable(bug, may_crash)


def choose(options: int) -> int:
    """Pick one of several ways to go on, as addresses would. Each is tried in a run of its own."""
    run = RUN.get()
    run.options.append(options)
    position = len(run.options) - 1
    return run.script[position] if position < len(run.script) else 0
