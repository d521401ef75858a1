#include "Rewrite.h"

#include "Dialects.h"
#include "Release.h"

namespace adapter {

Rewrite::Rewrite(Run &run, Node pattern, Operation *root, const Groups &adaptor,
                 PatternRewriter &rewriter,
                 ConversionPatternRewriter *conversion)
    : run(run), pattern(pattern), find(run, root, adaptor), rewriter(rewriter),
      conversion(conversion),
      erasesAtOnce(!conversion ||
                   !run.input["conversion"]["rollback"].flag(true)),
      attempt(run.outcome.trace.emplace_back(pattern["name"].text(), root,
                                             "no-match")) {
  if (!conversion)
    return;
  attempt.operands = traced(root->getOperands());
  for (const Values &group : adaptor)
    attempt.adaptor.push_back(traced(group));
}

LogicalResult Rewrite::apply() {
  for (Node guard : pattern["guards"].items())
    if (!find.holds(guard))
      return failure();
  attempt.result = "failed";
  try {
    for (Node step : pattern["steps"].items()) {
      if (!perform(step))
        return failure();
      ++index;
    }
  } catch (Unresolved) {
    return failure();
  }
  attempt.result = "applied";
  return success();
}

bool Rewrite::perform(Node step) {
  static const llvm::StringMap<void (Rewrite::*)(Node)> methods = {
      {"create", &Rewrite::create},
      {"insert", &Rewrite::insert},
      {"clone", &Rewrite::clone},
      {"clone_region", &Rewrite::cloneRegion},
      {"replace", &Rewrite::replace},
      {"replace_with_multiple", &Rewrite::replaceWithMultiple},
      {"replace_uses", &Rewrite::replaceUses},
      {"replace_uses_if", &Rewrite::replaceUsesIf},
      {"replace_uses_except", &Rewrite::replaceUsesExcept},
      {"erase", &Rewrite::erase},
      {"modify", &Rewrite::modify},
      {"move_op", &Rewrite::moveOp},
      {"create_block", &Rewrite::createBlock},
      {"erase_block", &Rewrite::eraseBlock},
      {"split_block", &Rewrite::splitBlock},
      {"inline_block", &Rewrite::inlineBlock},
      {"move_block", &Rewrite::moveBlock},
      {"inline_region", &Rewrite::inlineRegion},
      {"convert_signature", &Rewrite::convertSignature},
  };
  StringRef kind = step["kind"].text();
  if (kind == "fail")
    return false;
  if (kind == "convert_region_types")
    return convertRegionTypes(step);
  (this->*present(methods.lookup(kind)))(step);
  return true;
}

void Rewrite::create(Node step) {
  Operation *like = step["like"] ? find.op(step["like"]) : nullptr;
  DictionaryAttr none = rewriter.getDictionaryAttr({});
  OperationState state(newLocation(), step["name"].text());
  state.addOperands(find.values(step["operands"].items()));
  state.addTypes(find.types(step["types"].items()));
  state.attributes = updated(like ? like->getDiscardableAttrDictionary() : none,
                             step["attributes"]);
  DictionaryAttr properties =
      updated(like ? propertiesOf(like) : none, step["properties"]);
  for (Node successor : step["successors"].items())
    state.addSuccessors(find.block(successor));
  if (like && state.successors.empty())
    state.addSuccessors(like->getSuccessors());
  for (int64_t count = step["regions"].integer(); count > 0; --count)
    state.addRegion();
  Place at = find.place(step["at"]);

  Operation *op = find.createdOps[index] = Operation::create(state);
  setProperties(op, properties);
  if (step["detached"].flag())
    return;
  rewriter.setInsertionPoint(at.block, at.before);
  rewriter.insert(op);
}

void Rewrite::insert(Node step) {
  Place at = find.place(step["at"]);
  rewriter.setInsertionPoint(at.block, at.before);
  rewriter.insert(find.op(step["op"]));
}

Operation *Rewrite::copyWithNewIds(Operation *original) {
  Operation *copy = original->clone();
  copy->walk([&](Operation *op) {
    op->setLoc(op == copy ? newLocation() : newLocation(op->getLoc()));
  });
  copy->walk([&](Block *block) {
    for (BlockArgument argument : block->getArguments())
      argument.setLoc(newLocation(argument.getLoc()));
  });
  return copy;
}

void Rewrite::clone(Node step) {
  Place at = find.place(step["at"]);
  Operation *copy = copyWithNewIds(find.op(step["op"]));
  rewriter.setInsertionPoint(at.block, at.before);
  find.createdOps[index] = rewriter.clone(*copy);
  copy->erase();
}

void Rewrite::cloneRegion(Node step) {
  unsigned source = find.region(step["op"], step["region"]).getRegionNumber();
  auto [region, before] =
      destination(step["into"], step["into_region"], step["before"]);
  Operation *copy = copyWithNewIds(find.op(step["op"]));
  rewriter.cloneRegionBefore(copy->getRegion(source), *region, before);
  copy->erase();
}

void Rewrite::replace(Node step) {
  Operation *op = find.op(step["op"]);
  Values values = find.values(step["values"].items());
  willReplace(op->getResults(), singly(values));
  willErase(op);
  rewriter.replaceOp(op, values);
}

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

void Rewrite::replaceUses(Node step) {
  Value old = item(find.values(step["value"]), 0);
  Values values = find.values(step["values"].items());
  willReplace(old, {values});
  if (conversion)
    release::replaceAllUsesWith(*conversion, old, values);
  else
    rewriter.replaceAllUsesWith(old, item(values, 0));
}

void Rewrite::replaceUsesIf(Node step) {
  Value old = item(find.values(step["value"]), 0);
  Values values = find.values(step["values"].items());
  auto chosen = [users = step["users"].texts()](OpOperand &use) {
    return llvm::is_contained(users, use.getOwner()->getName().getStringRef());
  };
  if (conversion)
    release::replaceUsesWithIf(*conversion, old, values, chosen);
  else
    rewriter.replaceUsesWithIf(old, item(values, 0), chosen);
}

void Rewrite::replaceUsesExcept(Node step) {
  rewriter.replaceAllUsesExcept(item(find.values(step["value"]), 0),
                                item(find.values(step["values"].items()), 0),
                                find.op(step["op"]));
}

void Rewrite::erase(Node step) {
  Operation *op = find.op(step["op"]);
  willReplace(op->getResults(), Groups(op->getNumResults()));
  willErase(op);
  rewriter.eraseOp(op);
}

void Rewrite::modify(Node step) {
  Operation *op = find.op(step["op"]);
  Values operands = find.values(step["operands"].items());
  SmallVector<Block *> successors;
  for (Node successor : step["successors"].items())
    successors.push_back(find.block(successor));
  present(successors.size() <= op->getNumSuccessors());
  DictionaryAttr attributes =
      updated(op->getDiscardableAttrDictionary(), step["attributes"]);
  NamedAttrList properties = updated(propertiesOf(op), step["properties"]);
  if (step["sync_function_type"].flag()) {
    Block &entry = item(item(op->getRegions(), 0), 0);
    Type type = rewriter.getFunctionType(entry.getArgumentTypes(), {});
    properties.set("function_type", TypeAttr::get(type));
  }

  rewriter.startOpModification(op);
  if (step["operands"])
    op->setOperands(operands);
  for (auto [position, successor] : llvm::enumerate(successors))
    op->setSuccessor(successor, position);
  op->setDiscardableAttrs(attributes);
  setProperties(op, properties);
  if (step["cancel"].flag())
    rewriter.cancelOpModification(op);
  else
    rewriter.finalizeOpModification(op);
}

void Rewrite::moveOp(Node step) {
  Place to = find.place(step["to"]);
  rewriter.moveOpBefore(find.op(step["op"]), to.block, to.before);
}

void Rewrite::createBlock(Node step) {
  auto [region, before] =
      destination(step["op"], step["region"], step["before"]);
  Types types = find.types(step["types"].items());
  SmallVector<Location> locations(types.size(), newLocation());
  find.createdBlocks[index] =
      rewriter.createBlock(region, before, types, locations);
}

void Rewrite::eraseBlock(Node step) {
  Block *block = find.block(step["block"]);
  willErase(block);
  if (erasesAtOnce)
    find.forgetContents(block);
  rewriter.eraseBlock(block);
}

void Rewrite::splitBlock(Node step) {
  Place at = find.place(step["at"]);
  find.createdBlocks[index] = rewriter.splitBlock(at.block, at.before);
}

void Rewrite::inlineBlock(Node step) {
  Block *block = find.block(step["block"]);
  Place at = find.place(step["at"]);
  Values values = find.values(step["arguments"].items());
  willReplace(block->getArguments(), singly(values));
  willErase(block);
  rewriter.inlineBlockBefore(block, at.block, at.before, values);
}

void Rewrite::moveBlock(Node step) {
  Block *before = find.block(step["before"]);
  present(before->getParent());
  rewriter.moveBlockBefore(find.block(step["block"]), before);
}

void Rewrite::inlineRegion(Node step) {
  Region &source = find.region(step["op"], step["region"]);
  auto [region, before] =
      destination(step["into"], step["into_region"], step["before"]);
  rewriter.inlineRegionBefore(source, *region, before);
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
      block, signature, pattern["converter"].flag() ? &run.converter : nullptr);
  find.createdBlocks[index] = converted;
  if (converted != block)
    didConvert(old, converted, signature, remapped);
}

