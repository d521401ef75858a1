"""What an implementation can declare, and which of it a case needs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import get_args

from refmodel.case import Case, Driver
from refmodel.patterns.language import Guard, Not, Pattern, Step
from refmodel.switches import BY_CAPABILITY, switched_on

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
    **{capability: switch.meaning for capability, switch in BY_CAPABILITY.items()},
    "greedy:flags": "Outcomes have `changed` and `all_erased`",
    "conversion:analysis": "Analysis conversion, and outcomes with `unlegalized`",
    "conversion:types": "A type converter with 1:1 rules, and materializations",
    "conversion:one-to-n": "1:N and 1:0 type rules, adaptors and signatures",
    "conversion:one-to-one-patterns": "A `one_to_one` pattern fails to match on a 1:N value",
    "conversion:convert-once": "`convert_region_types` does not convert its new types again",
    "conversion:remap-to-n": "A dropped argument may be remapped to several values",
    "conversion:replace-uses": "`replace_uses` in a conversion",
    **{f"guard:{guard.tag()}": f"The guard `{guard.tag()}`" for guard in get_args(Guard)},
    **{f"step:{step.tag()}": f"The step `{step.tag()}`" for step in get_args(Step)},
}

ALL: Capabilities = frozenset(DESCRIPTIONS)

IR_JSON = "ir-json"
"""No case needs this, so `ALL` lacks it. It only changes the form in which IR travels."""


def required(case: Case) -> Capabilities:
    needs = {case.driver, *_BY_DRIVER[case.driver](case)}
    needs.update(
        f"{case.driver}:{each.capability}" for each in switched_on(case) if each.capability
    )
    return frozenset(needs | {"listener"} if case.listener else needs)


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
        yield from step.needs(driver)


def _patterns(case: Case) -> set[str]:
    return {need for each in case.patterns for need in required_by_pattern(each, case.driver)}


def _conversion(case: Case) -> set[str]:
    needs = _patterns(case)
    for types in case.converter.rules.values():
        needs.add("conversion:types")
        if types is not None and len(types) != 1:
            needs.add("conversion:one-to-n")
    if "step:convert_region_types" in needs and not case.converter.gives_legal_types():
        needs.add("conversion:convert-once")
    return needs


_BY_DRIVER: dict[Driver, Callable[[Case], set[str]]] = {
    "verify": lambda case: set(),
    "greedy": _patterns,
    "conversion": _conversion,
}
