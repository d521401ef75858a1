// Hands a case to one of the two greedy drivers, or to the walk driver.

#include "Dialects.h"
#include "Release.h"
#include "Rewrite.h"
#include "llvm/ADT/StringSwitch.h"

namespace adapter {

class GreedyPattern : public RewritePattern {
public:
  template <typename Root>
  GreedyPattern(Root root, Run &run, Node pattern)
      : RewritePattern(root, pattern["benefit"].integer(1),
                       &run.session.context),
        run(run), pattern(pattern) {
    setDebugName(pattern["name"].text());
  }

  static void add(RewritePatternSet &set, Run &run, Node pattern) {
    if (Node root = pattern["root"])
      set.add<GreedyPattern>(root.text(), run, pattern);
    else
      set.add<GreedyPattern>(MatchAnyOpTypeTag(), run, pattern);
  }

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    // A real pattern would crash here. One of ours would stop midway, and the
    // driver would be blamed for whatever it left.
    if (llvm::is_contained(op->getOperands(), Value()))
      llvm::report_fatal_error("a pattern was given an op with a null operand");
    Groups operands = singly(op->getOperands());
    return Rewrite(run, pattern, op, operands, rewriter, nullptr).apply();
  }

private:
  Run &run;
  Node pattern;
};

static int64_t limit(Node given, int64_t byDefault) {
  return given.isMissing() ? byDefault
                           : given.integer(GreedyRewriteConfig::kNoLimit);
}

static GreedyRewriteConfig greedyConfig(Run &run, Node given, Region *scope) {
  using Strictness = GreedyRewriteStrictness;
  using Level = GreedySimplifyRegionLevel;
  release::GreedyOptions options;
  options.topDown = given["top_down"].flag();
  options.fold = given["fold"].flag(true);
  options.mergeConstants = given["merge_constants"].flag(true);
  options.cse = given["cse"].flag();
  options.maxIterations = limit(given["max_iterations"], 10);
  options.maxRewrites =
      limit(given["max_rewrites"], GreedyRewriteConfig::kNoLimit);
  options.strictness =
      llvm::StringSwitch<Strictness>(given["strictness"].text())
          .Case("existing-ops", Strictness::ExistingOps)
          .Case("existing-and-new-ops", Strictness::ExistingAndNewOps)
          .Default(Strictness::AnyOp);
  options.simplify = llvm::StringSwitch<Level>(given["simplify"].text())
                         .Case("disabled", Level::Disabled)
                         .Case("normal", Level::Normal)
                         .Default(Level::Aggressive);
  options.scope = scope;
  options.listener = run.listener();
  return release::greedyConfig(options);
}

static RewritePatternSet greedyPatterns(Run &run) {
  RewritePatternSet set(&run.session.context);
  for (Node pattern : run.input["patterns"].items())
    GreedyPattern::add(set, run, pattern);
  return set;
}

void runWalk(Run &run, Operation *top) {
  release::walk(top, FrozenRewritePatternSet(greedyPatterns(run)),
                run.listener());
}

void runGreedy(Run &run, Operation *top) {
  DenseMap<StringRef, Operation *> byId;
  top->walk([&](Operation *op) { byId[idOf(op->getLoc())] = op; });
  auto findRegion = [&](Node reference, Region *byDefault) {
    if (!reference)
      return byDefault;
    Operation *op = present(byId.lookup(reference["op"].text()));
    return &item(op->getRegions(), reference["region"].integer());
  };

  FrozenRewritePatternSet patterns = greedyPatterns(run);
  Node given = run.input["greedy"];
  GreedyRewriteConfig config =
      greedyConfig(run, given, findRegion(given["scope"], nullptr));

  LogicalResult status = success();
  bool *changed = &run.outcome.changed.emplace();
  if (given["ops"]) {
    SmallVector<Operation *> ops;
    for (StringRef id : given["ops"].texts())
      ops.push_back(present(byId.lookup(id)));
    status = release::applyToOps(ops, patterns, config, changed,
                                 &run.outcome.allErased.emplace());
  } else {
    Region *region = findRegion(given["region"], &top->getRegion(0));
    status = release::applyToRegion(*region, patterns, config, changed);
  }
  if (failed(status))
    run.outcome.fail("not-converged");
}

} // namespace adapter
