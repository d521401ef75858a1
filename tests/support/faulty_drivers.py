"""The model with one fault each, made from outside so that they outlast changes within it."""

import os
import random
import signal
import time
import zlib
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


correct_twin = correct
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


@Faulty
def aborts(case, outcome):
    return Outcome("fatal", message="cannot convert") if case.driver == "conversion" else None


@Faulty
def gives_up(case, outcome):
    if case.driver == "conversion":
        return Outcome("failure", ir=case.ir, failure="illegal-op", verifies=True)
    return None


@Faulty
def declines_conversions(case, outcome):
    return Outcome("unsupported") if case.driver == "conversion" else None


@Faulty
def declines_invalid_ir(case, outcome):
    return Outcome("unsupported") if outcome.status == "failure" else None


@Faulty
def declines_rarely(case, outcome):
    return Outcome("unsupported") if zlib.crc32(case.ir.encode()) % 25 == 0 else None


@Faulty
def hangs_when_warm(case, outcome):
    SEEN.append(False)
    if len(SEEN) > 1:
        time.sleep(600)


@Faulty
def no_isolation_in_graphs(case, outcome):
    """The same symptom as `no_isolation`, with a narrower cause."""
    is_missed = outcome.failure == "isolation" and '.graph"' in case.ir
    return Outcome("success") if is_missed else None


@Faulty
def no_dominance(case, outcome):
    return Outcome("success") if outcome.failure == "dominance" else None


@Faulty
def no_isolation_at_times(case, outcome):
    return Outcome("success") if outcome.failure == "isolation" and random.random() < 0.4 else None


@Faulty
def two_assertions(case, outcome):
    if outcome.failure in ("isolation", "dominance"):
        print(f"x: a.cpp:1: void check(): Assertion `{outcome.failure}' failed.", flush=True)
        os._exit(134)


@Faulty
def accepts_when_warm(case, outcome):
    SEEN.append(True)
    return Outcome("success") if len(SEEN) > 1 else None


@Faulty
def crashes_on_conversions(case, outcome):
    if case.driver == "conversion":
        os.kill(os.getpid(), signal.SIGKILL)


@Faulty
def crashes_once(case, outcome):
    """On its tenth case, and never again in any process: no sequence of cases brings it back."""
    SEEN.append(True)
    if len(SEEN) == 10 and not Path("has-crashed").exists():
        Path("has-crashed").touch()
        os.kill(os.getpid(), signal.SIGKILL)


@Faulty
def stalls(case, outcome):
    SEEN.append(True)
    time.sleep(1.5 * (len(SEEN) % 10 == 0))


@Faulty
def never_says_replaced(case, outcome):
    outcome.events = [event for event in outcome.events if event.kind != "replaced"]


@Faulty
def always_says_changed(case, outcome):
    outcome.changed = outcome.changed if outcome.changed is None else True


without_conversion = Faulty(correct._tamper, {name for name in ALL if "conversion" not in name})
flawless_mlir = SimpleNamespace(
    name="mlir", version="24.0.0git", capabilities=ALL, run=refmodel.run
)
