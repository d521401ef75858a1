"""What the conversion target says of an op."""

from __future__ import annotations

from collections.abc import Iterator

from refmodel.case import Case, Legality
from refmodel.dialect import dialect_of
from refmodel.ir.core import Operation, Value
from refmodel.ir.dominance import reachable_blocks


class ConversionTarget:
    def __init__(self, case: Case) -> None:
        self.rules = case.target
        self.converter = case.converter

    def rule_for(self, name: str) -> Legality | None:
        listed = self.rules.ops.get(name) or self.rules.dialects.get(dialect_of(name))
        return listed or self.rules.unknown

    def is_legal(self, op: Operation) -> bool:
        rule = self.rule_for(op.name)
        if rule is None or rule.action != "dynamic":
            return rule is not None and rule.action == "legal"
        if rule.attribute is not None and rule.attribute not in op.attributes:
            return False
        return all(self.converter.is_legal(value.type) for value in self.inspected(rule, op))

    def is_illegal(self, op: Operation) -> bool:
        """An op without a rule is neither legal nor illegal, but unknown."""
        return self.rule_for(op.name) is not None and not self.is_legal(op)

    def is_recursively_legal(self, op: Operation) -> bool:
        rule = self.rules.ops.get(op.name)
        return rule is not None and rule.recursive and self.is_legal(op)

    def inspected(self, rule: Legality, op: Operation) -> Iterator[Value]:
        if "operands" in rule.types:
            yield from op.operands
        if "results" in rule.types:
            yield from op.results
        if "arguments" in rule.types:
            for region in op.regions:
                for block in region.blocks:
                    yield from block.arguments

    def ops_to_convert(self, top: Operation) -> list[Operation]:
        """In preorder, dominators first, but not in unreachable blocks or recursively legal ops."""
        order, pending = [], [top]
        while pending:
            op = pending.pop()
            order.append(op)
            if op.regions and not self.is_recursively_legal(op):
                blocks = [block for region in op.regions for block in reachable_blocks(region)]
                pending += reversed([child for block in blocks for child in block.ops()])
        return order
