"""Laws that what a conversion only tried leaves no trace."""

from __future__ import annotations

from itertools import permutations

from msgspec.structs import replace

from conformance.evidence import compare
from conformance.evidence.history import mutated
from conformance.evidence.queries import has_unreachable_block, may_fold
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.law import HISTORY, law
from refmodel import dialect
from refmodel.case import Case
from refmodel.conversion.target import ConversionTarget
from refmodel.ir.equivalence import canonical
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref

ROLLBACK = "`ConversionConfig::allowPatternRollback`"
ANALYSIS = "`applyAnalysisConversion`"


@law(
    "conversion.rollback-restores-ir",
    source=f"{ROLLBACK}: only without it is the original IR not restored",
    needs=["conversion:rollback"],
    on=["doomed", "folders"],
    off=["no-rollback", "analysis"],
)
def rollback_restores_ir(trial: Trial) -> bool:
    """With rollback, a failure on an illegal op restores the input. Use lists may be reordered."""
    if trial.outcome.status != "failure" or not trial.ir_is_specified:
        return False
    if not _is_untouched(trial):
        raise Violation("changed", "the conversion failed, yet the IR is not as it was")
    return _tried_something(trial)


def _is_untouched(trial: Trial) -> bool:
    if trial.after is None or trial.after is trial.before:
        return trial.after is not None
    same = canonical(trial.after) == canonical(trial.before)
    return same and [op.id for op in trial.after.walk()] == [op.id for op in trial.before.walk()]


def _tried_something(trial: Trial) -> bool:
    """Without a trace, the model says whether there was anything to undo."""
    traced = "trace" in trial.implementation.capabilities
    trace = (trial.outcome if traced else trial.model).trace
    return any(attempt.result == "applied" for attempt in trace)


@law(
    "conversion.failed-pattern-invisible",
    source=f"{ROLLBACK}: a pattern that fails, or whose IR cannot be legalized, is rolled back",
    needs=["conversion:rollback", "trace"],
    on=["decoys"],
    off=["no-rollback", "generated", "ties"],
    rerun=True,
)
def failed_pattern_invisible(trial: Trial) -> bool:
    """With rollback, a second run without the patterns that cannot succeed gives the same result.

    Those are the patterns that return failure, and those that create an op which nothing can
    legalize. The results may differ in their casts. A case is exempt if benefits tie or patterns
    declare which ops they generate, since leaving out one pattern may then reorder the others.
    """
    case = trial.case
    hopeless = {pattern.name: pattern for pattern in case.patterns if _is_hopeless(case, pattern)}
    rest = tuple(pattern for pattern in case.patterns if pattern.name not in hopeless)
    ordered = not any(pattern.generated for pattern in case.patterns) and not _has_ties(rest)
    if not (case.conversion.rollback and ordered and trial.finished):
        return False
    tried = [each for each in trial.outcome.trace if each.pattern in hopeless]
    if not tried or (plain := trial.follow_up(replace(case, patterns=rest))) is None:
        return False
    if plain.finished:
        how = f"without the failing patterns ({', '.join(hopeless)})"
        compare.require_same_result(trial, plain, how, compare.without_casts)
    return any(mutated(hopeless[each.pattern or ""], each) for each in tried)


def _is_hopeless(case: Case, pattern: lang.Pattern) -> bool:
    if lang.Fail() in pattern.steps:
        return True
    # Only the last step but one is sure not to be erased or hidden by a later one.
    *_, made, last = (None, None, *pattern.steps)
    if not isinstance(made, lang.Create) or made != lang.Create(made.name):
        return False
    rule = ConversionTarget(case).rule_for(made.name)
    rescued = any(_may_match(each, made.name) for each in case.patterns)
    on_root = getattr(last, "op", None) == ref.ROOT
    return on_root and not rescued and (rule is None or rule.action == "illegal")


def _may_match(pattern: lang.Pattern, name: str) -> bool:
    named = (g for g in pattern.guards if isinstance(g, lang.Named) and g.op == ref.ROOT)
    return pattern.root in (None, name) and all(name in guard.names for guard in named)


