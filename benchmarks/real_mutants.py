"""Breaks real MLIR in random places, one at a time, and tells how many the suite catches.

A mutant is a private copy of the adapter, in which one call of MLIR's is dropped or one branch is
forced. It counts only if it changes the outcome of a screening case. Times are CPU seconds of the
suite and both builds, up to the first finding and before that is reduced.

The results are kept under --out. A later run goes on from them, and tries the survivors again if
it has more --seconds.
"""

import argparse
import math
import re
import statistics
import sys
from collections import Counter
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest import mock

import msgspec
import psutil
from harness_runs import cpu_seconds
from machine_code import BASE, Breakpoints, built_adapter, demangled, functions, spec
from msgspec.structs import replace

import refmodel
from conformance.errors import ImplementationError
from conformance.evidence.timeouts import LONG_WAIT
from conformance.implementations import start
from conformance.implementations.model import collect_garbage_rarely
from conformance.runner import sources
from conformance.runner.diff import Diff
from conformance.runner.pipeline import Pipeline
from conformance.runner.session.plan import select
from conformance.runner.tally import Tally
from conformance.triage.baseline import Comparison
from conformance.triage.emulation import EMULATED, explain
from refmodel.capabilities import supports
from refmodel.case import DRIVERS
from refmodel.ir.traits import CAST
from refmodel.outcome import LOST

NOP, RETURN, RESULT_IS_ZERO = b"\x90", b"\xc3", b"\x31\xc0"
SHORT_JUMP, NEAR_JUMP = b"\xeb", b"\x90\xe9"
TAIL_CALL = re.compile(r"jmp +(\w+ <[^+]+>|\*\w*\(%\w+\))$")
CANDIDATES_FOR_ONE = 5
MOST_SCREENED = 1500
FRESH_RUNS = 20
TIMEOUT = 3  # In place of 10 seconds, each of which a mutant that hangs would cost many times.
LAWS = select("", exact=False)


class Mutant(NamedTuple):
    function: str
    edit: str
    address: int
    patch: bytes
    needs: set[int]  # Only a case that executes all these addresses can notice it.

    def written_beside(self, program):
        code, at = bytearray(program.read_bytes()), self.address - BASE
        code[at : at + len(self.patch)] = self.patch
        (copy := program.with_name("mutant")).unlink(missing_ok=True)
        copy.write_bytes(code)
        copy.chmod(0o700)
        return copy


def mutants_of(function):
    for each in function.code:
        at, size, text = each
        edits = []
        if text.startswith("call"):
            edits = [("drop", RESULT_IS_ZERO.ljust(size, NOP), at)]
        elif TAIL_CALL.match(text):
            edits = [("drop", RETURN, at)]
        elif each.target and not text.startswith("jmp"):
            always = SHORT_JUMP if size == 2 else NEAR_JUMP
            edits = [("always", always, at + size), ("never", NOP * size, each.target)]
        for how, patch, otherwise in edits:
            edit = f"+{at - function.code[0].address:#x}: {how} {' '.join(text.split())}"
            yield Mutant(function.name, edit, at, patch, {at, otherwise})


def outcome_of(implementation, case, patience=None):
    """All that it answers, except for messages and what MLIR leaves unspecified."""
    try:
        outcome = implementation.run(case, patience)
    except ImplementationError:
        return refmodel.Outcome("crash")
    if any(event.kind == "replaced" and event.name == CAST for event in outcome.events):
        # Addresses decide the order of materializations, and so which of the casts are modified.
        outcome.events = sorted((e.kind, e.op) for e in outcome.events if e.kind != "modified")
    is_specified = case.has_specified_ir(outcome.status, outcome.failure)
    return replace(outcome, message="", ir=outcome.ir if is_specified else None)


class Screen:
    """Cases on which MLIR gives a steady answer, and the watched addresses that each executes."""

    def __init__(self, program, mutants, cases, seed):
        self._program, self._mutants, self._count, self._seed = program, mutants, cases, seed

    @cached_property
    def _runs(self):
        points = Breakpoints(self._program, (at for each in self._mutants for at in each.needs))
        runs = []
        with start(points.spec) as watched, start(spec(self._program)) as plain:
            for seed, _ in islice(sources.fuzz_plan(LAWS, f"screen/{self._seed}"), self._count):
                case = sources.case_of(seed, plain.capabilities)
                with suppress(refmodel.CaseError):
                    refmodel.run(case)
                    if not supports(plain.capabilities, case):
                        continue
                    outcome = outcome_of(plain, case, LONG_WAIT)
                    if outcome.status in LOST or outcome.verifies is False:
                        plain.reset()
                        continue
                    is_steady, reached = outcome_of(watched, case) == outcome, points.reached()
                    runs += [(case, outcome, reached)] * is_steady
        return runs

    def result(self, mutant, copy):
        """What the mutant does to the first case that it changes, and that case."""
        reaching = [(case, right) for case, right, reached in self._runs if mutant.needs <= reached]
        if not reaching:
            return "not reached", None
        with start(spec(copy), TIMEOUT) as mutated, start(spec(self._program)) as plain:
            for case, right in reaching[:MOST_SCREENED]:
                if (wrong := outcome_of(mutated, case)) == right:
                    continue
                mutated.reset()
                recurs = wrong.status in LOST or outcome_of(mutated, case) != right
                if recurs and _is_steady(plain, case, right):
                    return "dies" if wrong.status in LOST else "answers otherwise", case
        return "changes nothing", None


