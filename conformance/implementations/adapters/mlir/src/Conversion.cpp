// Hands a case to the conversion driver.

#include "Dialects.h"
#include "Release.h"
#include "Rewrite.h"

namespace adapter {

class LoweringPattern : public ConversionPattern {
public:
  template <typename Root>
  LoweringPattern(Root root, Run &run, Node pattern)
      : ConversionPattern(root, pattern["benefit"].integer(1),
                          &run.session.context, pattern["generated"].texts()),
        run(run), pattern(pattern) {
    setDebugName(pattern["name"].text());
    setHasBoundedRewriteRecursion(pattern["bounded"].flag());
    if (pattern["converter"].flag())
      typeConverter = &run.converter;
  }

  static void add(RewritePatternSet &set, Run &run, Node pattern) {
    if (Node root = pattern["root"])
      set.add<LoweringPattern>(root.text(), run, pattern);
    else
      set.add<LoweringPattern>(MatchAnyOpTypeTag(), run, pattern);
  }

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                  ConversionPatternRewriter &rewriter) const override {
    return Rewrite(run, pattern, op, singly(operands), rewriter, &rewriter)
        .apply();
  }

  /// Release 19 has no such overload to override, and never calls this.
  LogicalResult matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                                ConversionPatternRewriter &rewriter) const {
    if (pattern["one_to_one"].flag())
      return release::dispatchToOneToOne(*this, op, operands, rewriter);
    Groups adaptor;
    for (ValueRange group : operands)
      adaptor.emplace_back(group.begin(), group.end());
    return Rewrite(run, pattern, op, adaptor, rewriter, &rewriter).apply();
  }

private:
  Run &run;
  Node pattern;
};

static Types parseTypes(Run &run, Node texts) {
  Types types;
  for (StringRef text : texts.texts())
    types.push_back(run.session.type(text));
  return types;
}

void addTypeRules(Run &run) {
  DenseMap<Type, std::optional<Types>> rules;
  for (auto [from, to] : run.input["converter"]["rules"].entries())
    rules[run.session.type(from)] =
        to ? std::optional(parseTypes(run, to)) : std::nullopt;
  run.converter.addConversion(
      [rules](Type type,
              SmallVectorImpl<Type> &results) -> std::optional<LogicalResult> {
        auto rule = rules.find(type);
        if (rule == rules.end())
          results.push_back(type);
        else if (rule->second)
          results.append(*rule->second);
        else
          return failure();
        return success();
      });
}

/// Returns a callback that builds an op called `name`, or declines.
static auto materializer(Run &run, Node given, StringRef name) {
  return [declines = parseTypes(run, given["declines"]),
          name](OpBuilder &builder, TypeRange types, ValueRange inputs,
                Location location, Type original) -> Values {
    for (Type type : types)
      if (llvm::is_contained(declines, type))
        return {};
    OperationState state(location, name, inputs, types);
    if (original)
      state.addAttribute("original", TypeAttr::get(original));
    return Values(builder.create(state)->getResults());
  };
}

static void addMaterializers(Run &run) {
  if (Node source = run.input["converter"]["source"])
    release::addSourceMaterialization(
        run.converter,
        [build = materializer(run, source, "lo.source")](
            OpBuilder &builder, Type type, ValueRange inputs, Location loc) {
          Values built = build(builder, type, inputs, loc, Type());
          return built.empty() ? Value() : built.front();
        });
  if (Node target = run.input["converter"]["target"])
    release::addTargetMaterialization(run.converter,
                                      materializer(run, target, "lo.target"));
}

static Types typesOfPart(Operation *op, StringRef part) {
  if (part == "operands")
    return Types(op->getOperandTypes());
  if (part == "results")
    return Types(op->getResultTypes());
  Types types;
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::append_range(types, block.getArgumentTypes());
  return types;
}

static ConversionTarget::DynamicLegalityCallbackFn condition(Run &run,
                                                             Node rule) {
  return [&run, rule](Operation *op) {
    if (rule["attribute"] && !op->getDiscardableAttr(rule["attribute"].text()))
      return false;
    for (StringRef part : rule["types"].texts())
      for (Type type : typesOfPart(op, part))
        if (!run.converter.isLegal(type))
          return false;
    return true;
  };
}

static void addLegality(Run &run, ConversionTarget &target) {
  for (auto [dialect, rule] : run.input["target"]["dialects"].entries()) {
    StringRef action = rule["action"].text();
    if (action == "legal")
      target.addLegalDialect(dialect);
    else if (action == "illegal")
      target.addIllegalDialect(dialect);
    else
      target.addDynamicallyLegalDialect(condition(run, rule), dialect);
  }
  for (auto [text, rule] : run.input["target"]["ops"].entries()) {
    OperationName name(text, &run.session.context);
    StringRef action = rule["action"].text();
    if (action == "legal")
      target.addLegalOp(name);
    else if (action == "illegal")
      target.addIllegalOp(name);
    else
      target.addDynamicallyLegalOp(name, condition(run, rule));
    if (rule["recursive"].flag() && action != "illegal")
      target.markOpRecursivelyLegal(name, {});
  }
  if (Node rule = run.input["target"]["unknown"])
    target.markUnknownOpDynamicallyLegal(condition(run, rule));
}

/// An error about a materialization lists its types, and one about an illegal
/// op has none. Release 19 may only point to the user that needed the value.
static bool isAboutMaterialization(const Reported &error) {
  return error.hasTypes || (!release::hasOneToN && !error.notes.empty());
}

void runConversion(Run &run, Operation *top) {
  addMaterializers(run);
  ConversionTarget target(run.session.context);
  addLegality(run, target);
  RewritePatternSet set(&run.session.context);
  for (Node pattern : run.input["patterns"].items())
    LoweringPattern::add(set, run, pattern);
  FrozenRewritePatternSet patterns(std::move(set));
  ConversionConfig config = release::conversionConfig(run.input["conversion"]);
  config.listener = run.listener();

  // The driver may report an op and then free it, so the ids are read first.
  std::vector<std::pair<Operation *, StringRef>> originals;
  top->walk<WalkOrder::PreOrder>(
      [&](Operation *op) { originals.emplace_back(op, idOf(op->getLoc())); });
  DenseSet<Operation *> reported;
  auto reportedIds = [&] {
    std::vector<StringRef> ids;
    for (auto [op, id] : originals)
      if (reported.contains(op))
        ids.push_back(id);
    return ids;
  };

  LogicalResult status = success();
  StringRef mode = run.input["conversion"]["mode"].text();
  if (mode == "full") {
    status = applyFullConversion(top, target, patterns, config);
  } else if (mode == "analysis") {
    config.legalizableOps = &reported;
    status = applyAnalysisConversion(top, target, patterns, config);
    run.outcome.legalizable = reportedIds();
  } else {
    config.unlegalizedOps = &reported;
    status = applyPartialConversion(top, target, patterns, config);
    run.outcome.unlegalized = reportedIds();
  }
  if (succeeded(status))
    return;
  bool materialization = llvm::any_of(run.errors, isAboutMaterialization);
  run.outcome.fail(materialization ? "materialization" : "illegal-op");
  run.leavesSpecifiedIR =
      !materialization && run.input["conversion"]["rollback"].flag(true);
}

} // namespace adapter
