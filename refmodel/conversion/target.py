"""What the conversion target says of an op."""

from __future__ import annotations

from collections.abc import Iterator

from refmodel.case import Case, Legality, Target
from refmodel.dialect import dialect_of
from refmodel.ir.core import Operation, Value
from refmodel.ir.dominance import reachable_blocks


def rule_for(target: Target, name: str) -> Legality | None:
    return target.ops.get(name) or target.dialects.get(dialect_of(name))


def is_legal(case: Case, op: Operation) -> bool:
    rule = rule_for(case.target, op.name)
    if rule is None or rule.action != "dynamic":
        return rule is not None and rule.action == "legal"
    if rule.attribute is not None and rule.attribute not in op.attributes:
        return False
    return all(case.converter.is_legal(value.type) for value in _inspected(rule, op))


def is_illegal(case: Case, op: Operation) -> bool:
    """An op without a rule is neither legal nor illegal, but unknown."""
    return rule_for(case.target, op.name) is not None and not is_legal(case, op)


def is_recursively_legal(case: Case, op: Operation) -> bool:
    rule = case.target.ops.get(op.name)
    return rule is not None and rule.recursive and is_legal(case, op)


def _inspected(rule: Legality, op: Operation) -> Iterator[Value]:
    if "operands" in rule.types:
        yield from op.operands
    if "results" in rule.types:
        yield from op.results
    if "arguments" in rule.types:
        for region in op.regions:
            for block in region.blocks:
                yield from block.arguments


def ops_to_convert(case: Case, top: Operation) -> list[Operation]:
    """Preorder, dominators first. Unreachable blocks and recursively legal ops are not entered."""
    order, pending = [], [top]
    while pending:
        op = pending.pop()
        order.append(op)
        if op.regions and not is_recursively_legal(case, op):
            blocks = [block for region in op.regions for block in reachable_blocks(region)]
            pending += reversed([child for block in blocks for child in block.ops()])
    return order
