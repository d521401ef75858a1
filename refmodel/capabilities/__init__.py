"""What an implementation can declare, and which of it a case needs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import get_args

from refmodel.capabilities import optional
from refmodel.capabilities.switches import BY_CAPABILITY, switched_on
from refmodel.capabilities.waivers import WAIVERS
from refmodel.case import Case, Driver, GreedyConfig
from refmodel.dialect import DIALECTS, LATER_KINDS, kind_of
from refmodel.ir.parser import ParseError, parse
from refmodel.patterns.converter import Converter
from refmodel.patterns.language import Create, CreateOrFold, Guard, Not, Pattern, Step
from refmodel.patterns.references import Here, Member, nodes_in

Capabilities = frozenset[str]

DESCRIPTIONS = {
    "verify": "The verifier",
    "greedy": "The region-based greedy driver, which erases dead ops",
    "conversion": "Partial conversion",
    "walk": "The walk driver, which visits each op once",
    "trace": "Outcomes have a `trace`",
    "listener": "Outcomes have `events` when the case asks for a listener",
    "benefit": "Patterns are ordered by benefit",
    "any-op": "A pattern may have no root",
    "dialect:folders": "The kinds `unguarded_add` and `carrying_add`, with real folders",
    "dialect:producing-branch": "The kind `producing_br`",
    "dialect:constant-barrier": "The kind `barrier_scope`",
    "never-inserted": "A detached op may be left without a place",
    "reference:here": "The place `here`, which is the rewriter's own insertion point",
    "detached-blocks": "`create_block` may be `detached`",
    "greedy:top-op": "The op-based driver may be given the top op",
    "dialect:narrow-branch": "The kind `narrow_br`",
    "dialect:kernel": "The kind `kernel`",
    "reference:member": "The reference `member`",
    "verify:locations": "Outcomes have `faulty_op`",
    **{capability: switch.meaning for capability, switch in BY_CAPABILITY.items()},
    "greedy:flags": "Outcomes have `changed` and `all_erased`",
    "conversion:analysis": "Analysis conversion, and outcomes with `unlegalized`",
    "conversion:types": "A type converter with 1:1 rules, and materializations",
    "conversion:one-to-n": "1:N and 1:0 type rules, adaptors and signatures",
    "conversion:one-to-one-patterns": "A `one_to_one` pattern fails to match on a 1:N value",
    "conversion:convert-once": "`convert_region_types` does not convert its new types again",
    "conversion:remap-to-n": "A dropped argument may be remapped to several values",
    "conversion:replace-uses": "`replace_uses` in a conversion",
    "conversion:unknown-ops": "A target may have a dynamic rule for `unknown` ops",
    "conversion:ordered-rules": "A converter may have rules that are asked `first`",
    "conversion:value-rules": "Such a rule may see the value, and be `only` for some",
    "conversion:several-materializers": "A materializer may have a `mark` and an `otherwise`",
    "conversion:several-converters": "A pattern may have its `own_converter`",
    **{f"guard:{guard.tag()}": f"The guard `{guard.tag()}`" for guard in get_args(Guard)},
    **{f"step:{step.tag()}": f"The step `{step.tag()}`" for step in get_args(Step)},
}

OPT_OUTS = {
    "no:graph-regions": optional.GRAPH_REGIONS,
    "no:unregistered-ops": optional.UNREGISTERED_OPS,
    "no:properties": optional.PROPERTIES,
    "no:several-blocks": optional.SEVERAL_BLOCKS,
    "no:unreachable-uses": optional.UNREACHABLE_USES,
    "no:inner-scope": optional.INNER_SCOPE,
    "no:special-folds": optional.SPECIAL_FOLDS,
    "no:zero-limits": optional.ZERO_LIMITS,
    "no:partial-conversion": optional.PARTIAL_CONVERSION,
    "no:recursive-legality": optional.RECURSIVE_LEGALITY,
    "no:conversion-edits": optional.CONVERSION_EDITS,
    "no:conversion-listener": optional.CONVERSION_LISTENER,
    "no:late-materialization": optional.LATE_MATERIALIZATION,
    "no:loose-types": optional.LOOSE_TYPES,
    "no:recursion-guard": optional.RECURSION_GUARD,
    "no:in-place-legalization": optional.IN_PLACE_LEGALIZATION,
}
"""An implementation has each of these capabilities unless it declares the opt-out."""

CORE = "dialect:core"
"""All that nobody can opt out of. `granted` adds it, and so can tell its own results."""

OPTIONAL: Capabilities = frozenset(OPT_OUTS.values())
ALL: Capabilities = frozenset({*DESCRIPTIONS, CORE, *OPTIONAL, *WAIVERS.values()})

_HARD_TO_TELL = OPTIONAL | {"reference:here", "reference:member"}
"""It takes a search through a case's IR and patterns to tell whether the case needs these."""

IR_JSON = "ir-json"
"""No case needs this, so `ALL` lacks it. It only changes the form in which IR travels."""

_LATER_OP = re.compile(rf'"(?:{"|".join(DIALECTS)})\.({"|".join(LATER_KINDS)})"')


