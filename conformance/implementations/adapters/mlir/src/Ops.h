// The ops of the test dialects, and access to any op's properties.
//
// `export --cpp` copies the definitions that a case needs from this file into
// its reproducer, and leaves out the lines that end in "Not exported". So each
// definition may use only MLIR and the definitions above it.
#pragma once

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FoldInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

/// The class serves the ops of these kinds, in each of the test dialects.
#define KINDS(...)                                                             \
  using TestOp::TestOp;                                                        \
  static SmallVector<StringRef> kinds() { return {__VA_ARGS__}; }

namespace adapter {
using namespace mlir;
using namespace OpTrait;

/// Is told of each call of a test op's folder, and whether it folded.
inline std::function<void(Operation *, bool)> onFold;

inline DictionaryAttr propertiesOf(Operation *op) {
  auto found = dyn_cast_or_null<DictionaryAttr>(op->getPropertiesAsAttribute());
  return found ? found : DictionaryAttr::get(op->getContext());
}

inline void setProperties(Operation *op, NamedAttrList list) {
  DictionaryAttr properties = list.getDictionary(op->getContext());
  bool none = properties.empty() && !op->isRegistered();
  if (properties != propertiesOf(op))
    (void)op->setPropertiesFromAttribute(none ? nullptr : properties,
                                         [op] { return op->emitOpError(); });
}

// A null value removes the entry, and a null dictionary is an empty one.
inline DictionaryAttr withEntry(DictionaryAttr entries, StringRef name,
                                Attribute value) {
  NamedAttrList list(entries);
  if (value)
    list.set(name, value);
  else
    list.erase(name);
  if (list.empty())
    return nullptr;
  return list.getDictionary(list.begin()->getValue().getContext());
}

// A case calls a branch's `operandSegmentSizes` the attribute `segments`. This
// exchanges the two, so it leads from either form to the other.
inline void swapSegments(Operation *op) {
  if (!op->hasTrait<AttrSizedOperandSegments>())
    return;
  auto name = StringAttr::get(op->getContext(), "operandSegmentSizes");
  Attribute inherent = *op->getInherentAttr(name);
  op->setInherentAttr(name, op->removeDiscardableAttr("segments"));
  if (inherent)
    op->setDiscardableAttr("segments", inherent);
}

// While this lives, the op has the attributes and properties that a case sees.
struct CaseView {
  explicit CaseView(Operation *op) : op(op) { swapSegments(op); }
  ~CaseView() { swapSegments(op); }
  Operation *op;
};

inline Attribute attrOrProperty(Operation *op, StringRef name) {
  Attribute found = op->getDiscardableAttr(name);
  return found ? found : propertiesOf(op).get(name);
}

inline Operation *buildConstant(OpBuilder &builder, StringRef dialect,
                                Attribute value, Type result, Location loc) {
  OperationState state(loc, (dialect + ".const").str());
  state.addTypes(result);
  state.propertiesAttr =
      builder.getDictionaryAttr(builder.getNamedAttr("value", value));
  return builder.create(state);
}

// The op's own result stands for a fold in place.
inline OpFoldResult foldSum(Operation *op, ArrayRef<Attribute> constants) {
  auto a = dyn_cast_or_null<IntegerAttr>(constants[0]);
  auto b = dyn_cast_or_null<IntegerAttr>(constants[1]);
  Value left = op->getOperand(0), result = op->getResult(0);
  if (a && b)
    return IntegerAttr::get(a.getType(), a.getValue() + b.getValue());
  if (b && b.getValue().isZero() && left.getType() == result.getType())
    return left;
  if (!a)
    return {};
  op->setOperands({op->getOperand(1), left});
  return result;
}

// An op that may have any properties. Like TableGen's native properties, they
// are not inherent attributes.
template <typename Self, template <typename> class... Traits>
struct TestOp : Op<Self, Traits...> {
  using Op<Self, Traits...>::Op;
  using Properties = Attribute;
  static bool classof(Operation *) { return true; }         // Not exported.
  static StringRef getOperationName() { return "test.op"; } // Not exported.
  // clang-format off
  template <typename Error>
  static LogicalResult setPropertiesFromAttr(Attribute &to, Attribute from, Error error) {
    if (!isa<DictionaryAttr>(from))
      return error() << "expected a dictionary of properties";
    to = cast<DictionaryAttr>(from).empty() ? nullptr : from;
    return success();
  }
  static Attribute getPropertiesAsAttr(MLIRContext *, Attribute from) { return from; }
  static llvm::hash_code computePropertiesHash(Attribute from) { return hash_value(from); }
  template <typename... T> static std::optional<Attribute> getInherentAttr(T &&...) { return {}; }
  template <typename... T> static void setInherentAttr(T &&...) {}
  template <typename... T> static void populateInherentAttrs(T &&...) {}
  template <typename... T> static void walkInherentAttrs(T &&...) {}
  template <typename... T> static LogicalResult verifyInherentAttrs(T &&...) { return success(); }
  // clang-format on
};

// `createOrFold` wants a registered class, but lets `build` change the name.
struct NamedLater : ModuleOp {
  static TypeID resolveTypeID() { return TypeID::get<ModuleOp>(); }
  static void build(OpBuilder &, OperationState &state, OperationState &from) {
    state.name = from.name;
    state.operands = from.operands;
    state.types = from.types;
  }
};

struct EffectOp : TestOp<EffectOp, ZeroRegions, ZeroSuccessors> {
  KINDS("op")
};

struct PureOp : TestOp<PureOp, ZeroRegions, ZeroSuccessors,
                       MemoryEffectOpInterface::Trait> {
  KINDS("pure", "copy", "source", "target")
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
};

struct ConstOp
    : TestOp<ConstOp, ZeroRegions, ZeroSuccessors, ZeroOperands, OneResult,
             ConstantLike, MemoryEffectOpInterface::Trait> {
  KINDS("const")
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
  Attribute value() { return propertiesOf(*this).get("value"); }
  OpFoldResult fold(ArrayRef<Attribute>) { return value(); }
  LogicalResult verify() {
    auto number = dyn_cast_or_null<IntegerAttr>(value());
    if (!number || !number.getType().isSignlessInteger(32))
      return emitOpError("requires the i32 property 'value'");
    return success();
  }
};

struct AddOp : TestOp<AddOp, ZeroRegions, ZeroSuccessors, NOperands<2>::Impl,
                      OneResult, MemoryEffectOpInterface::Trait> {
  KINDS("add")
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
  OpFoldResult fold(ArrayRef<Attribute> constants) {
    bool usesItself = getOperand(0) == (*this)->getResult(0);
    OpFoldResult folded = usesItself ? nullptr : foldSum(*this, constants);
    onFold(*this, bool(folded)); // Not exported.
    return folded;
  }
};

// An `add` without the guard, like `arith.addi`.
struct UnguardedAddOp
    : TestOp<UnguardedAddOp, ZeroRegions, ZeroSuccessors, NOperands<2>::Impl,
             OneResult, MemoryEffectOpInterface::Trait> {
  KINDS("unguarded_add")
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
  OpFoldResult fold(ArrayRef<Attribute> constants) {
    OpFoldResult folded = foldSum(*this, constants);
    onFold(*this, bool(folded)); // Not exported.
    return folded;
  }
};

// The sum and its carry, like `arith.addui_extended`.
struct CarryingAddOp
    : TestOp<CarryingAddOp, ZeroRegions, ZeroSuccessors, NOperands<2>::Impl,
             NResults<2>::Impl, MemoryEffectOpInterface::Trait> {
  KINDS("carrying_add")
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
  LogicalResult fold(ArrayRef<Attribute> constants,
                     SmallVectorImpl<OpFoldResult> &results) {
    auto a = dyn_cast_or_null<IntegerAttr>(constants[0]);
    auto b = dyn_cast_or_null<IntegerAttr>(constants[1]);
    bool carry = false;
    if (a && b)
      results.push_back(IntegerAttr::get(
          a.getType(), a.getValue().uadd_ov(b.getValue(), carry)));
    else if (b && b.getValue().isZero() &&
             getOperand(0).getType() == getResult(0).getType())
      results.push_back(getOperand(0));
    else
      return failure();
    results.push_back(IntegerAttr::get(b.getType(), carry));
    onFold(*this, true); // Not exported.
    return success();
  }
};

struct FuncOp : TestOp<FuncOp, ZeroSuccessors, IsIsolatedFromAbove> {
  KINDS("func")
  LogicalResult verify() {
    Operation *op = *this;
    Attribute declared = propertiesOf(op).get("function_type");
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

// A function without a name. Like `gpu.func`, it may have more entry arguments
// than inputs.
struct KernelOp
    : TestOp<KernelOp, OneRegion, ZeroResults, ZeroSuccessors, ZeroOperands,
             IsIsolatedFromAbove, SymbolOpInterface::Trait,
#if LLVM_VERSION_MAJOR >= 22
             ArgAndResultAttrsOpInterface::Trait,
#endif
             CallableOpInterface::Trait, FunctionOpInterface::Trait> {
  KINDS("kernel")
  // clang-format off
  bool isOptionalSymbol() { return true; }
  StringAttr getNameAttr() { return {}; }
  void setSymbolName(StringAttr) {}
  using Visibility = mlir::SymbolTable::Visibility;
  Visibility getVisibility() { return Visibility::Public; }
  void setVisibility(Visibility) {}
  ArrayAttr getArgAttrsAttr() { return {}; }
  ArrayAttr getResAttrsAttr() { return {}; }
  void setArgAttrsAttr(ArrayAttr) {}
  void setResAttrsAttr(ArrayAttr) {}
  Attribute removeArgAttrsAttr() { return {}; }
  Attribute removeResAttrsAttr() { return {}; }
  Region *getCallableRegion() { return &(*this)->getRegion(0); }
  ArrayRef<Type> getArgumentTypes() { return getFunctionType().getInputs(); }
  ArrayRef<Type> getResultTypes() { return getFunctionType().getResults(); }
  // clang-format on
  FunctionType getFunctionType() {
    auto holder = propertiesOf(*this).template getAs<TypeAttr>("function_type");
    return holder ? dyn_cast<FunctionType>(holder.getValue()) : nullptr;
  }
  void setFunctionTypeAttr(TypeAttr type) {
    setProperties(*this, withEntry(propertiesOf(*this), "function_type", type));
  }
  LogicalResult verifyBody() {
    Region &body = *getCallableRegion();
    if (!getFunctionType() || body.empty())
      return emitOpError("requires the property 'function_type', and a body");
    SmallVector<Type> types(body.getArgumentTypes());
    if (ArrayRef(types).take_front(getArgumentTypes().size()) !=
        getArgumentTypes())
      return emitOpError("entry block arguments must match 'function_type'");
    return success();
  }
};

struct ScopeOp : TestOp<ScopeOp, ZeroSuccessors, HasRecursiveMemoryEffects> {
  KINDS("scope", "barrier_scope")
};

struct KeepsConstants : DialectFoldInterface {
  using DialectFoldInterface::DialectFoldInterface;
  bool shouldMaterializeInto(Region *region) const override {
    return region->getParentOp()->getName().stripDialect() == "barrier_scope";
  }
};

struct GraphOp : TestOp<GraphOp, ZeroSuccessors, NoTerminator,
                        RegionKindInterface::Trait, HasOnlyGraphRegion> {
  KINDS("graph")
};

struct YieldOp : TestOp<YieldOp, ZeroRegions, ZeroResults, ZeroSuccessors,
                        IsTerminator, MemoryEffectOpInterface::Trait> {
  KINDS("yield")
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
};

struct JumpOp : TestOp<JumpOp, ZeroRegions, ZeroResults, IsTerminator,
                       MemoryEffectOpInterface::Trait> {
  KINDS("jump")
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
};

struct BrOp : TestOp<BrOp, ZeroRegions, ZeroResults, OneSuccessor, IsTerminator,
                     BranchOpInterface::Trait, MemoryEffectOpInterface::Trait> {
  KINDS("br")
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
  SuccessorOperands getSuccessorOperands(unsigned) {
    return SuccessorOperands(MutableOperandRange(getOperation()));
  }
};

// It makes its successor's first argument itself, like `llvm.invoke`.
struct ProducingBrOp
    : TestOp<ProducingBrOp, ZeroRegions, ZeroResults, OneSuccessor,
             IsTerminator, BranchOpInterface::Trait> {
  KINDS("producing_br")
  SuccessorOperands getSuccessorOperands(unsigned) {
    return SuccessorOperands(1, MutableOperandRange(getOperation()));
  }
};

// It cannot pass an `index`, like `llvm.invoke`.
struct NarrowBrOp : TestOp<NarrowBrOp, ZeroRegions, ZeroResults, OneSuccessor,
                           IsTerminator, BranchOpInterface::Trait> {
  KINDS("narrow_br")
  bool areTypesCompatible(Type a, Type b) { return a == b && !a.isIndex(); }
  bool mayForwardTypeToSuccessor(unsigned, Type type) {
    return !type.isIndex();
  }
  SuccessorOperands getSuccessorOperands(unsigned) {
    return SuccessorOperands(MutableOperandRange(getOperation()));
  }
};

// Like `cf.cond_br`, it has the inherent attribute `operandSegmentSizes`.
struct CondBrOp
    : TestOp<CondBrOp, ZeroRegions, ZeroResults, NSuccessors<2>::Impl,
             AttrSizedOperandSegments, OpInvariants, IsTerminator,
             BranchOpInterface::Trait, MemoryEffectOpInterface::Trait> {
  KINDS("cond_br")
  static constexpr StringLiteral sizesName = "operandSegmentSizes";
  static std::optional<Attribute> getInherentAttr(MLIRContext *, Attribute all,
                                                  StringRef name) {
    if (name != sizesName)
      return std::nullopt;
    return all ? cast<DictionaryAttr>(all).get(name) : Attribute();
  }
  static void setInherentAttr(Attribute &all, StringRef name, Attribute value) {
    if (name == sizesName)
      all = withEntry(cast_or_null<DictionaryAttr>(all), name, value);
  }
  static void populateInherentAttrs(MLIRContext *owner, Attribute all,
                                    NamedAttrList &list) {
    if (Attribute sizes = *getInherentAttr(owner, all, sizesName))
      list.append(sizesName, sizes);
  }
  template <typename Visitor>
  static void walkInherentAttrs(MLIRContext *owner, Attribute &all,
                                Visitor visit) {
    if (Attribute sizes = *getInherentAttr(owner, all, sizesName)) {
      visit(sizesName, sizes);
      setInherentAttr(all, sizesName, sizes);
    }
  }
  DenseI32ArrayAttr sizes() {
    return cast<DenseI32ArrayAttr>(propertiesOf(*this).get(sizesName));
  }
  LogicalResult verifyInvariantsImpl() {
    if (sizes().size() != 3)
      return emitOpError("requires three operand segments");
    return success();
  }
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
  SuccessorOperands getSuccessorOperands(unsigned successor) {
    unsigned start = sizes()[0] + (successor ? sizes()[1] : 0);
    NamedAttribute named(StringAttr::get(getContext(), sizesName), sizes());
    MutableOperandRange::OperandSegment segment(successor + 1, named);
    return SuccessorOperands(
        MutableOperandRange(*this, start, sizes()[successor + 1], segment));
  }
};

} // namespace adapter
