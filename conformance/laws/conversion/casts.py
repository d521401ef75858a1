"""Laws about the casts that a conversion leaves, and their materialization."""

from __future__ import annotations

from msgspec.structs import replace

from conformance.evidence import compare
from conformance.evidence.trial import Trial
from conformance.laws.common import REPACKING, output_verifies
from conformance.laws.conversion.rollback import may_fold
from conformance.laws.conversion.values import HISTORY, use_types_kept
from conformance.laws.law import Violation, law
from refmodel import dialect
from refmodel.dialect import is_bridge
from refmodel.ir.core import Operation, types_of
from refmodel.patterns.language import Create


@law(
    "conversion.no-needless-casts",
    source='Dialect Conversion, "Type Safety"; `reconcileUnrealizedCasts`',
    needs=["conversion:types"],
    on=["types", *REPACKING],
    off=["analysis", "doomed"],
    since=20,
)
def no_needless_casts(trial: Trial) -> bool:
    """After success no cast of the driver's is unused, and no chain of them is a round trip."""
    if not trial.succeeded or trial.after is None or any(map(is_bridge, trial.before.walk())):
        return False
    casts = [op for op in trial.after.walk() if is_bridge(op)]
    for cast in casts:
        if not any(result.uses for result in cast.results):
            raise Violation("unused", f"the cast at '{cast.id}' has no use")
        if any(types_of(link.operands) == types_of(cast.results) for link in _chain(cast)):
            raise Violation("round-trip", f"the cast at '{cast.id}' ends a round trip")
    return bool(casts)


def _chain(cast: Operation) -> list[Operation]:
    chain = [cast]
    while chain[-1].operands and (op := chain[-1].operands[0].defining_op):
        if not is_bridge(op) or op.results != chain[-1].operands or op in chain:
            break
        chain.append(op)
    return chain


@law(
    "conversion.materializers-respected",
    source="`addSourceMaterialization`, `addTargetMaterialization`",
    needs=["conversion:types", "trace"],
    on=["types"],
    off=["analysis", "keep-casts", "doomed"],
)
def materializers_respected(trial: Trial) -> bool:
    """After success each cast of the driver's has been built, by the right materializer.

    A source materialization gives back the type of a replaced value. A target materialization
    gives the types that its original type converts to.
    """
    case = trial.case
    if not (trial.succeeded and case.conversion.build_materializations) or trial.after is None:
        return False
    made = {s.name for p in case.patterns for s in p.steps if isinstance(s, Create)}
    if any(map(is_bridge, trial.before.walk())) or not made.isdisjoint(dialect.MATERIALIZATIONS):
        return False
    replaced = {each.old.type for attempt in trial.outcome.trace for each in attempt.replacements}
    bridges = [op for op in trial.after.walk() if is_bridge(op)]
    for op in bridges:
        types, original = tuple(types_of(op.results)), op.attributes.get("original")
        if op.name == dialect.CAST:
            raise Violation("unbuilt", f"the cast at '{op.id}' was left without a materialization")
        if op.name == dialect.SOURCE_MATERIALIZATION and not replaced.issuperset(types):
            raise Violation("source", f"'{op.id}' gives a type that no replaced value had")
        if original is not None and case.converter.convert(original) != types:
            raise Violation("original", f"'{op.id}' gives other types than {original} converts to")
    return bool(bridges)


@law(
    "conversion.materializations-replace-casts",
    source="`ConversionConfig::buildMaterializations`",
    needs=["conversion:types", "conversion:keep-casts", *HISTORY],
    on=["types", "listener", "signatures"],
    off=["keep-casts", "doomed", "converterless", "folders", "casts"],
    since=20,
    rerun=True,
)
def materializations_replace_casts(trial: Trial) -> bool:
    """Materializations only take the place of the casts that would stay without them.

    So where one fails, the same conversion with `build_materializations` off leaves sound IR, with
    a cast that the converter might not build. An analysis is judged by its partial conversion.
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
    elif found := compare.result_difference(trial, bare, compare.without_casts):
        raise Violation(found.symptom, f"{found.message} with casts for materializations")
    casts = [op for op in bare.after.walk() if is_bridge(op)] if bare.after else []
    if failed and not any(_may_be_refused(trial, cast) for cast in casts):
        raise Violation("needless", "a materialization failed, yet each cast could be built")
    return bool(casts)


def _check_soundness(bare: Trial) -> None:
    try:
        for check in (output_verifies, use_types_kept, no_needless_casts):
            check(bare)
    except Violation as violation:
        raise Violation(
            "unsound", f"with casts for materializations, {violation.message}"
        ) from None


def _may_be_refused(trial: Trial, cast: Operation) -> bool:
    """A folder, or a pattern without the converter, leaves casts that nothing can build."""
    converter, types = trial.case.converter, set(types_of(cast.results))
    if not all(pattern.converter for pattern in trial.case.patterns) or may_fold(trial):
        return True
    materializers = (converter.source, converter.target)
    return any(each is None or not types.isdisjoint(each.declines) for each in materializers)
