"""Compiles exported C++, and checks that it behaves as the case does in the MLIR adapter.

    python tests/support/reproducers.py [PREFIX [ENTRY...]]

checks the named bugs, or each listed one, on the MLIR at PREFIX, or else on the installed one. A
program must show its fault if the case breaks its law in the adapter. For a bug of determinism, two
runs must differ.
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
from itertools import pairwise, takewhile
from pathlib import Path

import refmodel
from conformance.evidence.trial import Trial
from conformance.export.cpp import export_cpp
from conformance.export.cpp.transcript import transcript
from conformance.implementations import start
from conformance.implementations.adapters.mlir.build import POISON
from conformance.implementations.adapters.mlir.build import build as build_with_cmake
from conformance.implementations.adapters.mlir.install import build_settings, package_directory
from conformance.laws import LAWS
from conformance.triage import known
from conformance.triage.checking import check
from refmodel.capabilities import supports
from refmodel.dialect import MATERIALIZATIONS
from refmodel.ir.parser import ParseError, parse
from refmodel.ir.traits import CAST

HANG_SECONDS = 2
MEMORY_BYTES = 2**31
MODULE = '"builtin.module"'
REPLACED_CAST = f"listener: replaced {CAST}"
RUNS = 30
"""How often a result that depends on addresses gets the chance to differ."""
POISONED = os.environ | dict(setting.split("=", 1) for setting in POISON.split())
GOOGLETEST = Path("/usr/src/googletest/googletest")


def release_of(mlir):
    return int(mlir.version.partition(".")[0])


def prefix_under_test():
    prefix = os.environ.get("MLIR_CONFORMANCE_TEST_IMPL", "").partition(":")[2]
    return Path(prefix) if prefix else None


def build(program, folder, prefix=None, name="repro"):
    """Run the command in the program's own first lines."""
    (folder / f"{name}.cpp").write_text(program, encoding="utf-8")
    package = package_directory(prefix)
    tools = package.parents[2] / "bin"
    if not (tools / "llvm-config").exists():
        return _build_as_the_adapter(package, folder / name)
    comment = takewhile(lambda line: POISON not in line, program.splitlines()[1:])
    command = "\n".join(line.removeprefix("//") for line in comment)
    path = f"{tools}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(command, shell=True, check=True, cwd=folder, env=os.environ | {"PATH": path})
    return folder / name


def _build_as_the_adapter(package, program):
    """Such an MLIR may have a C++ library of its own, so GoogleTest is built from source."""
    sources, settings = [program.with_suffix(".cpp")], build_settings(package)
    if program.name == "test":
        sources += GOOGLETEST / "src/gtest-all.cc", GOOGLETEST / "src/gtest_main.cc"
        settings["CMAKE_CXX_FLAGS"] = f"-I{GOOGLETEST} -I{GOOGLETEST}/include"
    build_with_cmake(settings | {"PROGRAM_SOURCES": ";".join(map(str, sources))}, program)
    return program


def as_one(programs):
    """One program that runs the one its argument numbers. MLIR's headers are then read once."""
    includes = {line for each in programs for line in each.splitlines() if line[:8] == "#include"}
    parts = [*programs[0].splitlines()[:4], *sorted(includes)]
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
    result = subprocess.run(
        command, capture_output=True, errors="replace", preexec_fn=_limit, env=POISONED
    )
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
    if outcome.status in ("crash", "timeout"):  # Undefined behaviour may end in either.
        return observed in (["crash"], ["timeout"])
    if outcome.status == "fatal":
        return observed == ["fatal"]
    if outcome.ir is not None and not _readable(outcome.ir):
        return "verifier: invalid" in observed
    expected = list(transcript(case, outcome))
    if case.driver != "verify" and outcome.ir is None:
        observed = observed[: len(expected)]
    return _comparable(case, expected) == _comparable(case, observed)


def _comparable(case, lines):
    """The events keep their order, except where MLIR's order depends on addresses."""
    events = [line for line in lines if line.startswith("listener: ")]
    fixed = _events_in_fixed_order(case, events)
    return events[:fixed], sorted(events[fixed:]), [line for line in lines if line not in events]


def _events_in_fixed_order(case, events):
    """Those before a conversion's first materialization, and all unless blocks merge twice."""
    if case.driver == "conversion":
        starts = [(f"listener: inserted {name}", REPLACED_CAST) for name in MATERIALIZATIONS]
        return next((n for n, pair in enumerate(pairwise(events)) if pair in starts), len(events))
    merges = case.driver == "greedy" and case.greedy.simplify == "aggressive"
    return 0 if merges and events.count("listener: block-erased") > 1 else len(events)


def listed_bugs(mlir):
    """From release 22 on, every bug of 22 and later: a day of trunk may have any of them."""
    names = ["mlir-22", "mlir-24"] if release_of(mlir) >= 22 else []
    files = [*map(known.load, names), known.shipped_for(mlir)]
    entries = {entry.name: entry for file in files for entry in file.entries}
    return [
        entry
        for _, entry in sorted(entries.items())
        if supports(mlir.capabilities, entry.case)
        if mlir.build.assertions or not entry.needs_assertions
    ]


def breaks(mlir, entry):
    """Whether the entry's case breaks one of its laws in the adapter."""
    if is_about_determinism(entry):
        return varies(lambda: mlir.reset() or mlir.run(entry.case).ir)
    return bool(check(Trial(entry.case, mlir), [LAWS[law] for law in entry.laws]).violations)


def is_about_determinism(entry):
    return entry.law.endswith(".deterministic")


def varies(result):
    first = result()
    return any(result() != first for _ in range(RUNS))


def verdict(mlir, entry, *command):
    """What is wrong is in capitals."""
    if is_about_determinism(entry):
        shows = varies(lambda: _comparable(entry.case, observe(*command)))
    else:
        observed = observe(*command)
        if not behaves_as(entry.case, mlir.run(entry.case), observed):
            return "DIFFERS FROM THE ADAPTER"
        shows = not behaves_as(entry.case, refmodel.run(entry.case), observed)
    if breaks(mlir, entry):
        return "shows the fault" if shows else "SHOWS NO FAULT"
    return "keeps the law, as in the adapter" + ", but differs from the model" * shows


def main(prefix=None, *names):
    spec = f"mlir:{prefix}" if prefix else "mlir"
    with start(spec, HANG_SECONDS) as mlir, tempfile.TemporaryDirectory() as folder:
        entries = [entry for entry in listed_bugs(mlir) if entry.name in names or not names]
        programs = [export_cpp(entry.case, release_of(mlir)) for entry in entries]
        built = build(as_one(programs), Path(folder), prefix and Path(prefix))
        verdicts = []
        for number, entry in enumerate(entries):
            verdicts.append(verdict(mlir, entry, built, str(number)))
            print(f"{entry.name}: {verdicts[-1]}", flush=True)
    print(f"MLIR {mlir.version}: {verdicts.count('shows the fault')} of {len(entries)} show")
    return any(each.isupper() for each in verdicts)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
