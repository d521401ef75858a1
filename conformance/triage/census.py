"""Which recorded bugs a build shows. Each bug's own case tells, and is tried once it matters."""

from __future__ import annotations

from collections.abc import Iterable

from conformance.evidence.screening import Unjudgeable
from conformance.evidence.timeouts import LONG_WAIT, SHORT_WAIT, new_trial, restart
from conformance.implementations.interface import Implementation
from conformance.laws import LAWS
from conformance.triage.checking import check, is_basic, lacks, mlir_release
from conformance.triage.emulation import EMULATED, emulations
from conformance.triage.known import Entry, shipped_for
from conformance.triage.reduction import FRESH_TRIES
from refmodel.capabilities import supports
from refmodel.errors import CaseError
from refmodel.outcome import Outcome


class Census:
    def __init__(self, implementation: Implementation, entries: Iterable[Entry]) -> None:
        self._implementation = implementation
        self._entries = list(entries)
        self._passes: dict[int, tuple[Entry, bool]] = {}

    def is_gone(self, entry: Entry) -> bool:
        """A bug that shows only at some addresses is never taken to be gone."""
        return not _depends_on_addresses(entry.cause) and self._own_case_passes(entry)

    def lacks(self, bug: str, driver: str) -> bool:
        return not _depends_on_addresses(bug) and self.hides(bug, driver)

    def hides(self, bug: str, driver: str) -> bool:
        """Whether the bug's own cases pass. A fix may be for one of two drivers that share it."""
        entries = [entry for entry in self._entries if entry.cause == bug]
        own = [entry for entry in entries if entry.case.driver == driver] or entries
        return all(map(self._own_case_passes, own))

    def _own_case_passes(self, entry: Entry) -> bool:
        if id(entry) not in self._passes:
            self._passes[id(entry)] = entry, self._can_try(entry) and self._always_passes(entry)
        return self._passes[id(entry)][1]

    def _can_try(self, entry: Entry) -> bool:
        implementation = self._implementation
        can_show = implementation.build.assertions or not entry.needs_assertions
        can_run = supports(implementation.capabilities, entry.case)
        return can_show and can_run and not lacks(implementation, LAWS[entry.law])

    def _always_passes(self, entry: Entry) -> bool:
        # Corrupt memory may show as another of the entry's symptoms from one build to the next.
        laws = [law for law in LAWS.values() if law.id in entry.laws or is_basic(law)]
        laws = [law for law in laws if not lacks(self._implementation, law)]
        is_harmless = self._cannot_corrupt_memory(entry)
        is_steady = is_harmless or self._has_one_outcome(entry)
        wait = SHORT_WAIT if entry.symptom == "hang" and is_steady else LONG_WAIT
        for _ in range(1 if is_steady else FRESH_TRIES):
            try:
                checks = check(new_trial(entry.case, self._implementation, wait), laws)
            except (CaseError, Unjudgeable):
                return False
            finally:
                if not is_harmless:
                    restart(self._implementation)
            if checks.violations or not checks.checked:
                return False
        return True

    def _has_one_outcome(self, entry: Entry) -> bool:
        """After an undefined step, a build that has the bug may pass its case by luck."""
        if entry.cause not in EMULATED or _depends_on_addresses(entry.cause):
            return False
        ends = emulations(entry.case, frozenset({entry.cause}), self._implementation.build)
        return all(isinstance(end, Outcome) for _, end in ends)

    def _cannot_corrupt_memory(self, entry: Entry) -> bool:
        """The other frameworks whose bugs we ship are memory-safe, and may be slow to start."""
        implementation = self._implementation
        return not mlir_release(implementation) and entry in shipped_for(implementation).entries


def _depends_on_addresses(bug: str) -> bool:
    return bug in EMULATED and EMULATED[bug].by_address
