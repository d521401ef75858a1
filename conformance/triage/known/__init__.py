"""Known failures: their entries, and the ones that we ship."""

from conformance.triage.known.entries import NOTHING, Entry, KnownFailures
from conformance.triage.known.shipped import (
    ANY_MLIR,
    applied_to,
    is_shipped,
    load,
    record_of,
    shipped_case,
    shipped_for,
    shipped_names,
)

__all__ = [
    "ANY_MLIR",
    "NOTHING",
    "Entry",
    "KnownFailures",
    "applied_to",
    "is_shipped",
    "load",
    "record_of",
    "shipped_case",
    "shipped_for",
    "shipped_names",
]
