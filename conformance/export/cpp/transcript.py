"""What an exported program prints when the driver gives a certain outcome."""

from __future__ import annotations

from collections.abc import Iterator

from conformance.export.cpp.drivers import DRIVERS
from conformance.export.cpp.segments import as_printed
from refmodel.case import Case
from refmodel.ir.parser import parse
from refmodel.outcome import Outcome


def transcript(case: Case, outcome: Outcome) -> Iterator[str]:
    driver = DRIVERS[case.driver]
    if not driver.call:
        yield _verdict(outcome.status == "success")
        return
    if driver.has_adaptors:
        yield from calls(outcome)
    yield from events(outcome)
    flags = {"allErased": outcome.all_erased, "changed": outcome.changed}
    yield from (f"{name}: {flag:d}" for name, flag in flags.items() if flag is not None)
    yield from legalizable(case, outcome)
    yield f"status: {outcome.status}"
    if outcome.ir is not None:
        yield _verdict(bool(outcome.verifies))
        yield from as_printed(outcome.ir).splitlines()


def legalizable(case: Case, outcome: Outcome) -> Iterator[str]:
    listed = outcome.legalizable or ()
    return (f"legalizable: {op.name}" for op in parse(case.ir).walk() if op.id in listed)


def _verdict(valid: bool) -> str:
    return f"verifier: {'valid' if valid else 'invalid'}"


def calls(outcome: Outcome) -> Iterator[str]:
    for call in (attempt for attempt in outcome.trace if attempt.pattern is not None):
        values = (value for group in call.adaptor for value in group)
        given = ", ".join("cast to " * (each.inputs is not None) + each.type for each in values)
        yield f"pattern {call.pattern} on {call.name}, given ({given})"


def events(outcome: Outcome) -> Iterator[str]:
    for event in outcome.events:
        if not event.kind.startswith("pattern"):
            yield f"listener: {event.kind} {event.name}".rstrip()
