"""A corpus of small cases with their expected outcomes, for projects that cannot run the suite."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from conformance import __version__, files
from conformance.engine.verdicts import MODEL, Unjudgeable, judge, new_trial
from conformance.laws import LAWS, Law
from conformance.stored_cases import count_ops
from conformance.trial import Trial
from refmodel.capabilities import ALL, required
from refmodel.case import Case, Driver
from refmodel.dialect import is_driver_cast
from refmodel.errors import CaseError
from refmodel.ir.verifier import verify
from refmodel.outcome import Outcome
from strategies.choices import Choices
from strategies.sources import decode

MAX_OPS = 12
OP_ROWS, PATTERN_ROWS = 6, 3
DRAWS_PER_VECTOR = 100
FIELDS = ("status", "failure", "faulty_op", "verifies", "ir")


class Vector(msgspec.Struct, kw_only=True):
    """`expected` is the model's outcome. Any correct implementation agrees with it on the fields
    in `must_match` (on `ir`, up to value names and locations), and may not on those in
    `may_differ`.
    """

    format: int = files.FORMAT
    law: str
    needs: list[str]
    must_match: list[str]
    may_differ: list[str]
    case: Case
    expected: Outcome


class Index(msgspec.Struct, kw_only=True):
    format: int = files.FORMAT
    version: str = __version__
    seed: str
    vectors: list[str]


def export(folder: Path, drivers: Sequence[Driver], examples: int, seed: str) -> int:
    """Write up to `examples` vectors for each law that one run can show, and return the count."""
    paths = []
    for law in LAWS.values():
        if law.driver in drivers and law.kind == "contract" and not law.rerun:
            found = _vectors(law, seed, examples * DRAWS_PER_VECTOR)
            for number, vector in enumerate(islice(found, examples), 1):
                paths.append(f"{law.driver}/{law.id}-{number}.json")
                files.write(folder / paths[-1], files.to_json(vector))
    files.write(folder / "index.json", files.to_json(Index(seed=seed, vectors=paths)))
    return len(paths)


def _vectors(law: Law, seed: str, draws: int) -> Iterator[Vector]:
    seen = set()
    for draw in range(draws):
        choices = Choices.from_seed(f"{seed}/{law.id}/{draw}")
        few = Choices(choices.header, choices.ops[:OP_ROWS], choices.patterns[:PATTERN_ROWS])
        try:
            trial = new_trial(decode(law.driver, few, law.profile(ALL)), MODEL)
            trial = new_trial(_trimmed(trial), MODEL)
        except (CaseError, Unjudgeable):
            continue
        if trial.case.ir in seen or count_ops(trial.before) > MAX_OPS:
            continue
        if judge(law, trial) is True and (must_match := _determined(trial)):
            seen.add(trial.case.ir)
            yield _vector(law, trial, must_match)


def _trimmed(trial: Trial) -> Case:
    """Without the patterns that never match, and without a listener."""
    ran = {attempt.pattern for attempt in trial.model.trace if attempt.result != "no-match"}
    patterns = tuple(pattern for pattern in trial.case.patterns if pattern.name in ran)
    return replace(trial.case, patterns=patterns, listener=False)


def _vector(law: Law, trial: Trial, must_match: list[str]) -> Vector:
    stated = {name: getattr(trial.model, name) for name in FIELDS}
    given = [name for name, value in stated.items() if value is not None]
    return Vector(
        law=law.id,
        needs=sorted(required(trial.case)),
        must_match=[name for name in given if name in must_match],
        may_differ=[name for name in given if name not in must_match],
        case=trial.case,
        expected=Outcome(**stated),
    )


def _determined(trial: Trial) -> list[str]:
    """The fields that no choice left to a driver can change."""
    if trial.case.driver == "verify":
        return ["status", "failure", "faulty_op"] if len(verify(trial.before)) < 2 else ["status"]
    return _greedy(trial) if trial.case.driver == "greedy" else _conversion(trial)


def _greedy(trial: Trial) -> list[str]:
    case, config = trial.case, trial.case.greedy
    unlimited = config.max_iterations is None and config.max_rewrites is None
    if not unlimited or "terminating" not in case.claims:
        return []
    whole = config.ops is None and config.scope is None and config.strictness == "any-op"
    tidies = config.fold or config.merge_constants or config.simplify != "disabled"
    one_result = "confluent" in case.claims and whole and not tidies
    return ["status", "verifies", "ir"] if one_result else ["status", "verifies"]


def _conversion(trial: Trial) -> list[str]:
    """A conversion chooses between the patterns that match one op, and where its casts go."""
    case, outcome = trial.case, trial.model
    matching = defaultdict(set)
    for attempt in outcome.trace:
        matching[attempt.op].add(attempt.pattern)
    roots = [pattern.root for pattern in case.patterns]
    rivals = len(set(roots)) < len(roots) or (None in roots and len(roots) > 1)
    if rivals or trial.after is None or any(len(names) > 1 for names in matching.values()):
        return []
    converter = case.converter
    casts = converter.source or converter.target or any(map(is_driver_cast, trial.after.walk()))
    fixed_ir = outcome.status == "failure" or not casts
    return ["status", "failure", "verifies", *["ir"] * fixed_ir]
