#include "Dialects.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace adapter {

/// Registers one class under one of its many names, with a new type id.
template <typename Kind>
struct Registration : RegisteredOperationName::Model<Kind> {
  Registration(Dialect *dialect, StringRef kind, TypeID id)
      : RegisteredOperationName::Model<Kind>(dialect) {
    this->name = StringAttr::get(dialect->getContext(),
                                 dialect->getNamespace() + "." + kind);
    this->typeID = id;
  }
};

class TestDialect : public Dialect {
public:
  TestDialect(StringRef name, MLIRContext *context, TypeID id)
      : Dialect(name, context, id) {
    allowUnknownOperations();
    addInterfaces<KeepsConstants>();
    add<EffectOp, PureOp, ConstOp, AddOp, UnguardedAddOp, CarryingAddOp, FuncOp,
        KernelOp, ScopeOp, GraphOp, YieldOp, JumpOp, BrOp, ProducingBrOp,
        NarrowBrOp, CondBrOp>();
  }

  Operation *materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                 Location location) override {
    if (getNamespace() == "mid")
      return nullptr;
    return buildConstant(builder, getNamespace(), value, type, location);
  }

private:
  template <typename Class, typename... Others> void add() {
    for (StringRef kind : Class::kinds())
      RegisteredOperationName::insert(
          std::make_unique<Registration<Class>>(this, kind, opIds.allocate()),
          {});
    if constexpr (sizeof...(Others) > 0)
      add<Others...>();
  }

  TypeIDAllocator opIds;
};

/// Gives access to a switch that a dialect keeps to itself.
struct AnyDialect : Dialect {
  using Dialect::allowUnknownOperations;
};

void loadDialects(MLIRContext &context) {
  static SelfOwningTypeID ids[3];
  context.allowUnregisteredDialects();
  context.loadDialect<func::FuncDialect>();
  for (Dialect *dialect : context.getLoadedDialects())
    (dialect->*&AnyDialect::allowUnknownOperations)(true);
  SelfOwningTypeID *id = ids;
  for (StringRef name : {"hi", "mid", "lo"}) {
    context.getOrLoadDialect(name, *id, [&] {
      return std::make_unique<TestDialect>(name, &context, *id);
    });
    ++id;
  }
}

SmallVector<RegisteredOperationName> bystanders(MLIRContext &context) {
  SmallVector<RegisteredOperationName> found;
  for (RegisteredOperationName op : context.getRegisteredOperations())
    if (op.getStringRef().starts_with("func.") &&
        op.getStringRef() != "func.func")
      found.push_back(op);
  return found;
}

StringRef idOf(Location location) {
  auto named = dyn_cast<NameLoc>(location);
  return named ? named.getName().getValue() : "";
}

} // namespace adapter
