"""A bound on a conversion's search, so that a case whose patterns never stop gets an error."""

from __future__ import annotations

from refmodel.conversion.legalizer import Legalizer
from refmodel.errors import CaseError
from refmodel.ir.core import Operation
from refmodel.patterns.language import Pattern

MAX_DEPTH = 100
MAX_ATTEMPTS_PER_OP = 2_000


class MeteredLegalizer(Legalizer):
    attempts = 0

    def apply(self, op: Operation, pattern: Pattern) -> bool:
        self.attempts = self.attempts + 1 if self.stack else 0
        if len(self.stack) > MAX_DEPTH or self.attempts > self.max_attempts():
            raise CaseError(f"pattern '{self.stack[-1].name}' recurses without a practical bound")
        return super().apply(op, pattern)

    def max_attempts(self) -> int:
        return MAX_ATTEMPTS_PER_OP
