// All that differs between builds of MLIR. Trunk and forks lie between
// releases, so each feature is detected by whether a use of it compiles.
#pragma once

#include "Node.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/Config/llvm-config.h"
#if __has_include("mlir/Transforms/WalkPatternRewriteDriver.h")
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#endif

/// Defines the constant `name`: whether the expression compiles for `Class`,
/// which it calls `T`. It may use `it`, an object of that class.
#define DETECT(name, Class, ...)                                               \
  template <typename T>                                                        \
  auto name##Probe(T &it) -> decltype(void(__VA_ARGS__));                      \
  template <typename T>                                                        \
  using name##Use = decltype(name##Probe(std::declval<T &>()));                \
  constexpr bool name = llvm::is_detected<name##Use, Class>::value

namespace adapter::release {

// Since release 20.
DETECT(hasFoldSwitch, GreedyRewriteConfig, it.fold);
DETECT(hasShortDriverNames, Region,
       applyPatternsGreedily(it, FrozenRewritePatternSet()));
DETECT(hasWalk, Operation,
       walkAndApplyPatterns(&it, FrozenRewritePatternSet()));
DETECT(hasKeepCasts, ConversionConfig, it.buildMaterializations);
DETECT(hasReplaceWithMultiple, ConversionPatternRewriter,
       it.replaceOpWithMultiple(nullptr, ArrayRef<ValueRange>()));
DETECT(hasOneToN, ConversionPattern,
       it.matchAndRewrite(nullptr, ArrayRef<ValueRange>(),
                          std::declval<ConversionPatternRewriter &>()));
DETECT(hasCastsToN, TypeConverter,
       it.materializeTargetConversion(std::declval<OpBuilder &>(),
                                      std::declval<Location>(), TypeRange(),
                                      ValueRange()));
// Since release 21.
DETECT(hasSetters, GreedyRewriteConfig, it.enableFolding(true));
DETECT(hasRemapToN, TypeConverter::SignatureConversion,
       it.remapInput(0, ArrayRef<Value>()));
DETECT(hasRollbackSwitch, ConversionConfig, it.allowPatternRollback);
// Until release 20.
DETECT(hasArgumentCasts, TypeConverter,
       it.addArgumentMaterialization(
           std::declval<Value (&)(OpBuilder &, Type, ValueRange, Location)>()));
// Since release 22.
DETECT(hasFoldingMode, ConversionConfig, it.foldingMode);
DETECT(hasReplaceUses, ConversionPatternRewriter,
       static_cast<void (T::*)(Value, ValueRange)>(&T::replaceAllUsesWith));
DETECT(hasLegalize, ConversionPatternRewriter,
       it.legalize(std::declval<Operation *>()));
DETECT(hasLegalizeRegion, ConversionPatternRewriter,
       it.legalize(std::declval<Region *>()));
DETECT(hasValueRules, TypeConverter, it.convertType(std::declval<Value>()));
// Since release 23.
DETECT(hasCSE, GreedyRewriteConfig, it.enableCSEBetweenIterations(true));
// Since release 24.
DETECT(hasEraseOperands, RewriterBase, it.eraseOperands(nullptr, BitVector()));

/// Only for what changed its meaning and kept its API, so that no use can tell.
constexpr int number = LLVM_VERSION_MAJOR;

/// In release 21 the switch only turns a rollback into a fatal error, and the
/// driver still delays every rewrite.
constexpr bool hasNoRollback = hasRollbackSwitch && number >= 22;

std::vector<StringRef> stepCapabilities();

inline std::vector<StringRef> capabilities() {
  // clang-format off
  std::vector<StringRef> all = {
      "verify", "verify:locations", "greedy", "conversion", "trace", "listener",
      "benefit", "any-op", "dialect:folders", "dialect:producing-branch",
      "dialect:constant-barrier", "never-inserted", "reference:member",
      "reference:here", "detached-blocks", "dialect:narrow-branch",
      "dialect:kernel", "greedy:top-op",

      "greedy:ops", "greedy:top-down", "greedy:bottom-up", "greedy:strictness",
      "greedy:scope", "greedy:limits", "greedy:fold", "greedy:merge-constants",
      "greedy:simplify", "greedy:merge-blocks", "greedy:flags",

      "conversion:full", "conversion:analysis", "conversion:rollback",
      "conversion:fold-before-patterns", "conversion:types",
      "conversion:unknown-ops", "conversion:ops", "conversion:ordered-rules",
      "conversion:several-materializers", "conversion:several-converters",
      "conversion:one-to-one-patterns",

      "guard:named", "guard:has_attribute", "guard:has_blocks",
      "guard:same_types", "guard:overlap", "guard:unused", "guard:not"};
  // clang-format on
  auto add = [&](bool has, std::initializer_list<StringRef> names) {
    if (has)
      llvm::append_range(all, names);
  };
  add(hasFoldSwitch || hasSetters, {"greedy:no-fold", "greedy:keep-constants"});
  add(hasKeepCasts, {"conversion:keep-casts"});
  add(hasOneToN, {"conversion:one-to-n"});
  add(hasWalk, {"walk"});
  add(hasRemapToN, {"conversion:remap-to-n"});
  add(hasFoldingMode,
      {"conversion:fold-never", "conversion:fold-after-patterns"});
  add(hasReplaceUses, {"conversion:replace-uses"});
  add(hasNoRollback, {"conversion:no-rollback"});
  add(hasValueRules, {"conversion:value-rules"});
  add(hasCSE, {"greedy:cse"});
  // Older drivers convert a pattern's new blocks again after it has returned.
  add(number >= 22, {"conversion:convert-once"});
  // The region driver asserts that the scope encloses its region.
  add(number >= 23, {"no:inner-scope"});
  llvm::append_range(all, stepCapabilities());
  return all;
}

// The functions below are templates so that the compiler skips the branches
// that this build lacks.

struct GreedyOptions {
  bool topDown, fold, mergeConstants, cse;
  int64_t maxIterations, maxRewrites;
  GreedyRewriteStrictness strictness;
  GreedySimplifyRegionLevel simplify;
  Region *scope;
  RewriterBase::Listener *listener;
};

template <typename Config = GreedyRewriteConfig>
Config greedyConfig(const GreedyOptions &options) {
  Config config;
  if constexpr (hasSetters) {
    config.setUseTopDownTraversal(options.topDown)
        .enableFolding(options.fold)
        .enableConstantCSE(options.mergeConstants)
        .setMaxIterations(options.maxIterations)
        .setMaxNumRewrites(options.maxRewrites)
        .setStrictness(options.strictness)
        .setRegionSimplificationLevel(options.simplify)
        .setScope(options.scope)
        .setListener(options.listener);
  } else {
    config.useTopDownTraversal = options.topDown;
    config.maxIterations = options.maxIterations;
    config.maxNumRewrites = options.maxRewrites;
    config.strictMode = options.strictness;
    config.enableRegionSimplification = options.simplify;
    config.scope = options.scope;
    config.listener = options.listener;
    if constexpr (hasFoldSwitch) {
      config.fold = options.fold;
      config.cseConstants = options.mergeConstants;
    } else {
      present(options.fold && options.mergeConstants);
    }
  }
  if constexpr (hasCSE)
    config.enableCSEBetweenIterations(options.cse);
  else
    present(!options.cse);
  return config;
}

// The drivers lost "AndFold" from their names when folding became a switch.
template <typename... Args> LogicalResult applyToRegion(Args &&...args) {
  if constexpr (hasShortDriverNames)
    return applyPatternsGreedily(args...);
  else
    return applyPatternsAndFoldGreedily(args...);
}

template <typename... Args> LogicalResult applyToOps(Args &&...args) {
  if constexpr (hasShortDriverNames)
    return applyOpPatternsGreedily(args...);
  else
    return applyOpPatternsAndFold(args...);
}

template <typename... Args> void walk(Args &&...args) {
  if constexpr (hasWalk)
    walkAndApplyPatterns(args...);
  else
    throw Unresolved();
}

template <typename Config = ConversionConfig>
Config conversionConfig(Node options) {
  Config config;
  bool build = options["build_materializations"].flag(true);
  if constexpr (hasKeepCasts)
    config.buildMaterializations = build;
  else
    present(build);

  bool rollback = options["rollback"].flag(true);
  if constexpr (hasNoRollback)
    config.allowPatternRollback = rollback;
  else
    present(rollback);

  StringRef folding = options["folding"].text("before-patterns");
  if constexpr (hasFoldingMode) {
    using Mode = decltype(config.foldingMode);
    config.foldingMode = folding == "never"            ? Mode::Never
                         : folding == "after-patterns" ? Mode::AfterPatterns
                                                       : Mode::BeforePatterns;
  } else {
    present(folding == "before-patterns");
  }
  return config;
}

/// What a converter is asked about: the value if it can see one, or its type.
inline auto toConvert(Value value) {
  return std::get<hasValueRules>(std::pair(value.getType(), value));
}

template <typename Converter, typename Rule>
void addValueConversion(Converter &converter, Rule rule) {
  if constexpr (hasValueRules)
    converter.addConversion(std::move(rule));
  else
    throw Unresolved();
}

template <typename Rewriter, typename Part>
bool legalize(Rewriter &rewriter, Part *part) {
  if constexpr (std::is_same_v<Part, Region> ? hasLegalizeRegion : hasLegalize)
    return succeeded(rewriter.legalize(part));
  else
    throw Unresolved();
}

/// In release 19 a callback declines with `nullopt`, and a null value ends the
/// search.
template <typename Build> auto materializationCallback(Build build) {
  if constexpr (number >= 20)
    return build;
  else
    return [build](OpBuilder &builder, Type type, ValueRange inputs,
                   Location loc) {
      Value built = build(builder, type, inputs, loc);
      return built ? std::optional(built) : std::nullopt;
    };
}

template <typename Converter, typename Build>
void addSourceMaterialization(Converter &converter, Build build) {
  converter.addSourceMaterialization(materializationCallback(build));
  if constexpr (hasArgumentCasts)
    converter.addArgumentMaterialization(materializationCallback(build));
}

template <typename Converter, typename Build>
void addTargetMaterialization(Converter &converter, Build build) {
  if constexpr (hasCastsToN)
    converter.addTargetMaterialization(Build(build));
  else
    converter.addTargetMaterialization(
        materializationCallback([build](OpBuilder &builder, Type type,
                                        ValueRange inputs, Location loc) {
          SmallVector<Value> built = build(builder, type, inputs, loc, Type());
          return built.empty() ? Value() : built.front();
        }));
}

/// Calls MLIR's own 1:N overload, which passes single values on to the 1:1 one.
template <typename Pattern, typename... Args>
LogicalResult dispatchToOneToOne(const Pattern &pattern, Args &&...args) {
  if constexpr (hasOneToN)
    return pattern.ConversionPattern::matchAndRewrite(args...);
  else
    return failure();
}

template <typename Rewriter>
void replaceOpWithMultiple(Rewriter &rewriter, Operation *op,
                           ArrayRef<ValueRange> groups) {
  if constexpr (hasReplaceWithMultiple)
    rewriter.replaceOpWithMultiple(op, groups);
  else
    throw Unresolved();
}

template <typename Rewriter>
void replaceAllUsesWith(Rewriter &rewriter, Value old, ValueRange values) {
  if constexpr (hasReplaceUses)
    rewriter.replaceAllUsesWith(old, values);
  else
    throw Unresolved();
}

template <typename Rewriter, typename Filter>
void replaceUsesWithIf(Rewriter &rewriter, Value old, ValueRange values,
                       Filter chosen) {
  if constexpr (hasReplaceUses)
    rewriter.replaceUsesWithIf(old, values, chosen);
  else
    throw Unresolved();
}

template <typename Rewriter>
void eraseOperands(Rewriter &rewriter, Operation *op, const BitVector &chosen) {
  if constexpr (hasEraseOperands)
    rewriter.eraseOperands(op, chosen);
  else
    throw Unresolved();
}

template <typename Signature>
void remapInput(Signature &signature, unsigned index, ArrayRef<Value> values) {
  if constexpr (hasRemapToN) {
    signature.remapInput(index, values);
  } else {
    present(values.size() == 1);
    signature.remapInput(index, values.front());
  }
}

} // namespace adapter::release
