"""Compiles exported C++, and checks that it behaves as the case does in the MLIR adapter.

    python tests/support/reproducers.py [PREFIX [ENTRY...]]

checks the named entries, or each, of the shipped known-failure file for the MLIR at PREFIX, or
else for the installed one.
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import refmodel
from conformance.export.cpp import export_cpp
from conformance.export.cpp.transcript import transcript
from conformance.implementations import start
from conformance.implementations.adapters.mlir.install import package_directory
from conformance.triage import known
from refmodel.ir.parser import ParseError, parse

HANG_SECONDS = 2
MEMORY_BYTES = 2**31
MODULE = '"builtin.module"'


def release_of(mlir):
    return int(mlir.version.partition(".")[0])


def prefix_under_test():
    prefix = os.environ.get("MLIR_CONFORMANCE_TEST_IMPL", "").partition(":")[2]
    return Path(prefix) if prefix else None


def build(program, folder, prefix=None, name="repro"):
    """Run the command in the program's own first lines."""
    (folder / f"{name}.cpp").write_text(program, encoding="utf-8")
    command = "\n".join(line.removeprefix("//") for line in program.splitlines()[1:3])
    tools = package_directory(prefix).parents[2] / "bin"
    path = f"{tools}{os.pathsep}{os.environ['PATH']}"
    command = command.removesuffix(f" && ./{name}")
    subprocess.run(command, shell=True, check=True, cwd=folder, env=os.environ | {"PATH": path})
    return folder / name


def as_one(programs):
    """One program that runs the one its argument numbers. MLIR's headers are then read once."""
    includes = {line for each in programs for line in each.splitlines() if line[:8] == "#include"}
    parts = [*programs[0].splitlines()[:3], *sorted(includes)]
    for number, program in enumerate(programs):
        body = re.sub(r"^#include.*", "", program, flags=re.MULTILINE).removesuffix("}\n")
        parts += [f"namespace case{number} {{", body, "return 0; } }", "#undef NAMED"]
    mains = ", ".join(f"case{number}::main" for number in range(len(programs)))
    parts.append(f"int (*mains[])() = {{{mains}}};")
    return "\n".join([*parts, "int main(int, char **argv) { return mains[atoi(argv[1])](); }"])


def _limit():
    resource.setrlimit(resource.RLIMIT_CPU, (HANG_SECONDS, HANG_SECONDS + 1))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def observe(*command):
    """What a program prints; or `crash`, `timeout` or `fatal` if it does not get to its end."""
    result = subprocess.run(command, capture_output=True, errors="replace", preexec_fn=_limit)
    if result.returncode == -24 or re.search("out of memory|bad_alloc", result.stderr):
        return ["timeout"]
    if "LLVM ERROR" in result.stderr:
        return ["fatal"]
    report, module, ir = result.stdout.partition(MODULE)
    if "verifier: invalid" in report and "status: " in report:
        return report.splitlines() + _readable(module + ir)  # Freeing such IR may crash.
    return ["crash"] if result.returncode else report.splitlines() + _readable(module + ir)


def _readable(ir):
    try:
        return str(parse(ir)).splitlines() if ir else []
    except ParseError:
        return []


def behaves_as(case, outcome, observed):
    if outcome.status in ("crash", "timeout", "fatal"):
        return observed == [outcome.status]
    if outcome.ir is not None and not _readable(outcome.ir):
        return "verifier: invalid" in observed
    expected = list(transcript(case, outcome))
    if case.driver != "verify" and outcome.ir is None:
        observed = observed[: len(expected)]
    # The order of a conversion's materializations, and so of their events, varies between runs.
    return _without_order(expected) == _without_order(observed)


def _without_order(lines):
    events = sorted(line for line in lines if line.startswith("listener: "))
    return events + [line for line in lines if not line.startswith("listener: ")]


def main(prefix=None, *names):
    with start(f"mlir:{prefix}" if prefix else "mlir", HANG_SECONDS) as mlir:
        entries = [e for e in known.shipped_for(mlir).entries if e.name in names or not names]
        shown = 0
        for entry in entries:
            case, program = entry.case, export_cpp(entry.case, release_of(mlir))
            with tempfile.TemporaryDirectory() as folder:
                built = build(program, Path(folder), prefix and Path(prefix))
                observed = observe(built)
                # A program of its own may get the same addresses every time, so one run can do.
                varies = entry.law.endswith(".deterministic") and not all(
                    behaves_as(case, refmodel.run(case), observe(built)) for _ in range(50)
                )
            if varies:
                verdict = "shows the fault in some run"
                shown += 1
            elif not behaves_as(case, mlir.run(case), observed):
                verdict = "DIFFERS FROM THE ADAPTER"
            elif behaves_as(case, refmodel.run(case), observed):
                verdict = "SHOWS NO FAULT"
            else:
                verdict = "shows the fault"
                shown += 1
            print(f"{entry.name}: {len(program.splitlines())} lines, {verdict}", flush=True)
    print(f"MLIR {mlir.version}: {shown} of {len(entries)} reproducers show their fault")
    return 0 if entries and shown == len(entries) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
