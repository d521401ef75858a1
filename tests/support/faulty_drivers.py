"""The model with one fault each, made from outside so that they outlast changes within it."""

import os
import time
from pathlib import Path
from types import SimpleNamespace

import refmodel
from refmodel.capabilities import ALL
from refmodel.ir.printer import print_op
from refmodel.outcome import Outcome


class Faulty:
    version = "1"

    def __init__(self, tamper, capabilities=ALL):
        self.name = tamper.__name__
        self.capabilities = capabilities
        self._tamper = tamper

    def run(self, case):
        if folder := os.environ.get("FAULTY_DRIVERS_SIGN_IN"):
            Path(folder, f"{os.getpid()} {os.getppid()}").touch()
        outcome = refmodel.run(case)
        return self._tamper(case, outcome) or outcome


@Faulty
def correct(case, outcome):
    print("Prints do not disturb the protocol.")


verifier_only = Faulty(lambda case, outcome: None, {"verify"})


@Faulty
def no_isolation(case, outcome):
    return Outcome("success") if outcome.failure == "isolation" else None


@Faulty
def no_checks(case, outcome):
    return Outcome("success") if outcome.failure in ("isolation", "dominance") else None


@Faulty
def leaky_rollback(case, outcome):
    """A failed conversion leaves a mark on the ops that patterns were applied to."""
    if outcome.failure == "illegal-op" and outcome.ir:
        touched = {attempt.op for attempt in outcome.trace if attempt.result == "applied"}
        module = refmodel.parse(outcome.ir)
        for op in module.walk():
            if op.id in touched:
                op.attributes = {**op.attributes, "left": "unit"}
        outcome.ir = print_op(module, ids=True)


@Faulty
def crashes(case, outcome):
    if outcome.failure == "isolation":
        os._exit(70)


@Faulty
def remembers(case, outcome):
    """Once it has seen a valid case with six `lo.op`s, it accepts anything."""
    SEEN.append(case.ir.count('"lo.op"') == 6 and outcome.status == "success")
    return Outcome("success") if any(SEEN) else None


@Faulty
def varies_by_process(case, outcome):
    """As if by memory addresses, only every third process misses a fault of isolation."""
    processes = len(os.listdir(os.environ["FAULTY_DRIVERS_SIGN_IN"]))
    return Outcome("success") if outcome.failure == "isolation" and processes % 3 == 1 else None


SEEN = []
asserts = SimpleNamespace(capabilities=ALL, run=lambda case: os._exit(70))


@Faulty
def hangs(case, outcome):
    if outcome.failure == "isolation":
        time.sleep(600)
