"""How bad it is when a law breaks. A finding shows its worst symptom, and the worst come first."""

from __future__ import annotations

from enum import IntEnum


class Harm(IntEnum):
    WRONG_CODE = 0
    INVALID_IR = 1
    CRASH_OR_HANG = 2
    WRONG_STATUS = 3  # Or any other wrong behaviour that leaves correct code.
    NOTIFICATION = 4


_LAWS = {
    Harm.WRONG_CODE: (
        "meaning-preserved",
        "cleanup-preserves-meaning",
        "use-types-kept",
        "rollback-restores-ir",
        "analysis-is-pure",
        "signature-applied",
    ),
    Harm.INVALID_IR: ("output-verifies",),
    Harm.CRASH_OR_HANG: ("no-crash", "terminates"),
    Harm.NOTIFICATION: (
        "listener-complete",
        "events-add-up",
        "block-events-add-up",
        "moves-reported",
        "flags",
    ),
}
_HARMS = {name: harm for harm, names in _LAWS.items() for name in names}


def harm_of(law: str) -> Harm:
    return _HARMS.get(law.partition(".")[2], Harm.WRONG_STATUS)
