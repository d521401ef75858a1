"""What an emulated bug is, and what its overrides may say about the run that they are in."""

from __future__ import annotations

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Literal, NoReturn

from conformance.implementations.interface import Build
from refmodel.outcome import Event

Symptom = Literal["crash", "timeout", "fatal", "dangling", "other casts", "anything"]
"""`dangling` is the outcome that the run goes on to give, but with operands in freed memory.
`other casts` is that outcome with other chains of casts between the same values.
"""


@dataclass(frozen=True)
class Bug:
    """Each override replaces one rule of the model, and calls `fire` where that changes a step."""

    name: str
    overrides: tuple[type, ...]
    needs_assertions: bool = False


@dataclass(frozen=True)
class Hazard:
    """A step with undefined behaviour. `assertions` are parts of the texts of those it can trip."""

    bug: str
    symptoms: tuple[Symptom, ...]
    assertions: tuple[str, ...]


@dataclass
class Run:
    build: Build
    script: Sequence[int] = ()  # What to choose at the first few choices.
    heard: Sequence[Event] = ()  # The implementation's events, for an order that is left open.
    tried: int = 0  # How many patterns the implementation tried.
    fired: dict[str, None] = field(default_factory=dict)  # An ordered set.
    hazards: list[Hazard] = field(default_factory=list)
    options: list[int] = field(default_factory=list)  # How many each choice had.
    visits_in_any_order: bool = False  # Addresses have had a say in the order of the worklist.


RUN: ContextVar[Run] = ContextVar("run")


class Stop(Exception):
    """The emulated driver never returns. With no status, only its hazards say what it does."""

    def __init__(self, status: Literal["crash", "timeout"] | None, assertion: str = "") -> None:
        self.status = status
        self.assertion = assertion


def fire(bug: str) -> None:
    """The bug has just made the driver do something that the model would not."""
    RUN.get().fired[bug] = None


def hang(bug: str) -> NoReturn:
    """The driver is certainly in an endless loop."""
    fire(bug)
    raise Stop("timeout")


def fail_assertion(bug: str, text: str) -> None:
    """A build with assertions certainly aborts here, on one that has this text. Others go on."""
    if RUN.get().build.assertions:
        fire(bug)
        raise Stop("crash", text)


def undefined(bug: str, *symptoms: Symptom, assertions: tuple[str, ...] = ()) -> None:
    """This step may cause these symptoms, the likeliest first. With luck, the run goes on."""
    fire(bug)
    RUN.get().hazards.append(Hazard(bug, symptoms, assertions))


def read_garbage(bug: str) -> NoReturn:
    """The driver goes on with freed or unset memory in place of a value. Anything may follow."""
    undefined(bug, "crash", "anything")
    raise Stop(None)


def choose(options: int) -> int:
    """Pick one of several ways to go on, as addresses would. Each is tried in a run of its own."""
    run = RUN.get()
    run.options.append(options)
    position = len(run.options) - 1
    return run.script[position] if position < len(run.script) else 0
