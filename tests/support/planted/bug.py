"""What a planted bug is, and what it can do to a run of the real adapter."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import msgspec

from refmodel import dialect
from refmodel.ir.parser import parse
from refmodel.ir.printer import print_op
from refmodel.outcome import Outcome


class Bug(NamedTuple):
    beside: str  # The known bug, by its name in docs/findings.md.
    law: str
    symptom: str
    spoil: Callable

    @property
    def driver(self):
        return self.law.partition(".")[0]


BUGS = {}


def planted(beside, law, symptom):
    """Register a function that spoils a `Run`."""

    def register(spoil):
        BUGS[spoil.__name__.replace("_", "-")] = Bug(beside, law, symptom, spoil)
        return spoil

    return register


class RealAdapter:
    def __init__(self, command):
        self.command = command
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def exchange(self, request):
        """Its reply to a line. If it dies instead, this process dies in the same way."""
        self._process.stdin.write(request)
        self._process.stdin.flush()
        reply = self._process.stdout.readline()
        if not reply.endswith(b"\n"):
            status = self._process.wait()
            if status < 0:
                die_of(-status)
            sys.exit(status)
        return reply

    def run(self, case):
        request = msgspec.json.encode({"type": "run", "case": case}) + b"\n"
        return msgspec.json.decode(self.exchange(request), type=Outcome)


def die_of(number):
    if number != signal.SIGKILL:
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)


class Run:
    """A case and the real adapter's answer. A bug edits `outcome`, or the IR in `after`."""

    def __init__(self, case, reply, real):
        self.case = case
        self.outcome = msgspec.json.decode(reply, type=Outcome)
        self.real = real

    @cached_property
    def before(self):
        return parse(self.case.ir)

    @cached_property
    def after(self):
        """The IR that a driver left, if it succeeded, may rewrite, and left valid IR."""
        rewrites = self.case.driver == "greedy" or self.case.conversion.mode != "analysis"
        if not (rewrites and self.outcome.status == "success" and self.outcome.verifies):
            return None
        module = parse(self.outcome.ir)
        self._unspoiled = print_op(module, ids=True)
        return module

    @property
    def ops(self):
        return self.after.walk() if self.after else []

    @property
    def casts(self):
        """The driver's casts in the IR afterwards, and the materializations built for them."""
        return [op for op in self.ops if dialect.is_bridge(op)]

    @property
    def replacements(self):
        applied = (each for each in self.outcome.trace if each.result == "applied")
        return [replacement for attempt in applied for replacement in attempt.replacements]

    def lose_events(self, kind):
        self.outcome.events = [event for event in self.outcome.events if event.kind != kind]

    def erase_in_use(self, op):
        op.erase()
        if any(result.uses for result in op.results):
            self.outcome.verifies = False

    def crash(self, like=None):
        """Die of a bad address. With `like`, a known bug's case, die with that bug's backtrace."""
        if like is not None:
            RealAdapter(self.real.command).run(like)
        die_of(signal.SIGSEGV)

    def hang(self):
        sys.stdin.buffer.read()  # The suite sends nothing more until it has a reply.
        sys.exit()

    def reply(self):
        module = vars(self).get("after")
        if module and (text := print_op(module, ids=True)) != self._unspoiled:
            self.outcome.ir = text
        return msgspec.json.encode(self.outcome) + b"\n"


def is_in_cycle(op):
    """Whether the op uses one of its own results, directly or through other ops."""
    seen, pending = set(), [op]
    while pending:
        definers = {operand.defining_op for operand in pending.pop().operands} - {None} - seen
        seen |= definers
        pending += definers
    return op in seen
