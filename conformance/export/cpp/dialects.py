"""The test ops that a case uses, as C++ classes."""

from __future__ import annotations

from collections.abc import Iterator

from conformance.export.cpp.source import Lines, block, camel_case
from refmodel import dialect
from refmodel.case import Case
from refmodel.ir.core import Operation
from refmodel.patterns.language import Create, Modify

BASE = """\
#define NAMED(name)                                                            \\
  using Op::Op;                                                                \\
  static StringRef getOperationName() { return name; }                         \\
  static ArrayRef<StringRef> getAttributeNames() { return {}; }"""

BASE_WITH_PROPERTIES = """\
// An op that may have any properties.
template <typename Self, template <typename> class... Traits>
struct OpenOp : Op<Self, Traits...> {
  using Op<Self, Traits...>::Op;
  using Properties = Attribute;
  template <typename Error>
  static LogicalResult setPropertiesFromAttr(Attribute &to, Attribute from, Error) {
    to = cast<DictionaryAttr>(from).empty() ? nullptr : from;
    return success();
  }
  static Attribute getPropertiesAsAttr(MLIRContext *, Attribute from) { return from; }
  static llvm::hash_code computePropertiesHash(Attribute from) { return hash_value(from); }
  template <typename... Any> static std::optional<Attribute> getInherentAttr(Any...) { return {}; }
  template <typename... Any> static void setInherentAttr(Any...) {}
  template <typename... Any> static void populateInherentAttrs(Any...) {}
  template <typename... Any> static LogicalResult verifyInherentAttrs(Any...) { return success(); }
};
""" + BASE.replace("using Op::Op;        ", "using OpenOp::OpenOp;")

NO_EFFECTS = "void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}"

MEMBERS = {
    "const": 'OpFoldResult fold(ArrayRef<Attribute>) { return propertiesOf(*this).get("value"); }',
    "add": """\
OpFoldResult fold(ArrayRef<Attribute> constants) {
  auto a = cast_or_null<IntegerAttr>(constants[0]), b = cast_or_null<IntegerAttr>(constants[1]);
  Value left = getOperand(0), right = getOperand(1), result = (*this)->getResult(0);
  if (a && b)
    return IntegerAttr::get(a.getType(), a.getValue() + b.getValue());
  if (b && b.getValue().isZero() && left.getType() == result.getType())
    return left == result ? OpFoldResult() : left;
  if (!a)
    return {};
  (*this)->setOperands({right, left});
  return result;
}""",
    "br": """\
SuccessorOperands getSuccessorOperands(unsigned) {
  return SuccessorOperands(MutableOperandRange(getOperation()));
}""",
    "cond_br": """\
SuccessorOperands getSuccessorOperands(unsigned index) {
  NamedAttribute segments = *(*this)->getAttrDictionary().getNamed("segments");
  auto sizes = cast<DenseI32ArrayAttr>(segments.getValue());
  MutableOperandRange::OperandSegment segment(index + 1, segments);
  unsigned start = sizes[0] + (index ? sizes[1] : 0);
  return SuccessorOperands(MutableOperandRange(*this, start, sizes[index + 1], segment));
}""",
}

FUNC_VERIFIER = """\
LogicalResult verify() {
  Operation *op = *this;
  auto declared = cast_or_null<TypeAttr>(propertiesOf(op).get("function_type"));
  if (!declared || !op->getNumRegions() || op->getRegion(0).empty() ||
      llvm::equal(cast<FunctionType>(declared.getValue()).getInputs(),
                  op->getRegion(0).getArgumentTypes()))
    return success();
  return emitOpError("entry block arguments must match 'function_type'");
}"""

CONST_VERIFIER = """\
LogicalResult verify() {
  auto value = dyn_cast_or_null<IntegerAttr>(propertiesOf(*this).get("value"));
  return value && value.getType().isSignlessInteger(32) ? success() : emitOpError("bad value");
}"""

HAS_SEGMENTS = """\
template <typename Self> struct HasSegments : TraitBase<Self, HasSegments> {
  static LogicalResult verifyTrait(Operation *op) {
    auto sizes = op->getAttrOfType<DenseI32ArrayAttr>("segments");
    bool valid = sizes && sizes.size() == 3 && std::min({sizes[0], sizes[1], sizes[2]}) >= 0 &&
                 sizes[0] + sizes[1] + sizes[2] == int(op->getNumOperands());
    return valid ? success() : op->emitOpError("bad segments");
  }
};"""

MATERIALIZE_CONSTANT = """\
Operation *materializeConstant(OpBuilder &builder, Attribute value, Type result,
                               Location loc) override {
  OperationState state(loc, "%s.const");
  state.addTypes(result);
  state.propertiesAttr = builder.getDictionaryAttr(builder.getNamedAttr("value", value));
  return builder.create(state);
}"""

