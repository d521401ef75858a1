"""An outcome: what an implementation did with a case, in terms that can be judged from outside."""

from __future__ import annotations

from typing import Literal

import msgspec

Status = Literal["success", "failure", "fatal", "unsupported", "crash", "timeout", "out-of-memory"]
"""`fatal` is a deliberate abort."""

LOST = ("crash", "timeout", "out-of-memory")
"""The statuses of a case to which no reply came. An adapter never sends these."""

FailureClass = Literal[
    "illegal-op", "materialization", "not-converged", "isolation", "dominance", "structure"
]

TRACED_CASTS = 8


class Record(msgspec.Struct, omit_defaults=True, gc=False):
    """A part of an outcome. Unknown fields are ignored, so adapters may add their own."""


class TracedValue(Record):
    """Result `index` of the op whose id is `id`, or the block argument with that id and index.

    A result of a driver's cast has that cast's operands as `inputs`. They are cut off, as an
    empty list, below eight casts.
    """

    id: str
    index: int
    type: str
    argument: bool = False
    inputs: list[TracedValue] | None = None


class Replacement(Record):
    """A step asked that `new` stand for `old`."""

    old: TracedValue
    new: list[TracedValue] = []


class Attempt(Record):
    """One call of a pattern on the op with id `op`, recorded when the call starts.

    `result` is `no-match` if a guard was false, and `failed` if a step failed. `applied` says that
    the pattern returned success, which a conversion may still roll back. A null `pattern` records
    that the folder of an `add` folded.

    A conversion also records the root's `operands`, the `adaptor`'s values, and the `replacements`
    asked for by `replace`, `replace_with_multiple`, `replace_uses`, `erase`, `inline_block` and
    `convert_signature` (as well as `convert_region_types`, for the blocks it changed).
    """

    pattern: str | None
    op: str
    name: str
    result: Literal["no-match", "failed", "applied"]
    operands: list[TracedValue] = []
    adaptor: list[list[TracedValue]] = []
    replacements: list[Replacement] = []


EventKind = Literal[
    "inserted",
    "moved",
    "modified",
    "replaced",
    "erased",
    "block-inserted",
    "block-moved",
    "block-erased",
    "pattern-begin",
    "pattern-success",
    "pattern-failure",
]


class Event(Record):
    """A listener notification.

    An op event has the op's id and name. A block event has neither. A pattern event has the
    pattern's name as `name`, and `pattern-begin` the root's id.
    """

    kind: EventKind
    op: str = ""
    name: str = ""


class Outcome(Record):
    """The reply to a case.

    `ir` is the IR afterwards, in generic form with locations. `verifies` is what the
    implementation's own verifier says of it. `faulty_op` is the id of the op that the verifier
    blamed first. `legalizable` (analysis) and `unlegalized` (partial) hold ids, in any order.

    `diagnostic` is that verifier's complaint, if `verifies` is false. `signature` names the cause
    of a crash or a fatal error. The suite fills it in, and ignores an adapter's own.
    """

    status: Status
    ir: str | None = None
    failure: FailureClass | None = None
    message: str = ""
    verifies: bool | None = None
    faulty_op: str | None = None
    trace: list[Attempt] = []
    events: list[Event] = []
    changed: bool | None = None
    all_erased: bool | None = None
    legalizable: list[str] | None = None
    unlegalized: list[str] | None = None
    diagnostic: str = ""
    signature: str = ""


def is_assertion(signature: str) -> bool:
    """Whether a crash is a failed assertion. Then its signature has the assertion's text."""
    return signature.startswith("Assertion")
