#include "Rewrite.h"

#include "Dialects.h"
#include "Release.h"

namespace adapter {

Rewrite::Rewrite(Run &run, Node pattern, Operation *root, const Groups &adaptor,
                 PatternRewriter &rewriter,
                 ConversionPatternRewriter *conversion)
    : run(run), pattern(pattern), converter(run.converterOf(pattern)),
      find(run, converter, rewriter, root, adaptor), rewriter(rewriter),
      conversion(conversion),
      erasesAtOnce(!conversion ||
                   !run.input["conversion"]["rollback"].flag(true)),
      attempt(run.outcome.trace.emplace_back(pattern["name"].text(), root,
                                             "no-match")) {
  if (!conversion)
    return;
  run.takePendingNote();
  attempt.operands = traced(root->getOperands());
  for (const Values &group : adaptor)
    attempt.adaptor.push_back(traced(group));
}

LogicalResult Rewrite::apply() {
  for (Node guard : pattern["guards"].items())
    if (!find.holds(guard))
      return failure();
  attempt.result = "failed";
  bool applied = performSteps();
  if (applied)
    attempt.result = "applied";
  // Such an op is never freed, as the driver's log may still lead into it.
  for (Operation *op : detached) {
    op->setOperands({});
    for (BlockOperand &successor : op->getBlockOperands())
      successor.drop();
  }
  return success(applied);
}

bool Rewrite::performSteps() try {
  for (Node step : pattern["steps"].items()) {
    if (!perform(step))
      return false;
    ++index;
  }
  return true;
} catch (Unresolved) {
  return false;
}

const llvm::StringMap<Rewrite::Call> &Rewrite::calls() {
  using namespace release;
  static const llvm::StringMap<Call> all = {
      {"step:create", {&Rewrite::create}},
      {"step:create_or_fold", {&Rewrite::createOrFold}},
      {"step:insert", {&Rewrite::insert}},
      {"step:clone", {&Rewrite::clone}},
      {"step:clone_region", {&Rewrite::cloneRegion}},
      {"step:replace", {&Rewrite::replace}},
      {"step:replace_with_multiple",
       {&Rewrite::replaceWithMultiple, hasReplaceWithMultiple}},
      {"step:replace_uses", {&Rewrite::replaceUses}},
      {"step:replace_uses_if", {&Rewrite::replaceUsesIf}},
      {"step:replace_uses_except", {&Rewrite::replaceUsesExcept}},
      {"step:erase", {&Rewrite::erase}},
      {"step:erase_operands", {&Rewrite::eraseOperands, hasEraseOperands}},
      {"step:modify", {&Rewrite::modify}},
      {"step:move_op", {&Rewrite::moveOp}},
      {"step:create_block", {&Rewrite::createBlock}},
      {"step:erase_block", {&Rewrite::eraseBlock}},
      {"step:split_block", {&Rewrite::splitBlock}},
      {"step:inline_block", {&Rewrite::inlineBlock}},
      {"step:move_block", {&Rewrite::moveBlock}},
      {"step:inline_region", {&Rewrite::inlineRegion}},
      {"step:convert_signature", {&Rewrite::convertSignature}},
      {"step:convert_region_types", {&Rewrite::convertRegionTypes}},
      // The older pattern for functions converts all blocks, not only the
      // first.
      {"step:convert_function", {&Rewrite::convertFunction, number >= 22}},
      {"step:get_remapped", {&Rewrite::getRemapped}},
      {"step:legalize", {&Rewrite::legalize, hasLegalize}},
      {"step:legalize_region", {&Rewrite::legalizeRegion, hasLegalizeRegion}},
      {"step:fail", {&Rewrite::fail}},
  };
  return all;
}

std::vector<StringRef> release::stepCapabilities() {
  std::vector<StringRef> names;
  for (const auto &call : Rewrite::calls())
    if (call.second.isInThisBuild)
      names.push_back(call.first());
  return names;
}

bool Rewrite::perform(Node step) {
  Call call = calls().lookup(("step:" + step["kind"].text()).str());
  (this->*present(call.method))(step);
  return !hasFailed;
}

void Rewrite::goTo(Node place) {
  Place at = find.place(place);
  rewriter.setInsertionPoint(at.block, at.before);
}

void Rewrite::create(Node step) {
  Operation *like = step["like"] ? find.op(step["like"]) : nullptr;
  DictionaryAttr attributes = rewriter.getDictionaryAttr({});
  DictionaryAttr properties = attributes;
  if (like) {
    CaseView view(like);
    attributes = like->getDiscardableAttrDictionary();
    properties = propertiesOf(like);
  }
  OperationState state(newLocation(), step["name"].text());
  state.addOperands(find.values(step["operands"].items()));
  state.addTypes(find.types(step["types"].items()));
  state.attributes = updated(attributes, step["attributes"]);
  properties = updated(properties, step["properties"]);
  for (Node successor : step["successors"].items())
    state.addSuccessors(find.block(successor));
  if (like && state.successors.empty())
    state.addSuccessors(like->getSuccessors());
  for (int64_t count = step["regions"].integer(); count > 0; --count)
    state.addRegion();
  if (!step["detached"].flag())
    goTo(step["at"]);

  Operation *op = find.createdOps[index] = Operation::create(state);
  setProperties(op, properties);
  swapSegments(op);
  if (step["detached"].flag())
    return (void)detached.insert(op);
  rewriter.insert(op);
}

/// The trace has only the folds that a driver asks for.
void Rewrite::createOrFold(Node step) {
  OperationState state(newLocation(), step["name"].text(),
                       find.values(step["operands"].items()),
                       find.types(step["types"].items()));
  goTo(step["at"]);
  auto traceFold = std::exchange(onFold, [](Operation *, bool) {});
  rewriter.createOrFold<NamedLater>(find.produced[index], state.location,
                                    state);
  onFold = traceFold;
}

void Rewrite::insert(Node step) {
  goTo(step["at"]);
  detached.erase(rewriter.insert(find.op(step["op"])));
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
  goTo(step["at"]);
  Operation *copy = copyWithNewIds(find.op(step["op"]));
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

void Rewrite::eraseOperands(Node step) {
  Operation *op = find.op(step["op"]);
  BitVector chosen(op->getNumOperands());
  for (Node position : step["indices"].items()) {
    present(uint64_t(position.integer()) < chosen.size());
    chosen.set(position.integer());
  }
  release::eraseOperands(rewriter, op, chosen);
}

void Rewrite::modify(Node step) {
  Operation *op = find.op(step["op"]);
  Values operands = find.values(step["operands"].items());
  SmallVector<Block *> successors;
  for (Node successor : step["successors"].items())
    successors.push_back(find.block(successor));
  present(successors.size() <= op->getNumSuccessors());
  DictionaryAttr attributes = updated(
      CaseView(op).op->getDiscardableAttrDictionary(), step["attributes"]);
  NamedAttrList properties =
      updated(propertiesOf(CaseView(op).op), step["properties"]);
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
  swapSegments(op);
  if (step["cancel"].flag())
    rewriter.cancelOpModification(op);
  else
    rewriter.finalizeOpModification(op);
}

void Rewrite::moveOp(Node step) {
  if (step["to"]["kind"].text() == "after")
    return rewriter.moveOpAfter(find.op(step["op"]), find.op(step["to"]["op"]));
  Place to = find.place(step["to"]);
  rewriter.moveOpBefore(find.op(step["op"]), to.block, to.before);
}

void Rewrite::createBlock(Node step) {
  // The new region is never freed, as the driver's log may still lead into it.
  Region *spare = step["detached"].flag() ? new Region : nullptr;
  auto [region, before] =
      spare ? std::pair(spare, spare->end())
            : destination(step["op"], step["region"], step["before"]);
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

} // namespace adapter
