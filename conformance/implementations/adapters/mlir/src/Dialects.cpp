#include "Dialects.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace adapter {
using namespace OpTrait;

/// Any entries at all, stored beside the op as properties are.
struct OpenProperties {
  DictionaryAttr entries; // Null when there are none.
  bool operator==(const OpenProperties &other) const {
    return entries == other.entries;
  }
};

template <typename Self, template <typename> class... Traits>
struct TestOp : Op<Self, Traits...> {
  using Op<Self, Traits...>::Op;
  using Properties = OpenProperties;
  using EmitError = function_ref<InFlightDiagnostic()>;

  // One class serves several names, each with a type id of its own.
  static bool classof(Operation *) { return true; }
  static StringRef getOperationName() { return "test.op"; }

  static LogicalResult setPropertiesFromAttr(Properties &properties,
                                             Attribute from, EmitError error) {
    auto entries = dyn_cast<DictionaryAttr>(from);
    if (!entries)
      return error() << "expected a dictionary of properties";
    properties.entries = entries.empty() ? nullptr : entries;
    return success();
  }
  static Attribute getPropertiesAsAttr(MLIRContext *, const Properties &from) {
    return from.entries;
  }
  static llvm::hash_code computePropertiesHash(const Properties &properties) {
    return hash_value(properties.entries);
  }

  // No property doubles as an attribute.
  static std::optional<Attribute>
  getInherentAttr(MLIRContext *, const Properties &, StringRef) {
    return std::nullopt;
  }
  static void setInherentAttr(Properties &, StringRef, Attribute) {}
  static void populateInherentAttrs(MLIRContext *, const Properties &,
                                    NamedAttrList &) {}
  static LogicalResult verifyInherentAttrs(OperationName, NamedAttrList &,
                                           EmitError) {
    return success();
  }
};

template <typename Self, template <typename> class... Traits>
struct PureLeaf
    : TestOp<Self, ZeroRegions, Traits..., MemoryEffectOpInterface::Trait> {
  using TestOp<Self, ZeroRegions, Traits...,
               MemoryEffectOpInterface::Trait>::TestOp;
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
};

struct EffectOp : TestOp<EffectOp, ZeroRegions, ZeroSuccessors> {
  using TestOp::TestOp;
};

struct PureOp : PureLeaf<PureOp, ZeroSuccessors> {
  using PureLeaf::PureLeaf;
};

struct ConstOp
    : PureLeaf<ConstOp, ZeroSuccessors, ZeroOperands, OneResult, ConstantLike> {
  using PureLeaf::PureLeaf;

  Attribute value() { return adapter::getProperties(*this).get("value"); }
  OpFoldResult fold(ArrayRef<Attribute>) { return value(); }

  LogicalResult verify() {
    auto number = dyn_cast_or_null<IntegerAttr>(value());
    if (!number || !number.getType().isSignlessInteger(32))
      return emitOpError("requires the i32 property 'value'");
    return success();
  }
};

struct AddOp : PureLeaf<AddOp, ZeroSuccessors, NOperands<2>::Impl, OneResult> {
  using PureLeaf::PureLeaf;

  OpFoldResult fold(ArrayRef<Attribute> constants) {
    OpFoldResult folded = simplify(dyn_cast_or_null<IntegerAttr>(constants[0]),
                                   dyn_cast_or_null<IntegerAttr>(constants[1]));
    if (folded)
      onFold(*this);
    return folded;
  }

  OpFoldResult simplify(IntegerAttr a, IntegerAttr b) {
    Value left = getOperand(0), right = getOperand(1);
    Value result = (*this)->getResult(0);
    if (a && b)
      return IntegerAttr::get(a.getType(), a.getValue() + b.getValue());
    // Returning the op's own result would claim a fold in place.
    if (b && b.getValue().isZero() && left.getType() == result.getType())
      return left == result ? OpFoldResult() : left;
    if (!a)
      return {};
    (*this)->setOperands({right, left});
    return result;
  }
};

struct FuncOp : TestOp<FuncOp, ZeroSuccessors, IsIsolatedFromAbove> {
  using TestOp::TestOp;

  LogicalResult verify() {
    Operation *op = *this;
    Attribute declared = adapter::getProperties(op).get("function_type");
    if (!declared || !op->getNumRegions() || op->getRegion(0).empty())
      return success();
    auto holder = dyn_cast<TypeAttr>(declared);
    auto type = holder ? dyn_cast<FunctionType>(holder.getValue()) : nullptr;
    if (!type ||
        !llvm::equal(type.getInputs(), op->getRegion(0).getArgumentTypes()))
      return emitOpError("entry block arguments must match 'function_type'");
    return success();
  }
};

