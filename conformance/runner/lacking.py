"""Says what an implementation lacks for a case, and how the case could do without it."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import asdict, replace

from conformance.errors import ImplementationError
from conformance.implementations import Implementation
from conformance.reports.schema import Subject
from conformance.storage.text import directives
from refmodel.capabilities import DESCRIPTIONS, Capabilities, required, required_by_pattern
from refmodel.capabilities.switches import SWITCHES
from refmodel.case import Case


def require_capabilities(case: Case, implementation: Implementation, side: str = "") -> None:
    """`side` tells it from the other of two, such as "the baseline"."""
    if missing := required(case) - implementation.capabilities:
        who = ", ".join(filter(None, [side, Subject.of(implementation).description]))
        lines = [f"{who}{',' * bool(side)} lacks {', '.join(sorted(missing))}"]
        raise ImplementationError(
            "\n  ".join([*lines, *_advice(case, implementation.capabilities)])
        )


def _advice(case: Case, capabilities: Capabilities) -> Iterator[str]:
    if case.driver not in capabilities:
        yield f"It runs no {case.driver} case."
        return
    changed = _reconfigured(case, capabilities)
    if changed != case:
        yield f"Change the case's driver line to: {directives(changed)[0]}"
    for need in sorted(required(changed) - capabilities):
        users = [p.name for p in case.patterns if need in required_by_pattern(p, case.driver)]
        where = f"the pattern {users[0]}" if users else "the case"
        yield f"Take this out of {where}: {DESCRIPTIONS.get(need, need)}"


def _reconfigured(case: Case, capabilities: Capabilities) -> Case:
    """With each setting that makes the case need less of what is missing."""
    if case.config is None:
        return case
    defaults = [{name: value} for name, value in asdict(type(case.config)()).items()]
    for settings in [*(each.unless or each.when for each in SWITCHES[case.driver]), *defaults]:
        config = getattr(case, case.driver)
        other = replace(case, **{case.driver: replace(config, **settings)})
        if required(other) - capabilities < required(case) - capabilities:
            case = other
    return case
