"""MLIR's promises that another framework may waive. It gets the same cases, and laws ask less."""

from __future__ import annotations

from collections.abc import Container

PATTERN_EVENTS = "listener:patterns"
MOVE_EVENTS = "listener:moves"
BLOCK_ERASURE_EVENTS = "listener:block-erasures"
DEAD_ARGUMENTS = "greedy:dead-arguments"
SKIPPED_BLOCKS = "walk:skipped-blocks"
SINGLE_PASS = "walk:single-pass"
PATTERN_ORDER = "pattern-order"
EAGER_LEGALIZATION = "conversion:eager-legalization"
ISOLATION_CHECK = "verify:isolation"

WAIVERS = {
    "no:pattern-events": PATTERN_EVENTS,
    "no:move-events": MOVE_EVENTS,
    "no:block-erasure-events": BLOCK_ERASURE_EVENTS,
    "no:dead-arguments": DEAD_ARGUMENTS,
    "no:skipped-blocks": SKIPPED_BLOCKS,
    "no:single-pass": SINGLE_PASS,
    "no:pattern-order": PATTERN_ORDER,
    "no:eager-legalization": EAGER_LEGALIZATION,
    "no:isolation-check": ISOLATION_CHECK,
}
"""An implementation has each of these capabilities unless it declares the opt-out."""

_OPTIONAL_EVENTS = {
    **dict.fromkeys(("pattern-begin", "pattern-success", "pattern-failure"), PATTERN_EVENTS),
    **dict.fromkeys(("moved", "block-moved"), MOVE_EVENTS),
    "block-erased": BLOCK_ERASURE_EVENTS,
}


def can_hear(capabilities: Container[str], kind: str) -> bool:
    """Whether the implementation's listener has a callback for this kind of event."""
    return _OPTIONAL_EVENTS.get(kind, "listener") in capabilities
