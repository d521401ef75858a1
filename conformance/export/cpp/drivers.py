"""The statements that set up a driver and leave its result in `status`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from conformance.export.cpp import segments
from conformance.export.cpp.source import block, boolean, camel_case, listed, literal
from refmodel.case import Case, GreedyConfig, Legality, RegionRef, Target

LISTENER = """\
struct TellingListener : RewriterBase::Listener {
  void hear(const Twine &event) { say("listener: " + event); }
  void hear(StringRef event, Operation *op) { hear(event + op->getName().getStringRef()); }
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint from) override {
    hear(from.isSet() ? "moved " : "inserted ", op);
  }
  void notifyOperationModified(Operation *op) override { hear("modified ", op); }
  void notifyOperationReplaced(Operation *op, ValueRange) override { hear("replaced ", op); }
  void notifyOperationErased(Operation *op) override { hear("erased ", op); }
  void notifyBlockInserted(Block *, Region *from, Region::iterator) override {
    hear(from ? "block-moved" : "block-inserted");
  }
  void notifyBlockErased(Block *) override { hear("block-erased"); }
} listener;"""

GREEDY_SETTERS = {
    "useTopDownTraversal": "setUseTopDownTraversal",
    "strictMode": "setStrictness",
    "maxIterations": "setMaxIterations",
    "maxNumRewrites": "setMaxNumRewrites",
    "fold": "enableFolding",
    "cseConstants": "enableConstantCSE",
    "cseBetweenIterations": "enableCSEBetweenIterations",
    "enableRegionSimplification": "setRegionSimplificationLevel",
    "scope": "setScope",
    "listener": "setListener",
}
"""The fields of `GreedyRewriteConfig`, public until release 20, and their setters from 21 on."""


def _greedy(case: Case, release: int) -> Iterator[str]:
    yield "GreedyRewriteConfig config;"
    defaults = _greedy_fields(GreedyConfig(), listener=False)
    for field, value in _greedy_fields(case.greedy, case.listener).items():
        if value != defaults[field]:
            change = f"{GREEDY_SETTERS[field]}({value})" if release >= 21 else f"{field} = {value}"
            yield f"config.{change};"
    yield "bool changed = false;"
    rest = "std::move(patterns), config, &changed"
    if case.greedy.ops is None:
        driver = "applyPatternsGreedily" if release >= 20 else "applyPatternsAndFoldGreedily"
        yield f"LogicalResult status = {driver}({_region(case.greedy.region)}, {rest});"
    else:
        driver = "applyOpPatternsGreedily" if release >= 20 else "applyOpPatternsAndFold"
        yield _declare_ops(case.greedy.ops)
        yield "bool allErased = false;"
        yield f"LogicalResult status = {driver}(ops, {rest}, &allErased);"


def _declare_ops(ids: Sequence[str]) -> str:
    return f"SmallVector<Operation *> ops{listed(f'findOp(top, {literal(id)})' for id in ids)};"


def _walk(case: Case, release: int) -> Iterator[str]:
    yield f"walkAndApplyPatterns(top, std::move(patterns){', &listener' * case.listener});"
    yield "LogicalResult status = success();"


def _greedy_fields(config: GreedyConfig, listener: bool) -> dict[str, str]:
    return {
        "useTopDownTraversal": boolean(config.top_down),
        "strictMode": f"GreedyRewriteStrictness::{camel_case(config.strictness)}",
        "maxIterations": _limit(config.max_iterations),
        "maxNumRewrites": _limit(config.max_rewrites),
        "fold": boolean(config.fold),
        "cseConstants": boolean(config.merge_constants),
        "cseBetweenIterations": boolean(config.cse is True),
        "enableRegionSimplification": f"GreedySimplifyRegionLevel::{camel_case(config.simplify)}",
        "scope": f"&{_region(config.scope)}" if config.scope else "nullptr",
        "listener": "&listener" if listener else "nullptr",
    }


def _limit(limit: int | None) -> str:
    return "GreedyRewriteConfig::kNoLimit" if limit is None else str(limit)


def _region(region: RegionRef | None) -> str:
    if region is None:
        return "top->getRegion(0)"
    return f"findOp(top, {literal(region.op)})->getRegion({region.region})"


def _conversion(case: Case, release: int) -> Iterator[str]:
    config = case.conversion
    yield from _target(case.target, case.converter.sees_values())
    yield "ConversionConfig config;"
    if not config.rollback:
        yield "config.allowPatternRollback = false;"
    if not config.build_materializations:
        yield "config.buildMaterializations = false;"
    if config.folding != "before-patterns":
        yield f"config.foldingMode = DialectConversionFoldingMode::{camel_case(config.folding)};"
    if case.listener:
        yield "config.listener = &listener;"
    if config.mode == "analysis":
        yield "DenseSet<Operation *> legalizable;"
        yield "config.legalizableOps = &legalizable;"
    if config.ops:
        yield _declare_ops(config.ops)
    driver, roots = f"apply{camel_case(config.mode)}Conversion", "ops" if config.ops else "top"
    yield f"LogicalResult status = {driver}({roots}, target, std::move(patterns), config);"
    if config.mode == "analysis":
        say = 'say("legalizable: " + op->getName().getStringRef());'
        yield from block(
            "top->walk<WalkOrder::PreOrder>([&](Operation *op)",
            ["if (legalizable.count(op))", f"  {say}"],
            ");",
        )


def _target(target: Target, by_value: bool) -> Iterator[str]:
    condition = partial(_condition, by_value=by_value)
    yield "ConversionTarget target(*context);"
    for name, rule in target.dialects.items():
        if rule.action == "dynamic":
            yield f"target.addDynamicallyLegalDialect({condition(rule)}, {literal(name)});"
        else:
            yield f"target.add{camel_case(rule.action)}Dialect({literal(name)});"
    for name, rule in target.ops.items():
        op = f"OperationName({literal(name)}, context)"
        if rule.action == "dynamic":
            yield f"target.addDynamicallyLegalOp({op}, {condition(rule)});"
        else:
            yield f"target.add{camel_case(rule.action)}Op({op});"
        if rule.recursive and rule.action != "illegal":
            yield f"target.markOpRecursivelyLegal({op}, {{}});"
    if target.unknown:
        yield f"target.markUnknownOpDynamicallyLegal({condition(target.unknown)});"


def _condition(rule: Legality, by_value: bool) -> str:
    asked = "s" if by_value else "Types"
    parts = {
        "operands": f"converter->isLegal(op->getOperand{asked}())",
        "results": f"converter->isLegal(op->getResult{asked}())",
        "arguments": "argumentsAreLegal(op)",
        "signature": "signatureIsLegal(op)",
    }
    tests = [parts[part] for part in rule.types]
    if rule.attribute is not None:
        op = "CaseView(op).op" if rule.attribute == segments.ATTRIBUTE else "op"
        tests.insert(0, f"bool({op}->getDiscardableAttr({literal(rule.attribute)}))")
    return f"[](Operation *op) {{ return {' && '.join(tests) or 'true'}; }}"


@dataclass(frozen=True)
class Driver:
    """What sets one driver's reproducers apart."""

    call: Callable[[Case, int], Iterator[str]] | None  # None if it only verifies.
    unregistered: tuple[str, ...] = ()  # Kinds of ops whose traits it ignores: they need no class.
    has_adaptors: bool = False


DRIVERS = {
    "verify": Driver(None),
    "greedy": Driver(_greedy, ("op",)),
    "walk": Driver(_walk, ("op", "pure", "copy", "yield", "jump")),
    "conversion": Driver(
        _conversion, ("op", "pure", "copy", "source", "target", "yield", "jump"), has_adaptors=True
    ),
}
