"""The statements that set up a driver and leave its result in `status`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from conformance.export.cpp.source import Lines, block, boolean, camel_case, listed, literal
from refmodel.case import Case, Converter, GreedyConfig, Legality, Materializer, RegionRef, Target
from refmodel.dialect import SOURCE_MATERIALIZATION, TARGET_MATERIALIZATION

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
    "enableRegionSimplification": "setRegionSimplificationLevel",
    "scope": "setScope",
    "listener": "setListener",
}
"""The fields of `GreedyRewriteConfig` until release 20, and their setters from 21 on."""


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
        ops = listed(f"findOp(top, {literal(id)})" for id in case.greedy.ops)
        yield f"SmallVector<Operation *> ops{ops};"
        yield "bool allErased = false;"
        yield f"LogicalResult status = {driver}(ops, {rest}, &allErased);"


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
    yield from _target(case.target)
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
    driver = f"apply{camel_case(config.mode)}Conversion"
    yield f"LogicalResult status = {driver}(top, target, std::move(patterns), config);"
    if config.mode == "analysis":
        say = 'say("legalizable: " + op->getName().getStringRef());'
        yield from block(
            "top->walk<WalkOrder::PreOrder>([&](Operation *op)",
            ["if (legalizable.count(op))", f"  {say}"],
            ");",
        )


def _target(target: Target) -> Iterator[str]:
    yield "ConversionTarget target(*context);"
    for name, rule in target.dialects.items():
        if rule.action == "dynamic":
            yield f"target.addDynamicallyLegalDialect({_condition(rule)}, {literal(name)});"
        else:
            yield f"target.add{camel_case(rule.action)}Dialect({literal(name)});"
    for name, rule in target.ops.items():
        op = f"OperationName({literal(name)}, context)"
        if rule.action == "dynamic":
            yield f"target.addDynamicallyLegalOp({op}, {_condition(rule)});"
        else:
            yield f"target.add{camel_case(rule.action)}Op({op});"
        if rule.recursive and rule.action != "illegal":
            yield f"target.markOpRecursivelyLegal({op}, {{}});"
    if target.unknown:
        yield f"target.markUnknownOpDynamicallyLegal({_condition(target.unknown)});"


def _condition(rule: Legality) -> str:
    parts = {
        "operands": "converter->isLegal(op->getOperandTypes())",
        "results": "converter->isLegal(op->getResultTypes())",
        "arguments": "argumentsAreLegal(op)",
    }
    tests = [parts[part] for part in rule.types]
    if rule.attribute is not None:
        tests.insert(0, f"bool(op->getDiscardableAttr({literal(rule.attribute)}))")
    return f"[](Operation *op) {{ return {' && '.join(tests) or 'true'}; }}"


def type_converter(converter: Converter, release: int) -> Iterator[str]:
    yield "TypeConverter ownConverter;"
    yield "converter = &ownConverter;"
    rules: Lines = []
    for source, types in converter.rules.items():
        results = listed(f"type({literal(each)})" for each in types or ())
        rules += block(
            f"if (from == type({literal(source)}))",
            [f"to.append({results});"] * bool(types)
            + ["return failure();" if types is None else "return success();"],
        )
    head = "converter->addConversion([](Type from, SmallVectorImpl<Type> &to)"
    yield from block(head, [*rules, "to.push_back(from);", "return success();"], ");")
    if converter.source:
        yield from _materializer("source", converter.source, SOURCE_MATERIALIZATION, several=False)
        yield "converter->addSourceMaterialization(source);"
        if release < 21:
            yield "converter->addArgumentMaterialization(source);"
    if converter.target:
        several = release >= 20
        yield from _materializer("toTarget", converter.target, TARGET_MATERIALIZATION, several)
        yield "converter->addTargetMaterialization(toTarget);"


def _materializer(variable: str, given: Materializer, name: str, several: bool) -> Lines:
    body: Lines = []
    for type in given.declines:
        body += [f"if (llvm::is_contained(TypeRange(to), type({literal(type)})))", "  return {};"]
    body.append(f'OperationState state(loc, "{name}", inputs, to);')
    if several:
        head = "TypeRange to, ValueRange inputs, Location loc, Type original) -> SmallVector<Value>"
        body += ["if (original)", '  state.addAttribute("original", TypeAttr::get(original));']
        body.append("return builder.create(state)->getResults();")
    else:
        head = "Type to, ValueRange inputs, Location loc) -> Value"
        body.append("return builder.create(state)->getResult(0);")
    return block(f"auto {variable} = [](OpBuilder &builder, {head}", body, ";")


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