def _is_steady(mlir, case, outcome):
    """Some outcomes depend on addresses, which even a harmless mutant moves."""
    for _ in range(FRESH_RUNS):
        mlir.reset()
        if outcome_of(mlir, case) != outcome:
            return False
    known = explain(case, mlir.run(case), frozenset(EMULATED), mlir.capabilities, mlir.build)
    return not (known and (known.varies or known.undefined))


class Search(msgspec.Struct):
    seconds: float = 0
    cases: int = 0
    finding: str = ""


class Record(msgspec.Struct):
    function: str
    effect: str
    case: refmodel.Case | None
    fuzz: Search = msgspec.field(default_factory=Search)
    diff: Search = msgspec.field(default_factory=Search)


class Done(BaseException):
    """Leaves the suite, with its first finding if there is one."""


def fuzz(old, new, tally, seed):
    sources.fuzz(Pipeline(new, LAWS, tally, baseline=old), seed, math.inf)


def diff(old, new, tally, seed):
    with mock.patch.object(Comparison, "reduce", lambda _, change: change):
        sources.compare(Diff((old, new), tally), DRIVERS, seed, range(sys.maxsize), math.inf)


def search(command, program, copy, seed, seconds):
    result, started = Search(), cpu_seconds()

    def watch(results):
        report = results.report
        result.cases += report.cases
        for finding in report.findings + report.changes * (command is diff):
            raise Done(finding.breach)
        for problem in report.problems:
            raise Done(f"problem: {problem.message[:200]}")
        running = sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children())
        if cpu_seconds() + running - started >= seconds:
            raise Done

    with start(spec(program), TIMEOUT) as old, start(spec(copy), TIMEOUT) as new:
        try:
            command(old, new, Tally(watch), seed)
            result.finding = "the driver was given up"
        except Done as done:
            result.finding = str(done)
    result.seconds = round(cpu_seconds() - started, 2)
    return result


def summarize(records):
    print(dict(Counter(record.effect for record in records)))
    for effects in ("dies", "answers otherwise"), ("answers otherwise",):
        counted = [record for record in records if record.effect in effects]
        for command in ("fuzz", "diff") if counted else ():
            searches = [getattr(record, command) for record in counted]
            times = [each.seconds for each in searches if each.finding] or [float("nan")]
            within = {limit: sum(each <= limit for each in times) for limit in (10, 60)}
            print(
                f"{' or '.join(effects)}: {command} catches "
                f"{sum(bool(each.finding) for each in searches)} of {len(counted)}, "
                f"median {statistics.median(times):.1f} s, within so many seconds: {within}"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", default="0")
    parser.add_argument("--mutants", type=int, default=200, help="How many that change an outcome.")
    parser.add_argument("--cases", type=int, default=6000, help="How many to screen with.")
    parser.add_argument("--seconds", type=float, default=60, help="For each mutant and command.")
    parser.add_argument("--out", type=Path, default=Path("conformance-out/machine-code"))
    options = parser.parse_args()
    collect_garbage_rarely()
    program = built_adapter(options.out)
    every = [each for f in functions(program) if not f.is_left_out for each in mutants_of(f)]
    Random(options.seed).shuffle(every)
    mutants = every[: options.mutants * CANDIDATES_FOR_ONE]
    screen = Screen(program, mutants, options.cases, options.seed)
    path = program.with_name(f"seed-{options.seed}.json")
    records = msgspec.json.decode(path.read_bytes(), type=list[Record]) if path.exists() else []
    for number, mutant in enumerate(mutants):
        if sum(bool(record.case) for record in records[:number]) == options.mutants:
            break
        copy = mutant.written_beside(program)
        if number == len(records):
            records.append(Record(mutant.function, *screen.result(mutant, copy)))
        record, seed = records[number], f"{options.seed}/{number}"
        for command in fuzz, diff:
            earlier = getattr(record, command.__name__)
            if record.case and not earlier.finding and earlier.seconds < options.seconds:
                found = search(command, program, copy, seed, options.seconds)
                setattr(record, command.__name__, found)
        path.write_bytes(msgspec.json.encode(records))
        if record.case:
            edit = re.sub(r"_Z\w+", lambda symbol: demangled(symbol[0])[0][:60], mutant.edit)
            print(f"{number}: {mutant.function[:100]} at {mutant.address:#x} {edit}")
            print(f"    {record.effect}; fuzz: {record.fuzz}; diff: {record.diff}", flush=True)
    print(f"{len(records)} of {len(every)} possible mutants")
    summarize(records)


if __name__ == "__main__":
    main()
