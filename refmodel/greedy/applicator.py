"""The choice of a pattern for an op, which the greedy drivers and the walk driver share."""

from refmodel.ir.core import Operation
from refmodel.patterns.language import Pattern
from refmodel.rewriting.parts import Context
from refmodel.rewriting.rewriter import Rewriter
from refmodel.rewriting.steps import Rewrite


class PatternApplicator:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.rewriter = context.parts[Rewriter](context.emit)
        self.ranked: dict[str, list[Pattern]] = {}

    def apply_best_pattern(self, op: Operation) -> bool:
        return any(self.apply(pattern, op) for pattern in self.patterns_for(op))

    def apply(self, pattern: Pattern, op: Operation) -> bool:
        return self.context.parts[Rewrite](self.context, self.rewriter, pattern, op).run()

    def patterns_for(self, op: Operation) -> list[Pattern]:
        if op.name not in self.ranked:
            rooted = [each for each in self.context.case.patterns if each.root in (op.name, None)]
            self.ranked[op.name] = sorted(rooted, key=self.rank)
        return self.ranked[op.name]

    def rank(self, pattern: Pattern) -> int:
        """The highest benefit goes first. The sort is stable, so the list's order breaks ties."""
        return -pattern.benefit
