#include "Matcher.h"

#include "Dialects.h"
#include "Release.h"

namespace adapter {

Groups singly(ValueRange values) {
  Groups groups;
  for (Value value : values)
    groups.push_back({value});
  return groups;
}

bool Matcher::holds(Node guard) {
  try {
    return evaluate(guard);
  } catch (Unresolved) {
    return false;
  }
}

bool Matcher::evaluate(Node guard) {
  StringRef kind = guard["kind"].text();
  if (kind == "not")
    return !holds(guard["guard"]);
  if (kind == "named")
    return llvm::is_contained(guard["names"].texts(),
                              op(guard["op"])->getName().getStringRef());
  if (kind == "has_attribute") {
    CaseView view(op(guard["op"]));
    Attribute found = attrOrProperty(view.op, guard["name"].text());
    Node value = guard["value"];
    return found && (!value || found == run.session.attribute(value.text()));
  }
  if (kind == "has_blocks") {
    std::vector<Node> counts = guard["counts"].items();
    auto regions = op(guard["op"])->getRegions();
    return std::equal(counts.begin(), counts.end(), regions.begin(),
                      regions.end(), [](Node count, Region &region) {
                        return llvm::hasNItems(region, count.integer());
                      });
  }
  if (kind == "same_types")
    return types(guard["left"].items()) == types(guard["right"].items());
  if (kind == "overlap") {
    Values left = values(guard["left"]), right = values(guard["right"]);
    return llvm::any_of(
        left, [&](Value value) { return llvm::is_contained(right, value); });
  }
  present(kind == "unused");
  return llvm::all_of(values(guard["values"]),
                      [](Value value) { return value.use_empty(); });
}

Operation *Matcher::op(Node reference) {
  StringRef kind = reference["kind"].text("root");
  if (kind == "root")
    return present(root);
  if (kind == "created")
    return present(createdOps[reference["step"].integer()]);
  if (kind == "definer")
    return present(item(values(reference["values"]), 0).getDefiningOp());
  if (kind == "user")
    return onlyUser(op(reference["op"]));
  if (kind == "parent")
    return present(op(reference["op"])->getParentOp());
  present(kind == "last");
  return &item(llvm::reverse(*block(reference["block"])), 0);
}

Operation *Matcher::onlyUser(Operation *op) {
  SmallVector<Operation *> users(op->getUsers());
  present(llvm::all_equal(users));
  return item(users, 0);
}

Block *Matcher::block(Node reference) {
  StringRef kind = reference["kind"].text();
  int64_t index = reference["index"].integer();
  if (kind == "body")
    return &item(region(reference["op"], reference["region"]), index);
  if (kind == "created_block")
    return present(createdBlocks[reference["step"].integer()]);
  if (kind == "block_of")
    return present(op(reference["op"])->getBlock());
  present(kind == "successor");
  return present(item(op(reference["op"])->getBlockOperands(), index).get());
}

Region &Matcher::region(Node owner, Node index) {
  return item(op(owner)->getRegions(), index.integer());
}

Place Matcher::place(Node reference) {
  StringRef kind = reference["kind"].text("before");
  if (kind == "here")
    return {present(builder.getInsertionBlock()), builder.getInsertionPoint()};
  if (kind == "start" || kind == "end") {
    Block *found = block(reference["block"]);
    return {found, kind == "start" ? found->begin() : found->end()};
  }
  Operation *found = op(reference["op"]);
  Block *around = present(found->getBlock());
  return {around, std::next(found->getIterator(), kind == "after")};
}

Groups Matcher::groups(Node reference) {
  StringRef kind = reference["kind"].text();
  if (kind == "adaptor")
    return adaptor;
  if (kind == "results")
    return singly(op(reference["op"])->getResults());
  if (kind == "operands")
    return singly(op(reference["op"])->getOperands());
  if (kind == "arguments")
    return singly(block(reference["block"])->getArguments());
  if (kind == "produced") {
    auto found = produced.find(reference["step"].integer());
    present(found != produced.end());
    return singly(found->second);
  }
  if (kind == "pick")
    return {item(groups(reference["values"]), reference["index"].integer())};
  if (kind == "member")
    return singly(
        item(values(reference["values"]), reference["index"].integer()));
  if (kind == "group")
    return {values(reference["values"].items())};
  present(kind == "regroup");
  return regroup(reference);
}

Groups Matcher::regroup(Node reference) {
  Values all = values(reference["values"]);
  ArrayRef<Value> remaining = all;
  Groups result;
  for (const Types &like : typeGroups(reference["like"])) {
    present(like.size() <= remaining.size());
    result.emplace_back(remaining.take_front(like.size()));
    remaining = remaining.drop_front(like.size());
  }
  present(remaining.empty());
  return result;
}

Values Matcher::values(ArrayRef<Node> references) {
  Values flat;
  for (Node reference : references)
    for (const Values &group : groups(reference))
      for (Value value : group)
        flat.push_back(present(value));
  return flat;
}

std::vector<Types> Matcher::typeGroups(Node reference) {
  StringRef kind = reference["kind"].text();
  std::vector<Types> result;
  if (kind == "types_of") {
    for (const Values &group : groups(reference["values"])) {
      result.emplace_back();
      for (Value value : group)
        result.back().push_back(present(value).getType());
    }
  } else if (kind == "converted") {
    for (Value value : values(reference["values"]))
      present(succeeded(converter.convertType(release::toConvert(value),
                                              result.emplace_back())));
  } else {
    result.push_back({run.session.type(reference.text())});
  }
  return result;
}

Types Matcher::types(ArrayRef<Node> references) {
  Types flat;
  for (Node reference : references)
    for (const Types &group : typeGroups(reference))
      flat.append(group);
  return flat;
}

void Matcher::forget(Operation *op) {
  if (root == op)
    root = nullptr;
  for (auto &created : createdOps)
    if (created.second == op)
      created.second = nullptr;
  forgetValues(op->getResults());
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      forget(&block);
      forgetContents(&block);
    }
}

void Matcher::forget(Block *block) {
  for (auto &created : createdBlocks)
    if (created.second == block)
      created.second = nullptr;
  forgetValues(block->getArguments());
}

void Matcher::forgetContents(Block *block) {
  for (Operation &op : *block)
    forget(&op);
}

void Matcher::forgetValues(ValueRange values) {
  for (Values &group : adaptor)
    for (Value &value : group)
      if (llvm::is_contained(values, value))
        value = nullptr;
}

} // namespace adapter
