// Resolves the references of one pattern at one root, and evaluates guards.
#pragma once

#include "Run.h"

#include <map>

namespace adapter {

using Values = SmallVector<Value>;
using Types = SmallVector<Type>;
using Groups = std::vector<Values>;

/// A group for each value.
Groups singly(ValueRange values);

struct Place {
  Block *block;
  Block::iterator before;
};

/// Every method throws `Unresolved` for a reference that names nothing.
class Matcher {
public:
  Matcher(Run &run, TypeConverter &converter, OpBuilder &builder,
          Operation *root, Groups adaptor)
      : run(run), converter(converter), builder(builder), root(root),
        adaptor(std::move(adaptor)) {}

  /// An unresolved reference makes a guard false.
  bool holds(Node guard);

  Operation *op(Node reference);
  Block *block(Node reference);
  Region &region(Node op, Node index);
  Place place(Node reference);
  Groups groups(Node reference);
  Values values(ArrayRef<Node> references);
  Types types(ArrayRef<Node> references);

  /// Stops naming a part of the IR that is about to be freed.
  void forget(Operation *op);
  void forget(Block *block);
  void forgetContents(Block *block);

  std::map<int64_t, Operation *> createdOps;
  std::map<int64_t, Block *> createdBlocks;
  std::map<int64_t, Values> produced;

private:
  bool evaluate(Node guard);
  Operation *onlyUser(Operation *op);
  Groups regroup(Node reference);
  std::vector<Types> typeGroups(Node reference);
  void forgetValues(ValueRange values);

  Run &run;
  TypeConverter &converter;
  OpBuilder &builder;
  Operation *root;
  Groups adaptor;
};

} // namespace adapter
