"""Wraps the rewriter that a pattern gets, so that each call is checked before it is made."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, cast

from refmodel.checks.conversion import ConversionChecker
from refmodel.checks.preconditions import Checker
from refmodel.conversion.run import Conversion
from refmodel.conversion.steps import ConversionRewrite
from refmodel.ir.core import Operation
from refmodel.ir.traits import traits
from refmodel.patterns import language as lang
from refmodel.patterns.matcher import item
from refmodel.rewriting.parts import Context
from refmodel.rewriting.rewriter import Rewriter
from refmodel.rewriting.steps import Rewrite


class CheckedRewriter:
    """Each call goes first to the checker's method of the same name, if it has one."""

    def __init__(self, checker: Checker) -> None:
        self.checker = checker

    def __getattr__(self, name: str) -> Any:
        member = getattr(self.checker.rewriter, name)
        precondition: Callable[..., None] | None = getattr(self.checker, name, None)
        if precondition is None:
            return member

        def checked(*arguments: object) -> object:
            precondition(*arguments)
            return member(*arguments)

        return checked


class CheckedRewrite(Rewrite):
    def run_steps(self) -> bool:
        # A run has one checker for all its patterns, which is left with its rewriter.
        self.check: Checker = getattr(self.rewriter, "checker", None) or Checker(self.rewriter)
        vars(self.rewriter)["checker"] = self.check
        self.rewriter = cast(Rewriter, CheckedRewriter(self.check))
        self.check.start(self.pattern.name, self.find.root)

        applied = super().run_steps()
        for op in self.find.detached:
            self.check.never_inserted(op, applied)
        for block in self.find.created_blocks.values() if applied else ():
            self.check.require(block.parent or not block.region, "a new block stays detached")
        (self.check.success if applied else self.check.failure)()
        return applied

    def perform(self, step: lang.Step) -> bool:
        self.check.step = self.index, step
        if not self.check.mutated:
            self.check.first_change = self.check.step
        return super().perform(step)

    def clone(self, step: lang.Clone) -> None:
        self.check.clone(self.find.op(step.op))
        super().clone(step)

    def clone_region(self, step: lang.CloneRegion) -> None:
        self.check.clone(self.find.op(step.op))
        super().clone_region(step)

    def replace_uses(self, step: lang.ReplaceUses) -> None:
        old = item(self.find.values([step.value]), 0)
        self.check.replace_uses_step(old, self.find.values(step.values))
        super().replace_uses(step)

    def erase_operands(self, step: lang.EraseOperands) -> None:
        self.check.modify(self.find.op(step.op), lang.Modify(step.op, cancel=not step.indices))
        super().erase_operands(step)

    def modify(self, step: lang.Modify) -> None:
        self.check.modify(self.find.op(step.op), step)
        super().modify(step)


class CheckedConversionRewrite(ConversionRewrite):
    check: Checker

    def convert_function(self, step: lang.ConvertFunction) -> bool:
        self.check.require(traits(self.find.op(step.op)).function, "the op is no function")
        return super().convert_function(step)


class CheckedConversion(Conversion):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.check = vars(self.rewriter)["checker"] = ConversionChecker(self.rewriter)

    def legalize_for_pattern(self, pattern: lang.Pattern, roots: Sequence[Operation]) -> bool:
        with self.check.pattern_set_aside(roots):
            return super().legalize_for_pattern(pattern, roots)

    def materialize_casts(self) -> bool:
        self.check.conversion_ended()
        return super().materialize_casts()
