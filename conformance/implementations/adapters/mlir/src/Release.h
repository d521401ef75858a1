// All that differs between MLIR's releases.
#pragma once

#include "Node.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Config/llvm-config.h"

/// Whether a conversion pattern has an overload with a 1:N adaptor.
#define HAS_ONE_TO_N (LLVM_VERSION_MAJOR >= 20)

namespace adapter::release {

inline std::vector<StringRef> capabilities() {
  // clang-format off
  return {
      "verify", "verify:locations", "greedy", "conversion", "trace", "listener",
      "benefit", "any-op",

      "greedy:ops", "greedy:top-down", "greedy:bottom-up", "greedy:strictness",
      "greedy:scope", "greedy:limits", "greedy:fold", "greedy:merge-constants",
      "greedy:simplify", "greedy:merge-blocks", "greedy:flags",

      "conversion:full", "conversion:analysis", "conversion:rollback",
      "conversion:fold-before-patterns", "conversion:types",

      "guard:named", "guard:has_attribute", "guard:has_blocks",
      "guard:same_types", "guard:overlap", "guard:unused", "guard:not",

      "step:create", "step:clone", "step:replace", "step:replace_uses",
      "step:erase", "step:modify", "step:move_op", "step:create_block",
      "step:erase_block", "step:split_block", "step:inline_block",
      "step:move_block", "step:inline_region", "step:convert_signature",
      "step:convert_region_types", "step:fail",
#if LLVM_VERSION_MAJOR >= 20
      "greedy:no-fold", "greedy:keep-constants", "conversion:one-to-n",
      "conversion:keep-casts", "step:replace_with_multiple",
#endif
#if LLVM_VERSION_MAJOR >= 21
      "conversion:remap-to-n",
#endif
#if LLVM_VERSION_MAJOR >= 22
      // Release 21 has `allowPatternRollback`, but still delays every rewrite:
      // there the switch only turns a rollback into a fatal error.
      "conversion:no-rollback", "conversion:replace-uses",
      "conversion:fold-never", "conversion:fold-after-patterns",
      // Releases 20 and 21 abort instead, and 19 has no 1:N values.
      "conversion:one-to-one-patterns",
      // Before 22, the driver converts those blocks again after the pattern.
      "conversion:convert-once",
#endif
  };
  // clang-format on
}

struct GreedyOptions {
  bool topDown, fold, mergeConstants;
  int64_t maxIterations, maxRewrites;
  GreedyRewriteStrictness strictness;
  GreedySimplifyRegionLevel simplify;
  Region *scope;
  RewriterBase::Listener *listener;
};

inline GreedyRewriteConfig greedyConfig(const GreedyOptions &options) {
  GreedyRewriteConfig config;
#if LLVM_VERSION_MAJOR >= 21
  config.setUseTopDownTraversal(options.topDown)
      .enableFolding(options.fold)
      .enableConstantCSE(options.mergeConstants)
      .setMaxIterations(options.maxIterations)
      .setMaxNumRewrites(options.maxRewrites)
      .setStrictness(options.strictness)
      .setRegionSimplificationLevel(options.simplify)
      .setScope(options.scope)
      .setListener(options.listener);
#else
  config.useTopDownTraversal = options.topDown;
  config.maxIterations = options.maxIterations;
  config.maxNumRewrites = options.maxRewrites;
  config.strictMode = options.strictness;
  config.enableRegionSimplification = options.simplify;
  config.scope = options.scope;
  config.listener = options.listener;
#if LLVM_VERSION_MAJOR >= 20
  config.fold = options.fold;
  config.cseConstants = options.mergeConstants;
#else
  present(options.fold && options.mergeConstants);
#endif
#endif
  return config;
}

template <typename... Args> LogicalResult applyToRegion(Args &&...args) {
#if LLVM_VERSION_MAJOR >= 20
  return applyPatternsGreedily(args...);
#else
  return applyPatternsAndFoldGreedily(args...);
#endif
}

template <typename... Args> LogicalResult applyToOps(Args &&...args) {
#if LLVM_VERSION_MAJOR >= 20
  return applyOpPatternsGreedily(args...);
#else
  return applyOpPatternsAndFold(args...);
#endif
}

inline ConversionConfig conversionConfig(Node options) {
  ConversionConfig config;
  bool build = options["build_materializations"].flag(true);
  bool rollback = options["rollback"].flag(true);
  StringRef folding = options["folding"].text("before-patterns");
#if LLVM_VERSION_MAJOR >= 20
  config.buildMaterializations = build;
#else
  present(build);
#endif
#if LLVM_VERSION_MAJOR >= 22
  config.allowPatternRollback = rollback;
  if (folding == "never")
    config.foldingMode = DialectConversionFoldingMode::Never;
  if (folding == "after-patterns")
    config.foldingMode = DialectConversionFoldingMode::AfterPatterns;
#else
  present(rollback && folding == "before-patterns");
#endif
  return config;
}

template <typename Build>
void addSourceMaterialization(TypeConverter &converter, Build build) {
  converter.addSourceMaterialization(Build(build));
#if LLVM_VERSION_MAJOR < 21
  converter.addArgumentMaterialization(Build(build));
#endif
}

template <typename Build>
void addTargetMaterialization(TypeConverter &converter, Build build) {
#if HAS_ONE_TO_N
  converter.addTargetMaterialization(Build(build));
#else
  converter.addTargetMaterialization(
      [build](OpBuilder &builder, Type type, ValueRange inputs, Location loc) {
        SmallVector<Value> built = build(builder, type, inputs, loc, Type());
        return built.empty() ? Value() : built.front();
      });
#endif
}

inline void replaceOpWithMultiple(ConversionPatternRewriter &rewriter,
                                  Operation *op, ArrayRef<ValueRange> groups) {
#if HAS_ONE_TO_N
  rewriter.replaceOpWithMultiple(op, groups);
#else
  throw Unresolved();
#endif
}

inline void replaceAllUsesWith(ConversionPatternRewriter &rewriter, Value old,
                               ValueRange values) {
#if LLVM_VERSION_MAJOR >= 22
  rewriter.replaceAllUsesWith(old, values);
#else
  throw Unresolved();
#endif
}

inline void remapInput(TypeConverter::SignatureConversion &signature,
                       unsigned index, ArrayRef<Value> values) {
#if LLVM_VERSION_MAJOR >= 21
  signature.remapInput(index, values);
#else
  present(values.size() == 1);
  signature.remapInput(index, values.front());
#endif
}

} // namespace adapter::release
