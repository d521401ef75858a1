"""Which laws a case is about, for when no implementation is at hand to run it."""

from __future__ import annotations

from conformance.evidence.trial import Trial
from conformance.implementations.interface import Build
from conformance.laws import LAWS
from conformance.storage.pretty import case_text
from conformance.triage import known
from conformance.triage.attribution import Attribution
from conformance.triage.checking import check
from conformance.triage.emulation import EMULATED, Emulator
from refmodel.case import Case


def laws_at_stake(case: Case) -> tuple[list[str], str | None]:
    """The laws and the bug of the shipped entry that has this case, or else of the emulations."""
    text = case_text(case)
    for entry in (entry for name in known.shipped_names() for entry in known.load(name).entries):
        if entry.case.driver == case.driver and case_text(entry.case) == text:
            return [entry.law], entry.name
    emulator = Emulator(frozenset(EMULATED), build=Build(assertions=True))
    contract = [law for law in LAWS.values() if law.kind == "contract"]
    failures = Attribution(emulator, known.load(known.ANY_MLIR).entries).failures(
        check(Trial(case, emulator), contract)
    )
    return [each.law for each in failures], failures[0].bug if failures else None
