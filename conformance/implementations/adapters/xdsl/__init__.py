"""xDSL's own parser, verifier and pattern walker, as an implementation."""

from __future__ import annotations

from importlib.metadata import version
from io import StringIO
from typing import get_args

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, Region
from xdsl.parser import Parser
from xdsl.pattern_rewriter import GreedyRewritePatternApplier, PatternRewriteWalker
from xdsl.printer import Printer
from xdsl.utils.exceptions import DiagnosticException, ParseError

from conformance.implementations.adapters.xdsl import dialects
from conformance.implementations.adapters.xdsl.dialects import CONTEXT, id_of
from conformance.implementations.adapters.xdsl.patterns import STEPS, CasePattern
from refmodel.capabilities import granted
from refmodel.case import Case, RegionRef
from refmodel.outcome import Attempt, Outcome
from refmodel.patterns.language import Guard

__all__ = ["ADAPTER"]

GREEDY = ("top-down", "bottom-up", "fold", "no-fold", "keep-constants", "flags")
"""xDSL has no limits, strictness, scope or merging. `region_dce` keeps dead block arguments, so
it is not MLIR's region simplification."""


class Adapter:
    name = "xdsl"
    version = version("xdsl")
    capabilities = granted(
        {"verify", "greedy", "trace", "any-op", "no:special-folds"}
        | {f"greedy:{switch}" for switch in GREEDY}
        | {f"guard:{guard.tag()}" for guard in get_args(Guard)}
        | {f"step:{step}" for step in STEPS}
    )

    def run(self, case: Case) -> Outcome:
        try:
            return _verdict(case) if case.driver == "verify" else _rewrite(case)
        except Exception as error:
            # An exception out of the verifier or the walker is xDSL's way to abort.
            return Outcome("fatal", message=f"{type(error).__name__}: {_first_line(error)}")


ADAPTER = Adapter()


def parse(text: str) -> ModuleOp:
    return Parser(CONTEXT, text).parse_module()


def _verdict(case: Case) -> Outcome:
    try:
        parse(case.ir).verify()
    except (ParseError, DiagnosticException) as error:
        message = _first_line(error)
        isolation = "IsolatedFromAbove" in message
        return Outcome(
            "failure", failure="isolation" if isolation else "structure", message=message
        )
    return Outcome("success")


def _first_line(error: Exception) -> str:
    return error.msg if isinstance(error, ParseError) else str(error).partition("\n")[0]


def _rewrite(case: Case) -> Outcome:
    try:
        module = parse(case.ir)
    except ParseError as error:
        return Outcome("unsupported", message=f"xDSL does not parse the IR: {error.msg}")
    trace: list[Attempt] = []
    changed = walk(case, module, trace)
    if case.greedy.fold and (lack := next(dialects.missing_folds(module), None)):
        return Outcome("unsupported", message=lack)
    outcome = Outcome("success", print_generic(module), verifies=True, trace=trace, changed=changed)
    try:
        module.verify()
    except (DiagnosticException, ValueError) as error:  # The latter: a use of an erased value.
        outcome.verifies, outcome.diagnostic = False, _first_line(error)
    return outcome


def walk(case: Case, module: ModuleOp, trace: list[Attempt]) -> bool:
    """Run xDSL's walker as the case asks, and return whether it changed the IR."""
    dialects.FOLDS.set(trace)
    applier = GreedyRewritePatternApplier(
        [CasePattern(pattern, trace) for pattern in case.patterns],
        CONTEXT,
        folding_enabled=case.greedy.fold,
    )
    walker = PatternRewriteWalker(applier, walk_reverse=not case.greedy.top_down)
    return walker.rewrite_region(_region(module, case.greedy.region))


def _region(module: ModuleOp, ref: RegionRef | None) -> Region:
    if ref is None:
        return module.body
    return next(op for op in module.walk() if id_of(op) == ref.op).regions[ref.region]


def print_generic(module: Operation) -> str:
    text = StringIO()
    Printer(text, print_generic_format=True, print_debuginfo=True).print_op(module)
    return text.getvalue()