bool Rewrite::convertRegionTypes(Node step) {
  struct Before {
    Block *block;
    TracedValues arguments;
    std::optional<TypeConverter::SignatureConversion> signature;
  };
  present(conversion);
  Region &region = find.region(step["op"], step["region"]);
  std::vector<Before> blocks;
  for (Block &block : region) {
    blocks.push_back({&block, traced(block.getArguments()),
                      run.converter.convertBlockSignature(&block)});
    if (!llvm::all_of(block.getArgumentTypes(),
                      [&](Type type) { return run.converter.isLegal(type); }))
      willErase(&block);
  }
  auto result = conversion->convertRegionTypes(&region, run.converter);
  for (auto [before, block] : llvm::zip(blocks, region))
    if (before.block != &block)
      didConvert(before.arguments, &block, *before.signature,
                 std::vector<TracedValues>(before.arguments.size()));
  return succeeded(result);
}

Location Rewrite::newLocation(std::optional<Location> original) {
  std::string id =
      (attempt.op + "/" + *attempt.pattern + "." + Twine(index)).str();
  if (original)
    id += ("/" + idOf(*original)).str();
  return NameLoc::get(rewriter.getStringAttr(id));
}

DictionaryAttr Rewrite::updated(DictionaryAttr entries, Node changes) {
  NamedAttrList list(entries);
  for (auto [name, text] : changes.entries()) {
    if (text)
      list.set(name, run.session.attribute(text.text()));
    else
      list.erase(name);
  }
  return list.getDictionary(rewriter.getContext());
}

std::pair<Region *, Region::iterator> Rewrite::destination(Node op, Node region,
                                                           Node before) {
  if (before) {
    Block *block = find.block(before);
    return {present(block->getParent()), block->getIterator()};
  }
  Region &found = find.region(op, region);
  return {&found, found.end()};
}

void Rewrite::willReplace(ValueRange old, const Groups &groups) {
  present(old.size() == groups.size());
  if (conversion)
    for (auto [value, group] : llvm::zip(old, groups))
      attempt.replacements.push_back({TracedValue(value), traced(group)});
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
