"""What the conversion target says of an op."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from refmodel.case import Case, Legality
from refmodel.dialect import dialect_of
from refmodel.dialect.builtin import signature
from refmodel.errors import CaseError
from refmodel.ir.core import Block, Operation, Region, Value
from refmodel.ir.dominance import reachable_blocks
from refmodel.ir.traits import traits


class ConversionTarget:
    def __init__(self, case: Case) -> None:
        self.rules = case.target
        self.converter = case.converter
        self.root_ids = case.conversion.ops or ()

    def rule_for(self, name: str) -> Legality | None:
        listed = self.rules.ops.get(name) or self.rules.dialects.get(dialect_of(name))
        return listed or self.rules.unknown

    def is_legal(self, op: Operation) -> bool:
        rule = self.rule_for(op.name)
        if rule is None or rule.action != "dynamic":
            return rule is not None and rule.action == "legal"
        if rule.attribute is not None and rule.attribute not in op.attributes:
            return False
        if "signature" in rule.types and traits(op).function and not self.has_legal_signature(op):
            return False
        return all(self.converter.convert_value(v) == (v.type,) for v in self.inspected(rule, op))

    def has_legal_signature(self, function: Operation) -> bool:
        types = (type for part in signature(function) for type in part)
        return all(self.converter.convert(type) == (type,) for type in types)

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
        return self.walk(self.roots(top))

    def roots(self, top: Operation) -> list[Operation]:
        by_id = {op.id: op for op in top.walk()} if self.root_ids else {}
        for id in (id for id in self.root_ids if id not in by_id):
            raise CaseError(f"the conversion's config names op '{id}', which is not in the IR")
        return [by_id[id] for id in self.root_ids] or [top]

    def walk(self, roots: Sequence[Operation]) -> list[Operation]:
        """In preorder, but not within recursively legal ops."""
        order, pending = [], list(reversed(roots))
        while pending:
            op = pending.pop()
            order.append(op)
            if op.regions and not self.is_recursively_legal(op):
                blocks = [block for region in op.regions for block in self.blocks_of(region)]
                pending += reversed([child for block in blocks for child in block.ops()])
        return order

    def blocks_of(self, region: Region) -> list[Block]:
        """Dominators come first, and unreachable blocks not at all."""
        return reachable_blocks(region)