AS_IF_UNREGISTERED = {
    "verify": (),
    "greedy": ("op",),
    "conversion": ("op", "pure", "copy", "source", "target", "yield", "jump"),
}
"""The kinds whose traits mean nothing to a driver, and which so need no class."""


class Dialects:
    """The rules on an op's own shape are left out unless the case is one for the verifier."""

    def __init__(self, case: Case, module: Operation) -> None:
        steps = [step for pattern in case.patterns for step in pattern.steps]
        ops = module.walk()
        names = {op.name for op in ops} | {step.name for step in steps if isinstance(step, Create)}
        self.uses_func = any(dialect.dialect_of(name) == "func" for name in names)
        needless = (None, *AS_IF_UNREGISTERED[case.driver])
        names.update(_constants(names))
        self.ops = sorted(name for name in names if dialect.kind_of(name) not in needless)
        self.names = sorted({dialect.dialect_of(name) for name in self.ops})
        self.strict = case.driver == "verify"
        self.has_properties = (
            any(op.properties for op in ops)
            or any(step.properties for step in steps if isinstance(step, Create | Modify))
            or any(step.sync_function_type for step in steps if isinstance(step, Modify))
            or any(dialect.kind_of(name) == "const" for name in self.ops)
        )

    def classes(self) -> list[str]:
        test_dialects = [f"{camel_case(name)}Dialect" for name in self.names]
        return test_dialects + ["func::FuncDialect"] * self.uses_func

    def definitions(self) -> Iterator[Lines]:
        if self.ops:
            yield [BASE_WITH_PROPERTIES if self.has_properties else BASE]
        if self.strict and any(dialect.kind_of(name) == "cond_br" for name in self.ops):
            yield [HAS_SEGMENTS]
        yield from map(self._op, self.ops)
        yield from map(self._dialect, self.names)

    def _op(self, name: str) -> Lines:
        kind, traits = dialect.kind_of(name) or "", dialect.TRAITS[name]
        members = [f'NAMED("{name}")', *MEMBERS.get(kind, "").splitlines()]
        if traits.pure:
            members.append(NO_EFFECTS)
        if kind == "func" and self.has_properties:
            members += FUNC_VERIFIER.splitlines()
        if kind == "const" and self.strict:
            members += CONST_VERIFIER.splitlines()
        cpp_name = camel_case(name)
        arguments = ", ".join([cpp_name, *self._traits(kind, traits)])
        base = "OpenOp" if self.has_properties else "Op"
        head = f"struct {cpp_name} : {base}<{arguments}>"
        return [f"{head} {{ {members[0]} }};"] if len(members) == 1 else block(head, members, ";")

    def _traits(self, kind: str, traits: dialect.Traits) -> Iterator[str]:
        wanted = {
            "ZeroRegions": self.strict and traits.regions == 0,
            "ZeroResults": self.strict and traits.results == 0,
            "ZeroSuccessors": self.strict and traits.successors == 0,
            "OneSuccessor": self.strict and traits.successors == 1,
            "NSuccessors<2>::Impl": self.strict and traits.successors == 2,
            "ZeroOperands": traits.operands == 0,
            "NOperands<2>::Impl": traits.operands == 2,
            "OneResult": traits.results == 1,
            "ConstantLike": traits.constant,
            "IsTerminator": traits.terminator,
            "IsIsolatedFromAbove": traits.isolated,
            "HasRecursiveMemoryEffects": traits.recursive_effects,
            "NoTerminator, RegionKindInterface::Trait, HasOnlyGraphRegion": traits.graph,
            "HasSegments": self.strict and kind == "cond_br",
            "BranchOpInterface::Trait": traits.branch,
            "MemoryEffectOpInterface::Trait": traits.pure,
        }
        return (trait for trait, has in wanted.items() if has)

    def _dialect(self, name: str) -> Lines:
        cpp_name = f"{camel_case(name)}Dialect"
        ops = ", ".join(camel_case(op) for op in self.ops if dialect.dialect_of(op) == name)
        base = f'Dialect("{name}", owner, TypeID::get<{cpp_name}>())'
        body = [f"addOperations<{ops}>();", "allowUnknownOperations();"]
        members = [
            f'static StringRef getDialectNamespace() {{ return "{name}"; }}',
            *block(f"{cpp_name}(MLIRContext *owner) : {base}", body),
        ]
        if f"{name}.const" in self.ops and name != dialect.DECLINES_CONSTANTS:
            members += (MATERIALIZE_CONSTANT % name).splitlines()
        return block(f"struct {cpp_name} : Dialect", members, ";")


def _constants(names: set[str]) -> list[str]:
    """The ops that folding may build."""
    folds = any(dialect.kind_of(name) == "const" for name in names)
    return [name.replace(".add", ".const") for name in names if folds]
