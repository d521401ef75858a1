"""Known failures: their entries, and the ones that we ship."""

from conformance.triage.known.entries import NOTHING, Entry, KnownFailures
from conformance.triage.known.shipped import load, shipped_case, shipped_for, shipped_names

__all__ = [
    "NOTHING",
    "Entry",
    "KnownFailures",
    "load",
    "shipped_case",
    "shipped_for",
    "shipped_names",
]
