"""What an implementation can declare, and which of it a case needs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import get_args

from refmodel.case import Case, ConversionConfig, GreedyConfig
from refmodel.patterns.language import (
    ConvertSignature,
    Guard,
    Not,
    Pattern,
    Remap,
    ReplaceUses,
    Step,
)

Capabilities = frozenset[str]

DESCRIPTIONS = {
    "verify": "The verifier",
    "greedy": "The region-based greedy driver, which erases dead ops",
    "conversion": "Partial conversion",
    "trace": "Outcomes have a `trace`",
    "listener": "Outcomes have `events` when the case asks for a listener",
    "benefit": "Patterns are ordered by benefit",
    "any-op": "A pattern may have no root",
    "verify:locations": "Outcomes have `faulty_op`",
    "greedy:ops": "The op-based driver",
    "greedy:top-down": "Top-down traversal",
    "greedy:bottom-up": "Bottom-up traversal",
    "greedy:strictness": "The two strict modes",
    "greedy:scope": "A scope",
    "greedy:limits": "`max_iterations` and `max_rewrites`",
    "greedy:fold": "Folding",
    "greedy:no-fold": "No folding",
    "greedy:merge-constants": "Merging and hoisting constants",
    "greedy:keep-constants": "Leaving constants where they are",
    "greedy:simplify": "Normal region simplification",
    "greedy:merge-blocks": "Aggressive region simplification",
    "greedy:flags": "Outcomes have `changed` and `all_erased`",
    "conversion:full": "Full conversion",
    "conversion:analysis": "Analysis conversion, and outcomes with `unlegalized`",
    "conversion:rollback": "Rollback mode",
    "conversion:no-rollback": "No-rollback mode",
    "conversion:fold-never": "No folding",
    "conversion:fold-before-patterns": "Folding before patterns",
    "conversion:fold-after-patterns": "Folding after patterns",
    "conversion:types": "A type converter with 1:1 rules, and materializations",
    "conversion:one-to-n": "1:N and 1:0 type rules, adaptors and signatures",
    "conversion:one-to-one-patterns": "A `one_to_one` pattern fails to match on a 1:N value",
    "conversion:convert-once": "`convert_region_types` does not convert its new types again",
    "conversion:remap-to-n": "A dropped argument may be remapped to several values",
    "conversion:replace-uses": "`replace_uses` in a conversion",
    "conversion:keep-casts": "`build_materializations` may be off",
    **{f"guard:{guard.tag()}": f"The guard `{guard.tag()}`" for guard in get_args(Guard)},
    **{f"step:{step.tag()}": f"The step `{step.tag()}`" for step in get_args(Step)},
}

ALL: Capabilities = frozenset(DESCRIPTIONS)

IR_JSON = "ir-json"
"""Not among them, as no case needs it: it only changes the form in which IR travels."""


def required(case: Case) -> Capabilities:
    needs = {case.driver, *(["listener"] if case.listener else [])}
    if case.driver == "verify":
        return frozenset(needs)
    for pattern in case.patterns:
        needs.update(required_by_pattern(pattern, case.driver))
    if case.driver == "greedy":
        needs.update(_greedy(case.greedy))
    else:
        needs.update(_conversion(case.conversion), _converter(case))
        if "step:convert_region_types" in needs and not case.converter.gives_legal_types():
            needs.add("conversion:convert-once")
    return frozenset(needs)


def required_by_pattern(pattern: Pattern, driver: str) -> Iterator[str]:
    if pattern.benefit != 1:
        yield "benefit"
    if pattern.root is None:
        yield "any-op"
    if pattern.converter:
        yield "conversion:types"
    if pattern.one_to_one:
        yield "conversion:one-to-one-patterns"
    for guard in pattern.guards:
        while isinstance(guard, Not):
            yield "guard:not"
            guard = guard.guard
        yield f"guard:{guard.tag()}"
    for step in pattern.steps:
        yield f"step:{step.tag()}"
        if isinstance(step, ReplaceUses) and driver == "conversion":
            yield "conversion:replace-uses"
        if isinstance(step, ConvertSignature):
            yield from _signature(step)


def _signature(step: ConvertSignature) -> Iterator[str]:
    for argument in step.arguments:
        if isinstance(argument, Remap) and len(argument.values) > 1:
            yield "conversion:remap-to-n"


def _greedy(config: GreedyConfig) -> Iterator[str]:
    switches = {
        "ops": config.ops is not None,
        "top-down": config.ops is None and config.top_down,
        "bottom-up": config.ops is None and not config.top_down,
        "strictness": config.strictness != "any-op",
        "scope": config.scope is not None,
        "limits": config.max_iterations is not None or config.max_rewrites is not None,
        "fold": config.fold,
        "no-fold": not config.fold,
        "merge-constants": config.merge_constants,
        "keep-constants": not config.merge_constants,
        "simplify": config.simplify != "disabled",
        "merge-blocks": config.simplify == "aggressive",
    }
    return (f"greedy:{switch}" for switch, on in switches.items() if on)


def _conversion(config: ConversionConfig) -> Iterator[str]:
    if config.mode != "partial":
        yield f"conversion:{config.mode}"
    yield "conversion:rollback" if config.rollback else "conversion:no-rollback"
    yield f"conversion:fold-{config.folding}"
    if not config.build_materializations:
        yield "conversion:keep-casts"


def _converter(case: Case) -> Iterator[str]:
    for types in case.converter.rules.values():
        yield "conversion:types"
        if types is not None and len(types) != 1:
            yield "conversion:one-to-n"
