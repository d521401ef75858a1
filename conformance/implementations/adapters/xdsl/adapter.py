"""Runs a case's code on xDSL's own parser, verifier and pattern walker, and traces it."""

from __future__ import annotations

from pathlib import Path

import xdsl

from conformance.implementations.adapters.xdsl import release

# This comes before the other imports, which an old release may not satisfy.
VERSION, REVISION = release.identify(Path(xdsl.__file__).parents[1])
release.require_supported(VERSION)

# ruff: noqa: E402
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from xdsl.builder import Builder
from xdsl.dialects.builtin import LocationAttr, ModuleOp
from xdsl.folder import Folder
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.parser import Parser
from xdsl.pattern_rewriter import PatternRewriter, PatternRewriterListener
from xdsl.utils.exceptions import DiagnosticException, ParseError

from conformance.implementations.adapters.xdsl import source, support
from conformance.implementations.adapters.xdsl.support import constant_of, id_of, name_of
from refmodel import dialect
from refmodel.case import Case
from refmodel.ir.traits import CAST
from refmodel.outcome import Attempt, Event, EventKind, Outcome


@dataclass
class Tracing:
    """xDSL hands a folder nothing but its op, so the state of the current run is global."""

    trace: list[Attempt] = field(default_factory=list)
    location: LocationAttr | None = None  # For the constants that `create_or_fold` builds.
    missing_folds: list[str] = field(default_factory=list)


RUN = Tracing()


class TracedRule(support.Rule):
    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if self.root in (None, name_of(op)):
            RUN.trace.append(attempt := Attempt(self.name, id_of(op), name_of(op), "no-match"))
            if self.matches(op):
                attempt.result = "failed" if self.rewrite(op, rewriter) is False else "applied"


class TracedSum(support.FoldsSum):
    @classmethod
    def fold(cls, op: Operation) -> Sequence[SSAValue | Attribute] | None:
        folded = super().fold(op)
        RUN.location = None if op.parent else op.location
        if folded is not None and op.parent:
            RUN.trace.append(Attempt(None, id_of(op), op.name, "applied"))
        return folded


class TracedGuardedSum(support.FoldsGuardedSum, TracedSum):
    pass


class BuildsConstantsWithIds(support.BuildsConstants):
    def materialize_constant(self, value: Attribute, type: Attribute) -> Operation | None:
        constant = super().materialize_constant(value, type)
        if constant and RUN.location:
            constant.location = RUN.location
        return constant


class WatchedFolder(Folder):
    def insert_with_fold(self, op: Operation, builder: Builder) -> Sequence[SSAValue] | None:
        RUN.missing_folds += _missing_folds(op)
        return super().insert_with_fold(op, builder)


NAMES: dict[str, Any] = vars(support) | {
    "Rule": TracedRule,
    "FoldsSum": TracedSum,
    "FoldsGuardedSum": TracedGuardedSum,
    "BuildsConstants": BuildsConstantsWithIds,
}
_TEST_OPS = [f"{prefix}.{kind}" for prefix in dialect.DIALECTS for kind in dialect.KINDS]
exec("\n".join([source.IMPORTS, *source.dialects(_TEST_OPS)]), NAMES)
NAMES["Folder"] = WatchedFolder


class Adapter:
    name = "xdsl"
    version, revision = VERSION, REVISION
    capabilities = source.CAPABILITIES

    def run(self, case: Case) -> Outcome:
        RUN.trace, RUN.missing_folds = [], []
        try:
            outcome = _verdict(case) if case.driver == "verify" else _rewritten(case)
        except Exception as error:
            # An exception out of the verifier or the walker is xDSL's way to abort.
            message = f"{type(error).__name__}: {_first_line(error)}"
            outcome = Outcome("fatal", message=message, trace=RUN.trace)
        return (
            Outcome("unsupported", message=RUN.missing_folds[0]) if RUN.missing_folds else outcome
        )


ADAPTER = Adapter()


def parse(text: str) -> ModuleOp:
    return Parser(NAMES["CONTEXT"], text).parse_module()


def rewrite(case: Case, module: ModuleOp, listener: PatternRewriterListener | None = None) -> bool:
    """Run xDSL's walker as the case asks, and return whether it changed the IR."""
    names = dict(NAMES)
    exec("\n".join(source.driver(case, old_names=not hasattr(PatternRewriter, "erase"))), names)
    return bool(names["rewrite"](module, listener or PatternRewriterListener()))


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


def _rewritten(case: Case) -> Outcome:
    try:
        module = parse(case.ir)
    except ParseError as error:
        return Outcome("unsupported", message=f"xDSL does not parse the IR: {error.msg}")
    recorder = support.Recorder(module) if case.listener else None
    changed = rewrite(case, module, recorder)
    if case.driver == "greedy" and case.greedy.fold:
        RUN.missing_folds += _missing_folds(module)
    outcome = Outcome("success", support.printed(module, ids=True), verifies=True, trace=RUN.trace)
    outcome.changed = changed if case.driver == "greedy" else None
    for kind, id, name in recorder.events if recorder else ():
        outcome.events.append(Event(cast(EventKind, kind), id, name))
    try:
        module.verify()
    except (DiagnosticException, ValueError) as error:  # The latter: a use of an erased value.
        outcome.verifies, outcome.diagnostic = False, _first_line(error)
    return outcome


def _missing_folds(module: Operation) -> Iterator[str]:
    """The folds that the IR still calls for, and that xDSL has no means to do."""
    for op in module.walk():
        if dialect.kind_of(op.name) in ("add", "unguarded_add"):
            a, b = map(constant_of, op.operands)
            if a is not None and b is None:
                yield "an xDSL folder may not change its op in place"
        elif op.name == CAST:
            after_cast = any(isinstance(each.owner, type(op)) for each in op.operands)
            if after_cast or op.operand_types == op.result_types:
                yield "xDSL's cast has no folder"
