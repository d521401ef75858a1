// Runs one pattern at one root: its guards, then a rewriter call for each step.
#pragma once

#include "Matcher.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace adapter {

class Rewrite {
public:
  Rewrite(Run &run, Node pattern, Operation *root, const Groups &adaptor,
          PatternRewriter &rewriter, ConversionPatternRewriter *conversion);

  LogicalResult apply();

  struct Call {
    void (Rewrite::*method)(Node) = nullptr;
    bool isInThisBuild = true;
  };
  /// Each kind of step, by its capability.
  static const llvm::StringMap<Call> &calls();

private:
  /// A block as it was before MLIR, on its own, may have converted it.
  struct OldBlock {
    Types types;
    TracedValues arguments;
    std::optional<TypeConverter::SignatureConversion> signature;
  };

  bool performSteps();
  bool perform(Node step);

  void goTo(Node place);
  void create(Node step);
  void createOrFold(Node step);
  void insert(Node step);
  void clone(Node step);
  void cloneRegion(Node step);
  void replace(Node step);
  void replaceWithMultiple(Node step);
  void replaceUses(Node step);
  void replaceUsesIf(Node step);
  void replaceUsesExcept(Node step);
  void erase(Node step);
  void eraseOperands(Node step);
  void modify(Node step);
  void moveOp(Node step);
  void createBlock(Node step);
  void eraseBlock(Node step);
  void splitBlock(Node step);
  void inlineBlock(Node step);
  void moveBlock(Node step);
  void inlineRegion(Node step);
  void convertSignature(Node step);
  void convertRegionTypes(Node step);
  void convertFunction(Node step);
  void getRemapped(Node step);
  void legalize(Node step);
  void legalizeRegion(Node step);
  void fail(Node) { hasFailed = true; }

  /// The location of what this step makes, from `original` if it is a copy.
  Location newLocation(std::optional<Location> original = std::nullopt);
  /// A detached copy with the new ids, so that a listener hears no others.
  Operation *copyWithNewIds(Operation *original);
  DictionaryAttr updated(DictionaryAttr entries, Node changes);
  std::pair<Region *, Region::iterator> destination(Node op, Node region,
                                                    Node before);
  void willReplace(ValueRange old, const Groups &groups);
  OldBlock
  willConvert(Block &block,
              std::optional<TypeConverter::SignatureConversion> signature);
  void mayHaveConverted(const OldBlock &old, Block &block);
  void didConvert(const TracedValues &old, Block *block,
                  const TypeConverter::SignatureConversion &signature,
                  const std::vector<TracedValues> &remapped);

  /// In rollback mode, what is erased stays in memory until the driver commits.
  template <typename Part> void willErase(Part *part) {
    if (erasesAtOnce)
      find.forget(part);
  }

  Run &run;
  Node pattern;
  TypeConverter &converter;
  Matcher find;
  SmallPtrSet<Operation *, 2> detached;
  PatternRewriter &rewriter;
  ConversionPatternRewriter *conversion; // The same rewriter, or null.
  bool erasesAtOnce;
  Attempt &attempt;
  int64_t index = 0;
  bool hasFailed = false;
};

} // namespace adapter
