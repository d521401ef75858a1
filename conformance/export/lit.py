"""A case without patterns as a test for lit and FileCheck, which runs `mlir-opt` or `xdsl-opt`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from conformance.evidence.trial import Trial
from conformance.export.expectation import DoesNotFit, expected_ir
from conformance.export.stock_ops import as_real_ops, with_twins_only
from conformance.laws import Harm, harm_of, sentence_for
from refmodel.case import Case, GreedyConfig
from refmodel.ir.core import Block, Operation
from refmodel.ir.parser import parse
from refmodel.ir.printer import Printer, print_op, print_with
from refmodel.ir.verifier import verify


class Tool(NamedTuple):
    name: str
    generic: str  # The option that prints the generic form.
    checker: str
    rejection: str  # What it prints about invalid IR.


TOOLS = {
    "mlir": Tool("mlir-opt", "--mlir-print-op-generic", "FileCheck", "error:"),
    "xdsl": Tool("xdsl-opt", "--print-op-generic", "filecheck", "{{ParseError|VerifyException}}"),
}

Run = Callable[[Case], tuple[Trial, Sequence[str]]]
"""Runs a case on the implementation, and gives the laws that it breaks, the worst first."""


def export_lit(case: Case, implementation: str, run: Run) -> str:
    """The case is adapted to the stock tool's ops, and must then fail as it did before."""
    tool = TOOLS[implementation]
    advice = "Use --gtest" if implementation == "mlir" else "Use --pytest"
    if case.patterns or case.driver not in ("verify", "greedy"):
        raise DoesNotFit(f"--lit is for a verify or greedy case without patterns. {advice}")
    broken = run(case)[1]
    if broken and harm_of(broken[0]) == Harm.NOTIFICATION:
        raise DoesNotFit(f"{tool.name} prints nothing that {broken[0]} is about. {advice}")
    trial, laws = run(_for_the_tool(case, implementation))
    laws = [law for law in laws if harm_of(law) != Harm.NOTIFICATION]
    if broken and broken[0] not in laws:
        raise DoesNotFit(f"{broken[0]} holds with the ops and options of {tool.name}. {advice}")
    command = f"{tool.name} %s --allow-unregistered-dialect {tool.generic}"
    checks = ['"builtin.module"']
    if case.driver == "verify" and trial.model.status != "success":
        command, checks = f"not {command} 2>&1", [tool.rejection]
    elif case.driver == "greedy":
        command += f" {_mlir_pass(trial) if implementation == 'mlir' else _xdsl_pass(trial)}"
        if expected := expected_ir(trial, laws):
            _refuse_stock_patterns(trial, implementation)
            checks = list(_lines_of(as_real_ops(expected)))
    purpose = [f"// {sentence_for(law)}" for law in laws[:1]]
    return _file(f"{command} | {tool.checker} %s", purpose, checks, as_real_ops(trial.before))


def _for_the_tool(case: Case, implementation: str) -> Case:
    original = parse(case.ir)
    module = with_twins_only(original)
    if {fault.kind for fault in verify(module)} != {fault.kind for fault in verify(original)}:
        raise DoesNotFit(f"{TOOLS[implementation].name} has no ops with the traits of the case's")
    given = case.greedy
    if implementation == "mlir":
        config = GreedyConfig(
            top_down=given.top_down,
            max_iterations=given.max_iterations,
            max_rewrites=given.max_rewrites,
            simplify=given.simplify,
        )
    else:
        config = GreedyConfig(
            top_down=True,
            max_iterations=None,
            fold=given.fold,
            merge_constants=False,
            simplify="normal",
        )
    return replace(case, ir=print_op(module, ids=True), greedy=config, listener=False, claims=())


def _mlir_pass(trial: Trial) -> str:
    """No pattern is called `none`, so only the driver's own work is left."""
    config = trial.case.greedy
    options = {
        "enable-patterns": "none",
        "top-down": config.top_down,
        "region-simplify": config.simplify,
        "max-iterations": -1 if config.max_iterations is None else config.max_iterations,
        "max-num-rewrites": -1 if config.max_rewrites is None else config.max_rewrites,
    }
    listed = " ".join(f"{name}={value}".lower() for name, value in options.items())
    return f'--canonicalize="{listed}"'


def _xdsl_pass(trial: Trial) -> str:
    return "-p canonicalize" if trial.case.greedy.fold else "-p dce"


def _refuse_stock_patterns(trial: Trial, implementation: str) -> None:
    has_branch = any(op.name in ("lo.br", "lo.cond_br") for op in trial.before.walk())
    if implementation == "xdsl" and trial.case.greedy.fold and has_branch:
        raise DoesNotFit("xdsl-opt cannot fold without rewriting branches too. Use --pytest")


class _Outline(Printer):
    """Prints what both tools print alike: ops, their operands, blocks and constants."""

    def __init__(self, top: Operation) -> None:
        self.numbered: list[Block] = []
        super().__init__(top, ids=False)

    def head(self, op: Operation) -> str:
        result = f"{self.values[op.results[0]]} = " if len(op.results) == 1 else ""
        name = op.name if re.fullmatch(r"[\w.]+", op.name, re.ASCII) else "{{.*}}"
        text = f'{result}"{name}"({", ".join(self.values[each] for each in op.operands)})'
        if op.successors:
            text += "{{ ?.}}" + ", ".join(map(self.label, op.successors))
        value = op.properties["value"] if op.name == "arith.constant" else ""
        return text + (f" <{{value = {value}}}>" if value else "{{.*}}" * bool(op.regions))

    def tail(self, op: Operation) -> str:
        return ""

    def name_block(self, block: Block, label: int) -> None:
        super().name_block(block, label)
        self.numbered.append(block)

    def label(self, block: Block) -> str:
        """Each region numbers its blocks anew, and a variable must stand for one."""
        return f"^bb{self.numbered.index(block)}"

    def block_header(self, block: Block) -> str:
        return "{{[^%]*}}".join([self.label(block), *map(self.values.__getitem__, block.arguments)])


def _lines_of(module: Operation) -> Iterator[str]:
    """Each value and block is a FileCheck variable, defined where it first appears."""
    seen: set[str] = set()

    def variable(found: re.Match[str]) -> str:
        name = found[2].upper().replace("#", "_")
        name = f"V{name}" if name[0].isdigit() else name
        is_new = name not in seen
        seen.add(name)
        return f"{found[1]}[[{name}{':[A-Za-z0-9_#]+' * is_new}]]"

    for line in print_with(_Outline(module), module).splitlines():
        yield re.sub(r"(%|\^)((?:arg|bb)?[0-9#]+)", variable, line)


def _file(command: str, purpose: list[str], checks: list[str], module: Operation) -> str:
    """Strings in the IR may look like directives: `END.` stops lit, and the prefix is not in it."""
    ir, prefix = print_op(module), "CHECK"
    while prefix in ir:
        prefix += "IR"
    command += f" --check-prefix={prefix}" * (prefix != "CHECK")
    lines = [f"// RUN: {command}", "// END.", "", *purpose, f"// {prefix}:      {checks[0]}"]
    lines += (f"// {prefix}-NEXT: {line}" for line in checks[1:])
    return "\n".join([*lines, "", ir])
