// Hands a case to the conversion driver.

#include "Dialects.h"
#include "Release.h"
#include "Rewrite.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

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
      typeConverter = &run.converterOf(pattern);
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

static bool hasLegalTypes(TypeConverter &converter, Operation *op,
                          StringRef part) {
  if (part == "signature") {
    auto function = dyn_cast<FunctionOpInterface>(op);
    return !function || converter.isSignatureLegal(
                            cast<FunctionType>(function.getFunctionType()));
  }
  Values values;
  if (part == "operands")
    values = op->getOperands();
  else if (part == "results")
    values = op->getResults();
  else
    for (Region &region : op->getRegions())
      for (Block &block : region)
        llvm::append_range(values, block.getArguments());
  return llvm::all_of(values, [&](Value value) {
    return converter.isLegal(release::toConvert(value));
  });
}

static ConversionTarget::DynamicLegalityCallbackFn condition(Run &run,
                                                             Node rule) {
  return [&run, rule](Operation *op) {
    if (Node name = rule["attribute"];
        name && !CaseView(op).op->getDiscardableAttr(name.text()))
      return false;
    for (StringRef part : rule["types"].texts())
      if (!hasLegalTypes(run.converter, op, part))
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
  return error.hasTypes || (release::number < 20 && !error.notes.empty());
}

void runConversion(Run &run, Operation *top) {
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

  SmallVector<Operation *> roots;
  for (StringRef id : run.input["conversion"]["ops"].texts()) {
    auto hasId = [&](auto each) { return each.second == id; };
    roots.push_back(item(llvm::make_filter_range(originals, hasId), 0).first);
  }
  if (roots.empty())
    roots.push_back(top);

  LogicalResult status = success();
  StringRef mode = run.input["conversion"]["mode"].text();
  if (mode == "full") {
    status = applyFullConversion(roots, target, patterns, config);
  } else if (mode == "analysis") {
    config.legalizableOps = &reported;
    status = applyAnalysisConversion(roots, target, patterns, config);
    run.outcome.legalizable = reportedIds();
  } else {
    config.unlegalizedOps = &reported;
    status = applyPartialConversion(roots, target, patterns, config);
    // A new op may be reported too, and have the address of an erased one.
    DenseMap<Operation *, StringRef> ids(originals.begin(), originals.end());
    if (succeeded(status))
      top->walk([&](Operation *op) {
        if (ids.lookup(op) != idOf(op->getLoc()))
          reported.erase(op);
      });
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
