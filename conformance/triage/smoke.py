"""`smoke`, with the probes that fail for a recorded bug told apart from faults of the adapter."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from conformance.evidence.screening import Unjudgeable
from conformance.evidence.timeouts import new_trial
from conformance.implementations import Implementation
from conformance.implementations.smoke import Result, results
from conformance.laws import LAWS
from conformance.triage.checking import check, lacks
from conformance.triage.known import shipped_for
from conformance.triage.verdict import Judge, Unsettled
from refmodel.case import Case


def smoke(implementation: Implementation) -> Iterator[Result]:
    for result in results(implementation):
        if result.status == "failed" and result.case and (bug := _bug(implementation, result.case)):
            yield replace(result, status="known", problem=f"it shows the recorded bug {bug}")
        else:
            yield result


def _bug(implementation: Implementation, case: Case) -> str:
    """The shipped bug that excuses all that the case breaks, if it breaks any law."""
    if not (known := shipped_for(implementation)).entries:
        return ""
    judge = Judge(implementation, [known])
    laws = [
        law for law in LAWS.values() if law.kind == "contract" and not lacks(implementation, law)
    ]
    with suppress(Unjudgeable, Unsettled):
        failures = judge.own.failures(check(new_trial(case, implementation), laws))
        verdicts = [judge.verdict(failure, is_reported=True) for failure in failures]
        if {verdict.kind for verdict in verdicts} == {"known"}:
            return verdicts[0].name
    return ""