def granted(declared: Iterable[str]) -> Capabilities:
    """What an implementation has, given its declaration: a set to compare with `required`.

    A result may be passed in again, and so may the intersection of two. Neither gains anything.
    """
    names, opt_outs = frozenset(declared), OPT_OUTS | WAIVERS
    refused = {opt_outs[name] for name in names & opt_outs.keys()}
    implied = () if CORE in names else (CORE, *opt_outs.values())
    return names.union(implied).difference(opt_outs, refused)


def required(case: Case) -> Capabilities:
    needs = {*_required_plainly(case), *_required_by_ir(case.ir, case.config)}
    if case.driver == "conversion":
        needs.update(optional.used_by_conversion(case))
    for pattern in case.patterns if case.driver != "verify" else ():
        needs.update(_required_within(pattern, case.driver))
    return frozenset(needs)


def supports(capabilities: Capabilities, case: Case) -> bool:
    """The same as `required(case) <= capabilities`, but it searches only if it has to."""
    needs = _required_plainly if capabilities >= _HARD_TO_TELL else required
    return capabilities >= ALL or needs(case) <= capabilities


def supports_pattern(capabilities: Capabilities, pattern: Pattern, driver: str) -> bool:
    needs = _required_plainly_by if capabilities >= _HARD_TO_TELL else required_by_pattern
    return capabilities.issuperset(needs(pattern, driver))


@lru_cache(maxsize=16)
def _required_by_ir(ir: str, config: object) -> Capabilities:
    try:
        module = parse(ir)
    except ParseError:  # Running the case reports it.
        return frozenset()
    greedy = optional.used_by_greedy(config, module) if isinstance(config, GreedyConfig) else ()
    return frozenset(optional.used_by_ir(module)).union(greedy)


def _required_plainly(case: Case) -> Capabilities:
    needs = {case.driver, *_BY_DRIVER[case.driver](case)}
    needs.update(
        f"{case.driver}:{each.capability}" for each in switched_on(case) if each.capability
    )
    needs.update(LATER_KINDS[kind] for kind in _LATER_OP.findall(case.ir))
    return frozenset(needs | {"listener"} if case.listener else needs)


def required_by_pattern(pattern: Pattern, driver: str) -> Iterator[str]:
    yield from _required_plainly_by(pattern, driver)
    yield from _required_within(pattern, driver)


def _required_plainly_by(pattern: Pattern, driver: str) -> Iterator[str]:
    if pattern.benefit != 1:
        yield "benefit"
    if pattern.root is None:
        yield "any-op"
    if pattern.converter:
        yield "conversion:types"
    if pattern.one_to_one:
        yield "conversion:one-to-one-patterns"
    if pattern.own_converter:
        yield from ("conversion:several-converters", *_converter(pattern.own_converter))
    if pattern.leaves_op_detached:
        yield "never-inserted"
    for guard in pattern.guards:
        while isinstance(guard, Not):
            yield "guard:not"
            guard = guard.guard
        yield f"guard:{guard.tag()}"
    for step in pattern.steps:
        yield f"step:{step.tag()}"
        yield from step.needs(driver)
        if isinstance(step, Create | CreateOrFold) and (kind := kind_of(step.name)) in LATER_KINDS:
            yield LATER_KINDS[kind]


def _required_within(pattern: Pattern, driver: str) -> Iterator[str]:
    for node in nodes_in((pattern.guards, pattern.steps)):
        if isinstance(node, Member | Here):
            yield f"reference:{node.tag()}"
    yield from optional.used_by_pattern(pattern)
    if driver == "conversion":
        yield from optional.used_by_conversion_pattern(pattern)


def _patterns(case: Case) -> set[str]:
    return {need for each in case.patterns for need in _required_plainly_by(each, case.driver)}


def _greedy(case: Case) -> set[str]:
    """The last location in the text is the top op's."""
    top = case.ir.rpartition('loc("')[2].rpartition('"')[0]
    return _patterns(case) | ({"greedy:top-op"} if top in (case.greedy.ops or ()) else set())


def _conversion(case: Case) -> set[str]:
    needs, target = {*_patterns(case), *_converter(case.converter)}, case.target
    if target.unknown:
        needs.add("conversion:unknown-ops")
    if "step:convert_region_types" in needs and not all(
        converter.gives_legal_types() for converter in case.converters
    ):
        needs.add("conversion:convert-once")
    return needs


def _converter(converter: Converter) -> Iterator[str]:
    for types in (*converter.rules.values(), *(rule.converted for rule in converter.first)):
        yield "conversion:types"
        if types is not None and len(types) != 1:
            yield "conversion:one-to-n"
    for rule in converter.first:
        yield "conversion:value-rules" if rule.only else "conversion:ordered-rules"
    if any(each and (each.mark or each.otherwise) for each in (converter.source, converter.target)):
        yield "conversion:several-materializers"


_BY_DRIVER: dict[Driver, Callable[[Case], set[str]]] = {
    "verify": lambda case: set(),
    "greedy": _greedy,
    "walk": _patterns,
    "conversion": _conversion,
}
