"""Laws about the casts that a conversion leaves, and their materialization."""

from __future__ import annotations

from msgspec.structs import replace

from conformance.evidence import compare
from conformance.evidence.queries import (
    bridges_in,
    closure,
    created_names,
    effects_of,
    may_fold,
    replaces_unseen,
)
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.law import HISTORY, REGISTRY, REPACKING, Harm, law
from refmodel import dialect
from refmodel.capabilities.optional import LATE_MATERIALIZATION
from refmodel.ir.core import Operation, types_of
from refmodel.ir.traits import CAST
from refmodel.patterns.converter import Converter

WITH_CASTS = "with casts for materializations"


@law(
    "conversion.no-needless-casts",
    harm=Harm.WRONG_STATUS,
    if_broken="The conversion leaves casts that it could have removed.",
    source="`reconcileUnrealizedCasts` replaces a cast whose 'chain of input casts' reaches its "
    "own types. No header says that a conversion leaves no such cast, but each one that stays "
    "needs a materialization, which may fail",
    rests_on_judgement=True,
    needs=["conversion:types"],
    on=["types", *REPACKING],
    off=["analysis", "doomed"],
    since=20,
)
def no_needless_casts(trial: Trial) -> bool:
    """After success each of the driver's casts is used, and no chain of them leads back to the
    types that it started from, as `i32` to `i64` to `i32` does.
    """
    if not trial.succeeded or trial.after is None or bridges_in(trial.before):
        return False
    casts = bridges_in(trial.after)
    for cast in casts:
        if not any(result.uses for result in cast.results):
            raise Violation("unused", f"the cast at '{cast.id}' has no use")
        chain = closure([cast], _feeding_cast)
        if any(types_of(link.operands) == types_of(cast.results) for link in chain):
            raise Violation("round-trip", f"the cast at '{cast.id}' ends a round trip")
    return bool(casts)


def _feeding_cast(cast: Operation) -> list[Operation]:
    """The cast whose results are exactly this one's inputs, if there is one."""
    op = cast.operands[0].defining_op if cast.operands else None
    return [op] if op and dialect.is_bridge(op) and op.results == cast.operands else []


@law(
    "conversion.materializers-respected",
    harm=Harm.WRONG_STATUS,
    if_broken="The driver does not do what the materializers said.",
    source="`addSourceMaterialization`, `addTargetMaterialization`",
    needs=["conversion:types", "trace", LATE_MATERIALIZATION],
    on=["types", "several-materializers"],
    off=["analysis", "keep-casts", "doomed"],
)
def materializers_respected(trial: Trial) -> bool:
    """After success each cast of the driver's has been built, by the right materializer.

    A source materialization gives back the type of a replaced value. A target materialization
    gives the types that its original type converts to. Of a converter's materializers, the first
    that does not decline builds it.
    """
    case = trial.case
    if not (trial.succeeded and case.conversion.build_materializations) or trial.after is None:
        return False
    made = created_names(effects_of(case))
    if bridges_in(trial.before) or not made.isdisjoint(dialect.MATERIALIZATIONS):
        return False
    replaced = {each.old.type for attempt in trial.outcome.trace for each in attempt.replacements}
    bridges = bridges_in(trial.after)
    for op in bridges:
        types, original = tuple(types_of(op.results)), op.attributes.get("original")
        if op.name == CAST:
            raise Violation("unbuilt", f"the cast at '{op.id}' was left without a materialization")
        is_source = op.name == dialect.SOURCE_MATERIALIZATION
        if is_source and not (replaced.issuperset(types) or replaces_unseen(case)):
            raise Violation("source", f"'{op.id}' gives a type that no replaced value had")
        fitting = [c for c in case.converters if not original or types in c.conversions(original)]
        if not fitting:
            raise Violation("original", f"'{op.id}' gives other types than {original} converts to")
        if not any(_has_built(converter, op) for converter in fitting):
            raise Violation("materializer", f"'{op.id}' is not the first willing materializer's")
    return bool(bridges)


def _has_built(converter: Converter, op: Operation) -> bool:
    first = converter.source if op.name == dialect.SOURCE_MATERIALIZATION else converter.target
    willing = first and first.first_willing(types_of(op.results))
    return willing is not None and op.attributes.keys() - {"original"} == {willing.mark} - {None}


@law(
    "conversion.materializations-replace-casts",
    harm=Harm.WRONG_STATUS,
    if_broken="Building the materializations changes more than casts.",
    source="`ConversionConfig::buildMaterializations`",
    needs=["conversion:types", "conversion:keep-casts", *HISTORY],
    on=["types", "listener", "signatures"],
    off=["keep-casts", "doomed", "converterless", "folders", "casts"],
    since=20,
    rerun=True,
)
def materializations_replace_casts(trial: Trial) -> bool:
    """Building materializations changes nothing but the casts that they take the place of.

    The case is run again with `build_materializations` off. If the first run succeeded, both give
    the same IR, casts aside. If a materialization failed, the second run must leave sound IR, with
    a cast that the converter might refuse. For an analysis, the second run is a partial conversion.
    """
    case, config = trial.case, trial.case.conversion
    failed = trial.outcome.failure == "materialization"
    if not config.build_materializations or not (failed or trial.succeeded):
        return False
    mode = "partial" if config.mode == "analysis" else config.mode
    config = replace(config, mode=mode, build_materializations=False)
    bare = trial.follow_up(replace(case, conversion=config))
    if bare is None or not bare.succeeded:
        return False
    if failed or mode != case.conversion.mode:
        _check_soundness(bare)
    else:
        compare.require_same_result(trial, bare, WITH_CASTS, compare.without_casts)
    casts = bridges_in(bare.after) if bare.after else []
    if failed and not any(_may_be_refused(trial, cast) for cast in casts):
        raise Violation("needless", "a materialization failed, yet each cast could be built")
    return bool(casts)


def _check_soundness(bare: Trial) -> None:
    try:
        for name in ("output-verifies", "use-types-kept", "no-needless-casts"):
            REGISTRY[f"conversion.{name}"].check(bare)
    except Violation as violation:
        raise Violation("unsound", f"{WITH_CASTS}, {violation.message}") from None


def _may_be_refused(trial: Trial, cast: Operation) -> bool:
    """A folder, or a pattern without the converter, leaves casts that nothing can build."""
    case, types = trial.case, types_of(cast.results)
    if not all(pattern.converter for pattern in case.patterns) or may_fold(case, trial.before):
        return True
    materializers = (each for c in case.converters for each in (c.source, c.target))
    return not all(each and each.first_willing(types) for each in materializers)
