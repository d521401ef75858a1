"""The law that the two modes of conversion agree, where no pattern can tell them apart."""

from __future__ import annotations

from msgspec.structs import replace

from conformance.evidence import compare
from conformance.evidence.history import mutated
from conformance.evidence.queries import may_fold
from conformance.evidence.trial import Trial
from conformance.laws.conversion.rollback import ROLLBACK
from conformance.laws.law import HISTORY, Harm, law
from refmodel.case import Case, Legality
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.converter import Converter


@law(
    "conversion.modes-agree",
    harm=Harm.WRONG_STATUS,
    if_broken="The result depends on whether rollback is allowed.",
    source=f"{ROLLBACK} gives a fatal error 'instead of rolling back', and is 'not supported by "
    "all lowering patterns'. We infer that the modes agree where no pattern can tell them apart",
    rests_on_judgement=True,
    needs=["conversion:rollback", "conversion:no-rollback", *HISTORY],
    on=["types", "no-folding", "listener"],
    off=["no-rollback", "decoys", "converterless", "declining", "doomed", "value-rules"],
    since=22,
    rerun=True,
)
def modes_agree(trial: Trial) -> bool:
    """If nothing is rolled back, a run without rollback gives the same result, casts aside.

    A pattern can tell the modes apart if it lacks the converter, folds, or looks at a neighbour:
    with rollback, an erased op "will stay visible to patterns and IR traversals", and its users
    keep their operands. An op that such a pattern converted is exempt: both runs are made with that
    op marked legal, and without the patterns that were rolled back. Folding and type rules that see
    values are switched off. The modes need different casts, so either may fail to materialize one.
    """
    if not (trial.case.conversion.rollback and trial.succeeded and trial.history.is_certain):
        return False
    case = _blind_to_the_mode(trial)
    blind = trial if case == trial.case else trial.follow_up(case)
    if not (blind and blind.succeeded and blind.history.is_certain) or blind.history.rolled_back:
        return False
    other = blind.follow_up(replace(case, conversion=replace(case.conversion, rollback=False)))
    if other is None or other.outcome.failure == "materialization":
        return False
    compare.require_same_result(blind, other, "without rollback", compare.without_casts)
    return bool(blind.history.lasting)


def _blind_to_the_mode(trial: Trial) -> Case:
    case, history = trial.case, trial.history
    undone = (call for call in history.calls if not call.lasted)
    dropped = {call.pattern.name for call in undone if mutated(call.pattern, call.attempt)}
    dropped.update(pattern.name for pattern in case.patterns if _can_tell_the_mode(pattern))
    exempt = {call.attempt.name for call in history.lasting if call.pattern.name in dropped}
    exempt.update(attempt.name for attempt in trial.outcome.trace if attempt.pattern is None)
    folding = "never" if may_fold(case, trial.before) else case.conversion.folding
    return replace(
        case,
        patterns=tuple(pattern for pattern in case.patterns if pattern.name not in dropped),
        target=replace(case.target, ops=case.target.ops | dict.fromkeys(exempt, Legality("legal"))),
        converter=_without_value_rules(case.converter),
        conversion=replace(case.conversion, folding=folding),
    )


def _without_value_rules(converter: Converter) -> Converter:
    return replace(converter, first=tuple(rule for rule in converter.first if not rule.only))


def _can_tell_the_mode(pattern: lang.Pattern) -> bool:
    sees_values = pattern.own_converter is not None and pattern.own_converter.sees_values()
    folds = any(step.folds for step in pattern.effects)
    return not pattern.converter or sees_values or folds or _looks_at_neighbour(pattern)


def _looks_at_neighbour(pattern: lang.Pattern) -> bool:
    """Whether it reads what only rollback mode delays: which ops are gone, and who uses a value.

    The ops in its root's own body are as they were, until it removes any or has them legalized. To
    ask whether values overlap with themselves is only to ask whether there are any.
    """
    delayed = (n for n, step in enumerate(pattern.effects) if step.removes or step.redirects_uses)
    later = ref.nodes_in(pattern.steps[next(delayed, len(pattern.steps)) + 1 :])
    own = () if pattern.legalizes else (ref.Last(ref.Body()),)
    return any(isinstance(node, ref.Last | ref.Operands) for node in later) or any(
        (isinstance(node, ref.Definer | ref.User | ref.Last | lang.Unused) and node not in own)
        or (isinstance(node, lang.Overlap) and node.left != node.right)
        for node in ref.nodes_in((pattern.guards, pattern.steps))
    )