def _has_ties(patterns: tuple[lang.Pattern, ...]) -> bool:
    pairs = permutations(patterns, 2)
    return any(a.benefit == b.benefit and a.root in (None, b.root) for a, b in pairs)


@law(
    "conversion.analysis-is-pure",
    source=f"{ANALYSIS}: no actual rewrites are applied",
    needs=["conversion:analysis"],
    on=["analysis"],
)
def analysis_is_pure(trial: Trial) -> bool:
    """An analysis changes nothing."""
    if trial.case.conversion.mode != "analysis" or not trial.succeeded:
        return False
    if not _is_untouched(trial):
        raise Violation("changed", "the analysis changed the IR")
    return _tried_something(trial)


@law(
    "conversion.analysis-predicts",
    source=f"{ANALYSIS}: it finds the ops that a conversion would legalize",
    needs=["conversion:analysis"],
    on=["analysis"],
    rerun=True,
)
def analysis_predicts(trial: Trial) -> bool:
    """An analysis calls an op legalizable exactly if a partial conversion does not list it as
    unlegalized.

    An op that the conversion failed to legalize and later erased may be in neither list, and so
    may one that was legal from the start. An illegal op does not make the analysis fail, though an
    unreachable block may.
    """
    case = trial.case
    if case.conversion.mode != "analysis":
        return False
    if trial.outcome.failure == "illegal-op" and not has_unreachable_block(trial.before):
        raise Violation("stopped", "the analysis failed at an op that it could not legalize")
    if trial.outcome.legalizable is None:
        return False
    partial = trial.follow_up(replace(case, conversion=replace(case.conversion, mode="partial")))
    if partial is None or not partial.succeeded or partial.after is None:
        return False
    legalizable = set(trial.outcome.legalizable)
    unlegalized = set(partial.outcome.unlegalized or ())
    target = ConversionTarget(case)
    due = {op.id for op in target.ops_to_convert(trial.before) if not target.is_legal(op)}
    given = {op.id for op in trial.before.walk()}
    survivors = {op.id for op in partial.after.walk() if not dialect.is_driver_cast(op)}
    for symptom, ids in {
        "in-both": legalizable & unlegalized,
        "in-neither": (due & survivors) - legalizable - unlegalized,
        "not-visited": (legalizable | unlegalized) - given,
    }.items():
        if ids:
            raise Violation(symptom, f"op '{min(ids)}' is {symptom.replace('-', ' ')}")
    return _tried_something(trial)


@law(
    "conversion.modes-agree",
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
    """If nothing was rolled back, a run without rollback gives the same result, casts aside.

    A case is exempt if an op may fold, a pattern lacks the converter or a type rule sees values,
    since those see different values in the two modes. So is a run that calls a pattern which looks
    at a neighbour: with rollback, an erased op "will stay visible to patterns and IR traversals",
    and its users keep their operands. The modes need different casts, so either may fail to
    materialize one.
    """
    case = trial.case
    if not (case.conversion.rollback and trial.succeeded) or may_fold(case, trial.before):
        return False
    if not all(pattern.converter for pattern in case.patterns):
        return False
    if any(converter.sees_values() for converter in case.converters):
        return False
    if trial.history.rolled_back or not trial.history.is_certain:
        return False
    called = {attempt.pattern for attempt in trial.outcome.trace}
    if any(_looks_at_neighbour(pattern) for pattern in case.patterns if pattern.name in called):
        return False
    other = trial.follow_up(replace(case, conversion=replace(case.conversion, rollback=False)))
    if other is None or other.outcome.failure == "materialization":
        return False
    compare.require_same_result(trial, other, "without rollback", compare.without_casts)
    return bool(trial.history.lasting)


def _looks_at_neighbour(pattern: lang.Pattern) -> bool:
    """Whether it reads what only rollback mode delays: which ops are gone, and who uses a value.

    The ops in its root's own body have not had their turn yet, unless it has them legalized.
    """
    delayed = ref.Definer | ref.User | ref.Last | lang.Unused | lang.Overlap
    own = () if pattern.legalizes else (ref.Last(ref.Body()),)
    nodes = ref.nodes_in((pattern.guards, pattern.steps))
    return any(isinstance(node, delayed) and node not in own for node in nodes)
