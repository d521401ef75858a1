"""The only place that turns a report into an exit status. 0 means: all was done, nothing is new."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conformance.reports.schema import LawCounts, Report, Run
from conformance.storage.pretty import plural

DEFAULT_EXAMPLES = 100
ENOUGH_FUZZED = 3000
"""So many cases include about 25 that were drawn for the law, of which a third exercise it."""

RARE = 5
DECLINED_SHARE = 0.1
NOT_JUDGED_SHARE = 0.05


class Conclusion(NamedTuple):
    status: int
    why: str = ""  # One line: what is wrong, and what to do.


def conclusion(report: Report) -> Conclusion:
    if report.problems:
        worst = max(report.problems, key=lambda problem: problem.status)
        return Conclusion(worst.status or 3, worst.message.partition("\n")[0])
    if report.findings or report.unexplained or any(law.violations for law in report.laws):
        found = plural(max(1, len(report.findings)), "new finding")
        return Conclusion(1, f"{found}. Replay each with the command that is shown with it")
    for entry in report.known:
        if entry.stale:
            return Conclusion(1, f"the known failure {entry.name} no longer fails. Remove it")
    if report.interrupted:
        return Conclusion(130, "the run was interrupted. Run it again to its end")
    for why in (*_faults_among(report.runs, report.is_whole), *shortfalls(report)):
        return Conclusion(3, why)
    return Conclusion(0)


def is_too_many(lost: int, rest: int, share: float) -> bool:
    """Losing a rare case is allowed, unless there are no others."""
    return lost > (RARE + share * rest if rest else 0)


def shortfalls(report: Report) -> Iterator[str]:
    """The work that was left undone, which no other run can make up for."""
    if report.lost:
        yield (
            f"the new build lacks {_listed(report.lost)}, which the old build has. "
            "If that is meant, name each with --accept-loss"
        )
    if unsettled := sum(law.unsettled for law in report.laws) or len(report.unsettled):
        yield (
            f"{plural(unsettled, 'violation')} could not be shown again, and may be new. "
            "Replay the saved cases on a build with assertions or sanitizers"
        )
    yield from _of_drivers(report)
    yield from _of_laws(report) if report.laws else ()
    if not report.cases:
        yield "no case was checked. Give implementations that have a driver in common"


def _of_drivers(report: Report) -> Iterator[str]:
    for driver, counts in report.drivers.items():
        if counts.given_up:
            yield (
                f"the first {driver} cases all crashed or hung, so that driver was given up. "
                "Run `smoke` on each implementation"
            )
        if is_too_many(counts.not_judged, counts.cases - counts.not_judged, NOT_JUDGED_SHARE):
            yield (
                f"{counts.not_judged:,} of {counts.cases:,} {driver} cases were not judged. "
                "A build with assertions stops at most undefined steps"
            )
        if not report.laws and is_too_many(counts.declined, counts.cases, DECLINED_SHARE):
            yield (
                f"{counts.declined:,} of {counts.declined + counts.cases:,} {driver} cases got the "
                "answer `unsupported`. Run them, or declare fewer capabilities"
            )


def _of_laws(report: Report) -> Iterator[str]:
    if report.unsupported and not report.cases:
        yield "the implementation answered `unsupported` to every case. Run `smoke` on it"
    if all(law.lacks for law in report.laws):
        yield f"the implementation supports none of the laws: the first {report.laws[0].lacks}"
    declined = [law for law in report.laws if _was_dodged(law)]
    if declined:
        yield (
            "the implementation answered `unsupported` to too many of the cases that exercise "
            f"{_listed([law.id for law in declined])}. Run them, or declare fewer capabilities"
        )
    is_full = bool(report.runs) and all(run.examples >= DEFAULT_EXAMPLES for run in report.runs)
    idle = [law for law in report.laws if not law.exercised and not law.lacks]
    if names := [law.id for law in idle if is_full or law.checked >= ENOUGH_FUZZED]:
        yield f"no case exercised {_listed(names)}. If that is as it should be, deselect it with -k"
    if not any(law.exercised for law in report.laws):
        yield "no law was exercised. Give the run more cases"


def _was_dodged(law: LawCounts) -> bool:
    """A short run may not have exercised a law yet, so there too a rare case may be declined."""
    return law.declined > (RARE + DECLINED_SHARE * law.exercised if law.checked else 0)


def _faults_among(runs: Sequence[Run], is_whole: bool) -> Iterator[str]:
    """Each run must be there once, and in a whole report, so must each shard."""
    times = Counter(run.id for run in runs)
    for run in runs:
        if times[run.id] > 1:
            yield f"shard {run.shard}/{run.shards} of seed {run.seed} is there twice. Give it once"
    shards = Counter((run.subject, run.shards, run.shard) for run in runs)
    for (subject, total, _), count in shards.items() if is_whole else ():
        for shard in range(1, total + 1):
            if shards[subject, total, shard] < count:
                yield f"shard {shard}/{total} on {subject} is missing. Give every shard's folder"
                return


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
