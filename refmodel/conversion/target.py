"""What the conversion target says of an op."""

from collections.abc import Iterator, Sequence

from refmodel.case import Case, Legality
from refmodel.dialect import dialect_of
from refmodel.dialect.builtin import signature
from refmodel.ir.core import Block, Operation, Region, Value
from refmodel.ir.dominance import reachable_blocks
from refmodel.ir.traits import traits
from refmodel.ir.traversal import preorder
from refmodel.rewriting.names import Names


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
            blocks = (block for region in op.regions for block in region.blocks)
            yield from (argument for block in blocks for argument in block.arguments)

    def ops_to_convert(self, top: Operation) -> list[Operation]:
        return self.walk(self.roots(top))

    def roots(self, top: Operation) -> list[Operation]:
        names = Names("the conversion's config", top)
        return [names.op(id) for id in self.root_ids] or [top]

    def walk(self, roots: Sequence[Operation]) -> list[Operation]:
        """In preorder, but not within recursively legal ops."""
        return list(preorder(roots, self.children))

    def children(self, op: Operation) -> list[Operation]:
        regions = op.regions if op.regions and not self.is_recursively_legal(op) else ()
        return [each for part in regions for block in self.blocks_of(part) for each in block.ops()]

    def blocks_of(self, region: Region) -> list[Block]:
        """Dominators come first, and unreachable blocks not at all."""
        return reachable_blocks(region)
