"""The parts of dialects and drivers that an implementation may opt out of, and which cases use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence, Sized

from refmodel import dialect
from refmodel.case import Case, GreedyConfig
from refmodel.ir.core import Operation, Region, Value
from refmodel.ir.dominance import reachable_blocks
from refmodel.ir.traits import CAST, MODULE, TRAITS
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref

GRAPH_REGIONS = "dialect:graph-regions"
UNREGISTERED_OPS = "dialect:unregistered-ops"
PROPERTIES = "dialect:properties"
SEVERAL_BLOCKS = "dialect:several-blocks"
UNREACHABLE_USES = "dialect:unreachable-uses"
INNER_SCOPE = "greedy:inner-scope"
SPECIAL_FOLDS = "greedy:special-folds"
ZERO_LIMITS = "greedy:zero-limits"
PARTIAL_CONVERSION = "conversion:partial"
RECURSIVE_LEGALITY = "conversion:recursive-legality"
CONVERSION_EDITS = "conversion:edits"
CONVERSION_LISTENER = "conversion:listener"
LATE_MATERIALIZATION = "conversion:late-materialization"
LOOSE_TYPES = "conversion:loose-types"
RECURSION_GUARD = "conversion:recursion-guard"
IN_PLACE_LEGALIZATION = "conversion:in-place-legalization"


def used_by_ir(module: Operation) -> set[str]:
    used: set[str] = set()
    for op in module.walk():
        used.update(_used_by_op(op.name, op.properties, op.successors, op.regions))
        if any(len(region.blocks) > 1 for region in op.regions):
            used.add(SEVERAL_BLOCKS)
            if any(map(_has_unreachable_use, op.regions)):
                used.add(UNREACHABLE_USES)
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


def _has_unreachable_use(region: Region) -> bool:
    """Whether an unreachable block uses a value other than its own earlier ones."""
    for block in set(region.blocks).difference(reachable_blocks(region)):
        defined = set(block.arguments)
        for op in block.ops():
            for user in op.walk():
                outer = {value for value in user.operands if not _is_within(value, op)}
                if not outer <= defined:
                    return True
            defined.update(op.results)
    return False


def _is_within(value: Value, op: Operation) -> bool:
    holder = value.block and value.block.region and value.block.region.parent
    return isinstance(holder, Operation) and op in holder.ancestors()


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
    if 0 in (config.max_iterations, config.max_rewrites):
        yield ZERO_LIMITS


def used_by_conversion(case: Case) -> Iterator[str]:
    if case.conversion.mode != "full":
        yield PARTIAL_CONVERSION
    if any(rule.recursive for rule in case.target.ops.values()):
        yield RECURSIVE_LEGALITY
    if case.listener:
        yield CONVERSION_LISTENER
    converts = any(converter.rules or converter.first for converter in case.converters)
    if converts and case.conversion.build_materializations:
        yield LATE_MATERIALIZATION
    may_fail = any(converter.can_fail() for converter in case.converters)
    if may_fail or (converts and not all(pattern.converter for pattern in case.patterns)):
        yield LOOSE_TYPES
    if any(not each.bounded and leads_back(each, case.patterns) for each in case.patterns):
        yield RECURSION_GUARD


def used_by_conversion_pattern(pattern: lang.Pattern) -> Iterator[str]:
    if any(map(_is_edit, pattern.steps)):
        yield CONVERSION_EDITS
    if not pattern.bounded and leads_back(pattern, [pattern]):
        yield RECURSION_GUARD
    ends = lang.Replace | lang.ReplaceWithMultiple | lang.Erase
    settles_root = any(
        isinstance(step, lang.Fail) or (isinstance(step, ends) and step.op == ref.ROOT)
        for step in pattern.steps
    )
    changes = (step for step in pattern.steps if isinstance(step, lang.Modify | lang.EraseOperands))
    if not settles_root or any(not isinstance(step.op, ref.Created) for step in changes):
        yield IN_PLACE_LEGALIZATION


def leads_back(pattern: lang.Pattern, patterns: Sequence[lang.Pattern]) -> bool:
    """Whether the patterns may turn what this one makes into a new root for it, guards aside."""
    names = _products(pattern)
    while more := {n for p in patterns if _takes(p, names) for n in _products(p)} - names:
        names |= more
    return _takes(pattern, names)


_A_COPY = "*"  # What a copy is named depends on the IR.


def _products(pattern: lang.Pattern) -> set[str]:
    names = {s.name for s in pattern.steps if isinstance(s, lang.Create | lang.CreateOrFold)}
    return names | {_A_COPY for step in pattern.steps if isinstance(step, lang.Clone)}


def _takes(pattern: lang.Pattern, names: set[str]) -> bool:
    named = [g.names for g in pattern.guards if isinstance(g, lang.Named) and g.op == ref.ROOT]
    roots = [pattern.root] if pattern.root else named[0] if named else names
    return _A_COPY in names or not names.isdisjoint(roots)


def _is_edit(step: lang.Step) -> bool:
    """Whether it does more than create an op next to another, or replace or erase an op."""
    if isinstance(step, lang.Create):
        return step.detached or not isinstance(step.at, ref.Before | ref.After)
    return not isinstance(step, lang.Replace | lang.Erase | lang.Fail)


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