struct ScopeOp : TestOp<ScopeOp, ZeroSuccessors, HasRecursiveMemoryEffects> {
  using TestOp::TestOp;
};

struct GraphOp : TestOp<GraphOp, ZeroSuccessors, NoTerminator,
                        RegionKindInterface::Trait, HasOnlyGraphRegion> {
  using TestOp::TestOp;
};

struct YieldOp : PureLeaf<YieldOp, ZeroResults, ZeroSuccessors, IsTerminator> {
  using PureLeaf::PureLeaf;
};

struct JumpOp : PureLeaf<JumpOp, ZeroResults, IsTerminator> {
  using PureLeaf::PureLeaf;
};

struct BrOp : PureLeaf<BrOp, ZeroResults, OneSuccessor, IsTerminator,
                       BranchOpInterface::Trait> {
  using PureLeaf::PureLeaf;

  SuccessorOperands getSuccessorOperands(unsigned) {
    return SuccessorOperands(MutableOperandRange(getOperation()));
  }
};

/// A trait, so that it is verified before the branch interface reads the sizes.
template <typename Self> struct HasSegments : TraitBase<Self, HasSegments> {
  static LogicalResult verifyTrait(Operation *op) {
    auto sizes = op->getAttrOfType<DenseI32ArrayAttr>("segments");
    if (!sizes || sizes.size() != 3 ||
        std::min({sizes[0], sizes[1], sizes[2]}) < 0 ||
        int64_t(sizes[0]) + sizes[1] + sizes[2] != op->getNumOperands())
      return op->emitOpError("requires three 'segments' over its operands");
    return success();
  }
};

struct CondBrOp
    : PureLeaf<CondBrOp, ZeroResults, NSuccessors<2>::Impl, IsTerminator,
               HasSegments, BranchOpInterface::Trait> {
  using PureLeaf::PureLeaf;

  SuccessorOperands getSuccessorOperands(unsigned successor) {
    Operation *op = *this;
    NamedAttribute segments = *op->getAttrDictionary().getNamed("segments");
    auto sizes = cast<DenseI32ArrayAttr>(segments.getValue());
    unsigned start = sizes[0] + (successor ? sizes[1] : 0);
    MutableOperandRange::OperandSegment segment(successor + 1, segments);
    return SuccessorOperands(
        MutableOperandRange(op, start, sizes[successor + 1], segment));
  }
};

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
    add<EffectOp>("op");
    for (StringRef kind : {"pure", "copy", "source", "target"})
      add<PureOp>(kind);
    add<ConstOp>("const");
    add<AddOp>("add");
    add<FuncOp>("func");
    add<ScopeOp>("scope");
    add<GraphOp>("graph");
    add<YieldOp>("yield");
    add<JumpOp>("jump");
    add<BrOp>("br");
    add<CondBrOp>("cond_br");
  }

  Operation *materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                 Location location) override {
    if (getNamespace() == "mid")
      return nullptr;
    OperationState state(location, (getNamespace() + ".const").str());
    state.addTypes(type);
    state.propertiesAttr =
        builder.getDictionaryAttr(builder.getNamedAttr("value", value));
    return builder.create(state);
  }

private:
  template <typename Kind> void add(StringRef kind) {
    RegisteredOperationName::insert(
        std::make_unique<Registration<Kind>>(this, kind, opIds.allocate()), {});
  }

  TypeIDAllocator opIds;
};

void loadDialects(MLIRContext &context) {
  static SelfOwningTypeID ids[3];
  context.allowUnregisteredDialects();
  context.loadDialect<func::FuncDialect>();
  SelfOwningTypeID *id = ids;
  for (StringRef name : {"hi", "mid", "lo"}) {
    context.getOrLoadDialect(name, *id, [&] {
      return std::make_unique<TestDialect>(name, &context, *id);
    });
    ++id;
  }
}

StringRef idOf(Location location) {
  auto named = dyn_cast<NameLoc>(location);
  return named ? named.getName().getValue() : "";
}

DictionaryAttr getProperties(Operation *op) {
  auto found = dyn_cast_or_null<DictionaryAttr>(op->getPropertiesAsAttribute());
  return found ? found : DictionaryAttr::get(op->getContext());
}

void setProperties(Operation *op, DictionaryAttr properties) {
  if (properties == getProperties(op))
    return;
  bool none = properties.empty() && !op->isRegistered();
  (void)op->setPropertiesFromAttribute(none ? nullptr : properties,
                                       [op] { return op->emitOpError(); });
}

Attribute findAttribute(Operation *op, StringRef name) {
  Attribute found = op->getDiscardableAttr(name);
  return found ? found : getProperties(op).get(name);
}

} // namespace adapter
