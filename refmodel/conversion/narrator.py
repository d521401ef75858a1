"""The legalizer's reasoning, as events. `explain` listens; by default nobody does."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from refmodel.conversion.casts import Materialization
from refmodel.ir.core import Operation
from refmodel.outcome import Attempt
from refmodel.patterns.language import Pattern

Verdict = Literal["ignored", "legal", "recursively legal", "legalized", "not legalized"]
Cause = Literal["the pattern failed", "a product stays illegal", "the conversion failed"]


class Narrator:
    def visit(self, op: Operation) -> None: ...

    def verdict(self, op: Operation, verdict: Verdict) -> None: ...

    def folded(self, op: Operation, in_place: bool) -> None: ...

    def skipped(self, pattern: Pattern) -> None: ...

    def attempted(self, pattern: Pattern, attempt: Attempt | None) -> None: ...

    def rolled_back(self, entries: Sequence[object], cause: Cause) -> None: ...

    def materialized(self, cast: Operation, why: Materialization, built: bool) -> None: ...
