"""An installed `mlir-opt`, as the judge of the real ops that the model takes as unregistered."""

from __future__ import annotations

import re
import subprocess
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from conformance.errors import ImplementationError
from conformance.implementations.adapters.mlir.install import BuildError, package_directory
from conformance.storage.cases import unregistered_ops
from refmodel.case import Case
from refmodel.dialect import DIALECTS, dialect_of
from refmodel.ir.core import Operation, Region
from refmodel.ir.parser import parse
from refmodel.ir.printer import print_op
from refmodel.outcome import Outcome

SECONDS = 60
_ERROR = re.compile(r"<stdin>:([0-9]+):[0-9]+: error: (.*)")


class Rejection(NamedTuple):
    op: Operation
    message: str


class StockVerifier:
    """`spec` is an `--impl`. Unless that names an MLIR, the installed one judges, if any."""

    def __init__(self, spec: str = "") -> None:
        kind, _, prefix = spec.partition(":")
        self._prefix = Path(prefix) if kind == "mlir" and prefix else None
        self._verdicts: dict[str, tuple[int, str] | None] = {}

    @cached_property
    def _tool(self) -> Path | None:
        try:
            tools = (root / "bin/mlir-opt" for root in package_directory(self._prefix).parents[2:3])
        except BuildError:
            return None
        return next(filter(Path.is_file, tools), None)

    @cached_property
    def _dialects(self) -> set[str]:
        listing = self._run("--show-dialects").stdout if self._tool else ""
        return set(re.findall(r"\w+", listing.partition(":")[2]))

    def knows(self, name: str) -> bool:
        return dialect_of(name) not in DIALECTS and dialect_of(name) in self._dialects

    def rejection(self, ir: str) -> Rejection | None:
        """None also if the IR has no op that only `mlir-opt` can judge."""
        module = parse(ir)
        if not any(map(self.knows, unregistered_ops(module))):
            return None
        ops = module.walk()
        # MLIR looks up no callee across an unknown op with one region: it might hold symbols.
        for op in ops:
            if len(op.regions) == 1 and not self.knows(op.name):
                op.regions.append(Region(op))
        text = print_op(module)
        if text not in self._verdicts:
            self._verdicts[text] = self._verdict(text)
        if not (verdict := self._verdicts[text]):
            return None
        end = sum(map(len, text.splitlines(keepends=True)[: verdict[0]]))
        begun = sum(op.offset < end for op in parse(text).walk())
        return Rejection(ops[max(begun - 1, 0)], verdict[1])

    def rejection_of_result(self, case: Case, outcome: Outcome) -> Rejection | None:
        """A result is judged only if the input passes."""
        if outcome.ir is None or not outcome.verifies:
            return None
        found = self.rejection(outcome.ir)
        return None if not found or self.rejection(case.ir) else found

    def _verdict(self, text: str) -> tuple[int, str] | None:
        """The line and the message of the first error."""
        done = self._run("--allow-unregistered-dialect", "--mlir-print-op-generic", text=text)
        if error := _ERROR.search(done.stderr):
            return int(error[1]), error[2]
        return (0, f"it ends with status {done.returncode}") if done.returncode else None

    def _run(self, *flags: str, text: str = "") -> subprocess.CompletedProcess[str]:
        command = [str(self._tool), *flags]
        try:
            return subprocess.run(
                command, input=text, capture_output=True, errors="replace", timeout=SECONDS
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise ImplementationError(f"cannot run {self._tool}: {error}") from None
