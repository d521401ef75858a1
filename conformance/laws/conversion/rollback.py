"""Laws that what a conversion only tried leaves no trace."""

from __future__ import annotations

from itertools import permutations

from msgspec.structs import replace

from conformance.evidence import compare
from conformance.evidence.history import mutated
from conformance.evidence.queries import has_unreachable_block
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.law import Harm, law
from refmodel import dialect
from refmodel.case import Case
from refmodel.conversion.target import ConversionTarget
from refmodel.ir.equivalence import canonical
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.effects import Effects

ROLLBACK = "`ConversionConfig::allowPatternRollback`"
ANALYSIS = "`applyAnalysisConversion`"


@law(
    "conversion.rollback-restores-ir",
    harm=Harm.WRONG_CODE,
    if_broken="A conversion that failed has changed the IR.",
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
    harm=Harm.WRONG_STATUS,
    if_broken="A pattern that failed has changed the result.",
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
    if pattern.fails:
        return True
    # Only the last step but one is sure not to be erased or hidden by a later step.
    *_, made, last = (Effects(), Effects(), *pattern.effects)
    if made.makes is None or made != Effects(made.makes, places_at=ref.BEFORE_ROOT, operands=()):
        return False
    rule = ConversionTarget(case).rule_for(made.makes)
    rescued = any(_may_match(each, made.makes) for each in case.patterns)
    on_root = ref.ROOT in (last.removes, last.modifies)
    return on_root and not rescued and (rule is None or rule.action == "illegal")


def _may_match(pattern: lang.Pattern, name: str) -> bool:
    named = (g for g in pattern.guards if isinstance(g, lang.Named) and g.op == ref.ROOT)
    return pattern.root in (None, name) and all(name in guard.names for guard in named)


def _has_ties(patterns: tuple[lang.Pattern, ...]) -> bool:
    pairs = permutations(patterns, 2)
    return any(a.benefit == b.benefit and a.root in (None, b.root) for a, b in pairs)


@law(
    "conversion.analysis-is-pure",
    harm=Harm.WRONG_CODE,
    if_broken="An analysis has changed the IR.",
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
    harm=Harm.WRONG_STATUS,
    if_broken="An analysis is wrong about which ops can be legalized.",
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
