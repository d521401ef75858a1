// The steps that only a conversion has.

#include "Release.h"
#include "Rewrite.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace adapter {

void Rewrite::replaceWithMultiple(Node step) {
  present(conversion);
  Operation *op = find.op(step["op"]);
  Groups groups;
  for (Node reference : step["values"].items())
    llvm::append_range(groups, find.groups(reference));
  willReplace(op->getResults(), groups);
  willErase(op);
  release::replaceOpWithMultiple(
      *conversion, op, SmallVector<ValueRange>(groups.begin(), groups.end()));
}

void Rewrite::convertSignature(Node step) {
  present(conversion);
  Block *block = find.block(step["block"]);
  std::vector<Node> arguments = step["arguments"].items();
  present(block->getParent() && arguments.size() == block->getNumArguments());
  TypeConverter::SignatureConversion signature(arguments.size());
  std::vector<TracedValues> remapped;
  for (auto [position, argument] : llvm::enumerate(arguments)) {
    Values values = find.values(argument["values"].items());
    Types types = find.types(argument["types"].items());
    if (!values.empty())
      release::remapInput(signature, position, values);
    if (!types.empty())
      signature.addInputs(position, types);
    remapped.push_back(traced(values));
  }
  if (Types types = find.types(step["append"].items()); !types.empty())
    signature.addInputs(types);

  TracedValues old = traced(block->getArguments());
  if (!llvm::equal(block->getArgumentTypes(), signature.getConvertedTypes()))
    willErase(block);
  Block *converted = conversion->applySignatureConversion(
      block, signature, pattern["converter"].flag() ? &converter : nullptr);
  find.createdBlocks[index] = converted;
  if (converted != block)
    didConvert(old, converted, signature, remapped);
}

void Rewrite::convertRegionTypes(Node step) {
  present(conversion);
  Region &region = find.region(step["op"], step["region"]);
  std::vector<OldBlock> blocks;
  for (Block &block : region)
    blocks.push_back(
        willConvert(block, converter.convertBlockSignature(&block)));
  auto result = conversion->convertRegionTypes(&region, converter);
  for (auto [before, block] : llvm::zip(blocks, region))
    mayHaveConverted(before, block);
  hasFailed = failed(result);
}

/// MLIR's own pattern runs within this one, so that the trace has the call.
void Rewrite::convertFunction(Node step) {
  present(conversion);
  auto function = present(dyn_cast<FunctionOpInterface>(find.op(step["op"])));
  std::optional<OldBlock> entry;
  if (!function.empty()) {
    // The arguments after the function's inputs are expected to stay.
    Types types(function.front().getArgumentTypes());
    TypeConverter::SignatureConversion signature(types.size());
    if (succeeded(converter.convertSignatureArgs(function.getArgumentTypes(),
                                                 signature))) {
      for (size_t at = function.getNumArguments(); at < types.size(); ++at)
        signature.addInputs(at, types[at]);
      entry = willConvert(function.front(), signature);
    }
  }
  RewritePatternSet set(rewriter.getContext());
  populateFunctionOpInterfaceTypeConversionPattern(
      function->getName().getStringRef(), set, converter);
  LogicalResult result =
      set.getNativePatterns().front()->matchAndRewrite(function, rewriter);
  if (entry)
    mayHaveConverted(*entry, function.front());
  hasFailed = failed(result);
}

void Rewrite::getRemapped(Node step) {
  Values values = find.values(step["values"].items());
  hasFailed = failed(
      present(conversion)->getRemappedValues(values, find.produced[index]));
}

void Rewrite::legalize(Node step) {
  hasFailed = !release::legalize(*present(conversion), find.op(step["op"])) &&
              !step["optional"].flag();
}

void Rewrite::legalizeRegion(Node step) {
  Region &region = find.region(step["op"], step["region"]);
  if (!region.empty() && pattern["converter"].flag()) {
    OldBlock entry = willConvert(
        region.front(), converter.convertBlockSignature(&region.front()));
    run.pendingNote = [&, entry] { mayHaveConverted(entry, region.front()); };
  }
  bool legalized = release::legalize(*present(conversion), &region);
  run.takePendingNote();
  hasFailed = !legalized && !step["optional"].flag();
}

Rewrite::OldBlock Rewrite::willConvert(
    Block &block, std::optional<TypeConverter::SignatureConversion> signature) {
  OldBlock old{Types(block.getArgumentTypes()), traced(block.getArguments()),
               signature};
  if (signature && !llvm::equal(old.types, signature->getConvertedTypes()))
    willErase(&block);
  return old;
}

void Rewrite::mayHaveConverted(const OldBlock &old, Block &block) {
  if (old.signature && !llvm::equal(old.types, block.getArgumentTypes()))
    didConvert(old.arguments, &block, *old.signature,
               std::vector<TracedValues>(old.arguments.size()));
}

void Rewrite::didConvert(const TracedValues &old, Block *block,
                         const TypeConverter::SignatureConversion &signature,
                         const std::vector<TracedValues> &remapped) {
  for (auto [position, argument] : llvm::enumerate(old)) {
    TracedValues values = remapped[position];
    if (auto input = signature.getInputMapping(position); input && input->size)
      values = traced(block->getArguments().slice(input->inputNo, input->size));
    attempt.replacements.push_back({argument, values});
  }
}

} // namespace adapter
