"""Small cases, and the command line run in this process or in one of its own."""

import json
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

from click.testing import CliRunner

from conformance.cli import main
from conformance.implementations.interface import Build
from conformance.reports.results import Results
from conformance.runner.pipeline import Pipeline
from conformance.runner.session.plan import select
from conformance.runner.tally import Tally
from conformance.storage import files
from conformance.storage.cases import completed
from conformance.triage.emulation import Emulator
from refmodel.capabilities import ALL
from refmodel.case import Case, Legality, Target
from refmodel.patterns import language as steps
from refmodel.patterns import references as ref

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
SAMPLES = HERE / "format-1"
COMMAND = [sys.executable, "-P", "-m", "conformance"]
PATIENCE = 120


def module(body):
    return f'"builtin.module"() ({{\n{body}\n}}) : () -> ()\n'


def function(body, signature="()"):
    return f'"hi.func"() ({{\n{body}\n"lo.yield"() : () -> ()\n}}) : {signature} -> ()'


def make_case(driver, body, **fields):
    return completed(Case(driver=driver, ir=module(body), **fields), Path("test"))


NOISE = "\n".join(f'%n{n} = "lo.op"() : () -> i32' for n in range(6))
VALID = make_case("verify", function(NOISE))
CAPTURING = make_case("verify", function(f"{NOISE}\n" + function('"lo.op"(%n0) : (i32) -> ()')))
MARK = steps.Pattern("mark", "hi.op", (steps.Modify(attributes={"marked": "unit"}),))
RENAME = steps.Pattern(
    "rename",
    "hi.op",
    (
        steps.Create("lo.op", (ref.Adaptor(),), (ref.TypesOf(ref.Results()),)),
        steps.Replace((ref.Results(ref.Created(0)),)),
    ),
)
ILLEGAL = Target(dialects={"lo": Legality("legal")}, ops={"hi.op": Legality("illegal")})
BODY = function(f'{NOISE}\n"hi.op"(%n0) : (i32) -> ()')
LOWERED = make_case("conversion", BODY, patterns=(RENAME,), target=ILLEGAL)
ROLLED_BACK = make_case("conversion", BODY, patterns=(MARK,), target=ILLEGAL)


def saved(case, path):
    files.write(Path(path), files.to_json(case))
    return str(path)


def faulty(name):
    """The `--impl` of a driver in faulty_drivers.py, for a run whose PYTHONPATH has this folder."""
    return f"py:faulty_drivers:{name}"


def misbehaving(mode):
    return "cmd:" + shlex.join([sys.executable, "-S", str(HERE / "misbehaving_adapter.py"), mode])


class Emulating:
    """Stands for MLIR 22 with some of its bugs, and perhaps with a further fault."""

    name, version, capabilities, build = "mlir", "22.1.8", ALL, Build()

    def __init__(self, *bugs, tamper=lambda outcome: None):
        self._emulator, self._tamper = Emulator(frozenset(bugs)), tamper

    def run(self, case):
        outcome = self._emulator.run(case)
        self._tamper(outcome)
        return outcome


class EndsWith(Emulating):
    """It has the bug, and does something else where the emulation would die."""

    def __init__(self, bug, end):
        super().__init__(bug)
        self._end = end

    def run(self, case):
        outcome = super().run(case)
        return self._end(case) if outcome.status == "crash" else outcome


def processed(implementation, *cases, known=(), baseline=None, keyword=""):
    """The report of some cases that went through the pipeline."""
    results = Results()
    tally = Tally(results.merge)
    pipeline = Pipeline(implementation, select(keyword, exact=False), tally, known, baseline)
    for case in cases:
        pipeline.process(case, pipeline.laws)
    tally.flush()
    return results.report


def cli(*arguments):
    """An exception that the command lets through, which a user sees as a traceback, is raised."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def session(*arguments):
    """`run`, `fuzz` or `diff` without workers: its result and its report."""
    result = cli(*arguments, "-n", 0)
    return result, read_report()


def read_report(folder="conformance-out"):
    return json.loads(Path(folder, "report.json").read_text())


def replay_command(output):
    [line, *_] = (line for line in output.splitlines() if line.startswith("Replay: "))
    return shlex.split(line)[2:]


def launch(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # A shell's background job inherits an ignored SIGINT, which a user's terminal does not.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes, **options)


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value
