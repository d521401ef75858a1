"""A run in which nothing broke has passed only if it did the work."""

from __future__ import annotations

from conformance.reports.schema import LawCounts, Report

DEFAULT_EXAMPLES = 100
ENOUGH_FUZZED = 3000
"""So many cases include about 25 that were drawn for the law, of which a third exercise it."""


def why_not_passed(report: Report, command: str, examples: int) -> str:
    """Empty if it has passed."""
    if report.unsupported and not report.cases:
        return "the implementation answered `unsupported` to every case"
    if report.identical is not None:
        return "" if report.cases else "the two implementations have no driver in common to compare"
    if report.laws and all(law.lacks for law in report.laws):
        return f"the implementation supports none of the laws: the first {report.laws[0].lacks}"
    if declined := [law for law in report.laws if law.result == "declined"]:
        first = declined[0]
        return (
            f"the implementation answered `unsupported` to too many of the cases that exercise "
            f"{_listed(declined)}: for the first, to {first.declined:,} of "
            f"{first.declined + first.exercised:,}. Run them, or declare fewer capabilities"
        )
    idle = [law for law in report.laws if not law.exercised and not law.lacks]
    is_full_run = command == "run" and examples >= DEFAULT_EXAMPLES
    if idle := [law for law in idle if is_full_run or law.checked >= ENOUGH_FUZZED]:
        return f"no case exercised {_listed(idle)}. If that is as it should be, deselect it with -k"
    return "" if any(law.exercised for law in report.laws) else "no law was exercised"


def _listed(laws: list[LawCounts]) -> str:
    more = f" and {len(laws) - 5} more" if len(laws) > 5 else ""
    return ", ".join(law.id for law in laws[:5]) + more
