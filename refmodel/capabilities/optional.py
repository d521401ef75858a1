"""The parts of the test dialect that an implementation may opt out of, and which a case uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sized

from refmodel import dialect
from refmodel.case import GreedyConfig
from refmodel.ir.core import Operation
from refmodel.ir.traits import CAST, MODULE, TRAITS
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref

GRAPH_REGIONS = "dialect:graph-regions"
UNREGISTERED_OPS = "dialect:unregistered-ops"
PROPERTIES = "dialect:properties"
SEVERAL_BLOCKS = "dialect:several-blocks"
INNER_SCOPE = "greedy:inner-scope"
SPECIAL_FOLDS = "greedy:special-folds"


def used_by_ir(module: Operation) -> set[str]:
    used: set[str] = set()
    for op in module.walk():
        used.update(_used_by_op(op.name, op.properties, op.successors, op.regions))
        if any(len(region.blocks) > 1 for region in op.regions):
            used.add(SEVERAL_BLOCKS)
        if op.name == MODULE and uses_ahead(op):
            used.add(GRAPH_REGIONS)
    return used


def _used_by_op(name: str, properties: Sized, successors: Sized, regions: object) -> Iterator[str]:
    registered = name in TRAITS
    if not registered:
        yield UNREGISTERED_OPS
    if dialect.kind_of(name) == "graph" or (regions and not registered):
        yield GRAPH_REGIONS
    if properties:
        yield PROPERTIES
    if successors:
        yield SEVERAL_BLOCKS


def uses_ahead(module: Operation) -> bool:
    """Whether its body uses a value before the definition, as only a graph region allows."""
    seen: set[Operation] = set()
    for op in module.children():
        seen.update(op.walk())
        if any(not seen.isdisjoint(result.users()) for result in op.results):
            return True
    return False


def used_by_pattern(pattern: lang.Pattern) -> Iterator[str]:
    """Steps may make a region of several blocks, even if only until the next step.

    They cannot if all that they do with blocks is to fill each region of a new op once.
    """
    filled: Counter[tuple[ref.OpRef, int]] = Counter()
    for step in pattern.steps:
        match step:
            case lang.Create():
                yield from _used_by_op(step.name, step.properties, step.successors, step.regions)
            case lang.CreateOrFold():  # It may build a constant.
                yield from _used_by_op(step.name, ["value"], (), 0)
            case lang.Modify() if step.properties or step.sync_function_type:
                yield PROPERTIES
            case (
                lang.CreateBlock(op, region, None)
                | lang.InlineRegion(_, _, op, region, None)
                | lang.CloneRegion(_, _, op, region, None)
            ):
                filled[op, region] += 1
                if filled[op, region] > 1 or not _starts_empty(op, pattern):
                    yield SEVERAL_BLOCKS
            case _ if step.effects.adds_blocks:
                yield SEVERAL_BLOCKS


def _starts_empty(op: ref.OpRef, pattern: lang.Pattern) -> bool:
    makers = pattern.steps[op.step : op.step + 1] if isinstance(op, ref.Created) else ()
    return any(isinstance(step, lang.Create) for step in makers)


def used_by_greedy(config: GreedyConfig, module: Operation) -> Iterator[str]:
    if has_inner_scope(config, module):
        yield INNER_SCOPE
    if config.fold and has_special_folds(module):
        yield SPECIAL_FOLDS


def has_special_folds(module: Operation) -> bool:
    """Whether it has a cast, or an `add` that folds in place."""

    def swaps(op: Operation) -> bool:
        constants = [dialect.constant_value(each) is not None for each in op.operands]
        return dialect.kind_of(op.name) in ("add", "unguarded_add") and constants == [True, False]

    return any(op.name == CAST or swaps(op) for op in module.walk())


def has_inner_scope(config: GreedyConfig, module: Operation) -> bool:
    """Whether the region driver has a scope that is neither its region nor one around that."""
    if config.ops is not None or config.scope is None:
        return False
    owner, index = (config.region.op, config.region.region) if config.region else (module.id, 0)
    around = {(owner, index)}
    owners = [op for op in module.walk() if op.id == owner]
    for op in owners[0].ancestors() if owners else ():
        if op.parent and op.region:
            around.add((op.parent.id, op.parent.regions.index(op.region)))
    return (config.scope.op, config.scope.region) not in around
