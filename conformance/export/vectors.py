"""A corpus of small cases with their expected outcomes, for projects that cannot run the suite."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from conformance.evidence.screening import Unjudgeable
from conformance.evidence.timeouts import new_trial
from conformance.evidence.trial import Trial
from conformance.implementations.model import Model
from conformance.laws import LAWS, Law
from conformance.storage import files
from conformance.storage.cases import count_ops
from conformance.triage.checking import check_law
from refmodel import __version__
from refmodel.capabilities import ALL, OPTIONAL, required
from refmodel.case import Case, Driver
from refmodel.dialect import is_bridge
from refmodel.dialect.folders import has_folder
from refmodel.errors import CaseError
from refmodel.ir.verifier import verify
from strategies import seeded_case

MAX_OPS = 12
OP_ROWS, PATTERN_ROWS = 6, 3
DRAWS_PER_VECTOR = 100

TOPICS = (
    "verify.accepts-valid",
    "verify.dominance",
    "verify.isolation",
    "verify.structure",
    "conversion.adaptor-operands",
    "conversion.analysis-is-pure",
    "conversion.legalizable-succeeds",
    "conversion.rollback-restores-ir",
    "conversion.signature-applied",
    "conversion.success-is-legal",
    "greedy.confluent",
)
"""The laws that can show in a result which no choice left to a driver changes."""


class Expected(msgspec.Struct, omit_defaults=True):
    """Fields of an outcome, and `ops`: how many of each name its IR has.

    That leaves out the driver's own casts, and the materializations that take their place.
    """

    status: str
    failure: str | None = None
    faulty_op: str | None = None
    ops: dict[str, int] | None = None
    ir: str | None = None


class Vector(msgspec.Struct, kw_only=True):
    """Any correct implementation agrees with `expected` on the fields in `must_match` (on `ir`, up
    to value names and locations), and need not on those in `may_differ`.
    """

    format: int = files.FORMAT
    law: str
    needs: list[str]
    must_match: list[str]
    may_differ: list[str]
    case: Case
    expected: Expected


class Index(msgspec.Struct, kw_only=True):
    format: int = files.FORMAT
    version: str = __version__
    seed: str
    vectors: list[str]


def export(folder: Path, drivers: Sequence[Driver], examples: int, seed: str) -> int:
    """Write up to `examples` vectors for each topic, and return the count."""
    paths = []
    for law in (LAWS[id] for id in TOPICS if LAWS[id].driver in drivers):
        found = _vectors(law, seed, examples * DRAWS_PER_VECTOR)
        for number, vector in enumerate(islice(found, examples), 1):
            paths.append(f"{law.driver}/{law.id}-{number}.json")
            files.write(folder / paths[-1], files.to_json(vector))
    files.write(folder / "index.json", files.to_json(Index(seed=seed, vectors=paths)))
    return len(paths)


def observed(trial: Trial) -> Expected:
    outcome = trial.outcome
    if trial.after is None:
        return Expected(outcome.status, outcome.failure, outcome.faulty_op)
    ops = Counter(op.name for op in trial.after.walk() if not is_bridge(op))
    return Expected(outcome.status, outcome.failure, ops=dict(sorted(ops.items())), ir=outcome.ir)


def _vectors(law: Law, seed: str, draws: int) -> Iterator[Vector]:
    seen = set()
    for draw in range(draws):
        own = f"{seed}/{law.id}/{draw}"
        case = seeded_case(law.driver, own, law.profile(ALL), ops=OP_ROWS, patterns=PATTERN_ROWS)
        try:
            trial = new_trial(case, Model())
            if trial.case.ir in seen or count_ops(trial.before) > MAX_OPS:
                continue
            trial = new_trial(_trimmed(trial), Model())
        except (CaseError, Unjudgeable):
            continue
        if (must_match := _DETERMINED[law.driver](trial)) and check_law(law, trial) is True:
            seen.add(trial.case.ir)
            yield _vector(law, trial, must_match)


def _trimmed(trial: Trial) -> Case:
    """Without the patterns that never match, and without a listener."""
    ran = {attempt.pattern for attempt in trial.model.trace if attempt.result != "no-match"}
    patterns = tuple(pattern for pattern in trial.case.patterns if pattern.name in ran)
    return replace(trial.case, patterns=patterns, listener=False)


def _vector(law: Law, trial: Trial, must_match: list[str]) -> Vector:
    expected = observed(trial)
    given = msgspec.to_builtins(expected)
    return Vector(
        law=law.id,
        needs=sorted(required(trial.case) - OPTIONAL),
        must_match=[name for name in given if name in must_match],
        may_differ=[name for name in given if name not in must_match],
        case=trial.case,
        expected=expected,
    )


def _determined_verdict(trial: Trial) -> list[str]:
    return ["status", "failure", "faulty_op"] if len(verify(trial.before)) < 2 else ["status"]


def _determined_greedy(trial: Trial) -> list[str]:
    return ["status", "ops", "ir"] if "confluent" in trial.case.claims else []


def _determined_conversion(trial: Trial) -> list[str]:
    if trial.after is None or _conversion_has_a_choice(trial):
        return []
    converter = trial.case.converter
    casts = converter.source or converter.target or any(map(is_bridge, trial.after.walk()))
    return ["status", "failure", "ops", *["ir"] * (not casts or not trial.rewrote)]


_DETERMINED = {
    "verify": _determined_verdict,
    "greedy": _determined_greedy,
    "walk": lambda trial: ["status"],
    "conversion": _determined_conversion,
}
"""The fields that no choice left to a driver can change. None, if the status is not one."""


def _conversion_has_a_choice(trial: Trial) -> bool:
    """Between patterns for one op, or of folding, whose result depends on the order of visits."""
    case = trial.case
    roots = [pattern.root for pattern in case.patterns]
    rivals = len(set(roots)) < len(roots) or (None in roots and len(roots) > 1)
    foldable = any(has_folder(op.name) for op in trial.before.walk())
    return rivals or (foldable and case.conversion.folding != "never")
