"""The laws that catch valid but wrong IR, without trusting any driver."""

from __future__ import annotations

from msgspec.structs import replace

from conformance.evidence.queries import by_key, key, label
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.law import REPACKING, Harm, law
from refmodel import dialect
from refmodel.capabilities.optional import uses_ahead
from refmodel.dialect.meaning import effects
from refmodel.ir.core import Operation, Value, types_of
from refmodel.ir.traits import CAST

SOURCE = "Basic soundness: a driver adds no meaning of its own to its patterns"


@law(
    "conversion.meaning-preserved",
    "greedy.meaning-preserved",
    "walk.meaning-preserved",
    harm=Harm.WRONG_CODE,
    if_broken="The program computes something else after the rewrite.",
    source=SOURCE,
    on=[*REPACKING, "forks"],
    off=["analysis", "doomed"],
)
def meaning_preserved(trial: Trial) -> bool:
    """If each pattern preserves meaning, the program has the same effects before and after.

    An interpreter runs both programs. If it runs out of fuel, the effects up to there are compared.
    Two inputs are exempt. One has a cast that loses data, as from a pair to one scalar: drivers
    take every cast to be reversible. The other is a module that uses a value before it defines it,
    which is valid, but gives no order to run in.
    """
    return "meaning-preserving" in trial.case.claims and _has_same_effects(trial)


@law(
    "greedy.cleanup-preserves-meaning",
    harm=Harm.WRONG_CODE,
    if_broken="The driver's own cleanup changes what the program computes.",
    source=SOURCE,
    on=["simplify", "merge-blocks", "forks", "live"],
    off=["ops", "limits"],
    rerun=True,
)
def cleanup_preserves_meaning(trial: Trial) -> bool:
    """Without its patterns, a run keeps the program's effects, whatever the case claims.

    What is left is the driver's own work: folding, erasing, hoisting and merging. The exceptions
    are those of `meaning-preserved`. Nor does that work change the type of an operand.
    """
    bare = trial.follow_up(replace(trial.case, patterns=())) if trial.finished else None
    if bare is None or bare.after is None:
        return False
    originals = by_key(bare.before.walk())
    for op in bare.after.walk():
        original = originals.get(key(op)) if op.id and not op.successors else None
        if original and types_of(op.operands) != types_of(original.operands):
            raise Violation("operand-type", f"{label(op)} now has an operand of another type")
    return _has_same_effects(bare)


def _has_same_effects(trial: Trial) -> bool:
    if trial.after is None or not trial.rewrote:
        return False
    if any(map(_is_lossy_cast, trial.before.walk())) or uses_ahead(trial.before):
        return False
    forks = any(len(op.successors) > 1 for op in trial.before.walk())
    return sum(_compare(trial.before, trial.after, turn) for turn in range(1 + forks)) > 0


def _compare(before: Operation, after: Operation, turn: int) -> bool:
    (old, old_cut), (new, new_cut) = effects(before, turn=turn), effects(after, turn=turn)
    for was, now in zip(old, new, strict=False):
        if was != now and was.op.partition("/")[0] != now.op.partition("/")[0]:
            said = f"where the input runs op '{was.op}', the result runs op '{now.op}'"
            raise Violation("other-effect", said)
        if was != now:
            said = f"in the result, op '{now.op}' works on other values than op '{was.op}' did"
            raise Violation("other-effect", f"{said} in the input")
    if len(old) > len(new) and not new_cut:
        raise Violation("effect-count", f"the result ends before it runs op '{old[len(new)].op}'")
    if len(new) > len(old) and not old_cut:
        said = f"the result runs op '{new[len(old)].op}', where the input has ended"
        raise Violation("effect-count", said)
    return bool(old)


def _is_lossy_cast(op: Operation) -> bool:
    def width(values: list[Value]) -> int:
        return sum(dialect.WIDTHS.get(value.type, 1) for value in values)

    return op.name == CAST and width(op.results) < width(op.operands)
