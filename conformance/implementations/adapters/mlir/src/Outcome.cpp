#include "Outcome.h"

#include "Dialects.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/JSON.h"

namespace adapter {

constexpr int tracedCastLimit = 8;

/// A case's own casts have an attribute. A driver's have at most the markers
/// that it sets while it runs, such as `__pure_type_conversion__`.
static bool isDriverCast(Operation *op) {
  return isa<UnrealizedConversionCastOp>(op) &&
         llvm::all_of(op->getDiscardableAttrDictionary(),
                      [](NamedAttribute attribute) {
                        return attribute.getName().getValue().starts_with("__");
                      });
}

TracedValue::TracedValue(Value value, int castsAbove) {
  if (!value)
    return;
  id = idOf(value.getLoc());
  type = value.getType();
  if (auto blockArgument = dyn_cast<BlockArgument>(value)) {
    index = blockArgument.getArgNumber();
    argument = true;
    return;
  }
  index = cast<OpResult>(value).getResultNumber();
  Operation *op = value.getDefiningOp();
  if (isDriverCast(op))
    inputs = castsAbove < tracedCastLimit
                 ? traced(op->getOperands(), castsAbove + 1)
                 : TracedValues();
}

TracedValues traced(ValueRange values, int castsAbove) {
  TracedValues result;
  for (Value value : values)
    result.emplace_back(value, castsAbove);
  return result;
}

Attempt::Attempt(std::optional<StringRef> pattern, Operation *op,
                 StringRef result)
    : pattern(pattern), op(idOf(op->getLoc())),
      name(op->getName().getStringRef()), result(result) {}

void Recorder::record(StringRef kind, Operation *op) {
  events.push_back(
      {kind, idOf(op->getLoc()), op->getName().getStringRef().str()});
}

void Recorder::notifyPatternBegin(const Pattern &pattern, Operation *op) {
  events.push_back(
      {"pattern-begin", idOf(op->getLoc()), pattern.getDebugName().str()});
}

void Recorder::notifyPatternEnd(const Pattern &pattern, LogicalResult status) {
  events.push_back({succeeded(status) ? "pattern-success" : "pattern-failure",
                    "", pattern.getDebugName().str()});
}

/// Writes the parts of an outcome as JSON.
class Writer {
public:
  explicit Writer(raw_ostream &out) : json(out) {}

  void write(const Outcome &outcome) {
    json.object([&] {
      field("status", outcome.status);
      field("ir", outcome.ir);
      field("failure", outcome.failure);
      field("message", outcome.message);
      field("verifies", outcome.verifies);
      field("diagnostic", outcome.diagnostic);
      field("faulty_op", outcome.faultyOp);
      field("changed", outcome.changed);
      field("all_erased", outcome.allErased);
      field("legalizable", outcome.legalizable);
      field("unlegalized", outcome.unlegalized);
      list("trace", outcome.trace);
      list("events", outcome.events);
    });
  }

private:
  void write(const Attempt &attempt) {
    json.object([&] {
      json.attribute("pattern", attempt.pattern);
      field("op", attempt.op);
      field("name", attempt.name);
      field("result", attempt.result);
      list("operands", attempt.operands);
      list("adaptor", attempt.adaptor);
      list("replacements", attempt.replacements);
    });
  }

  void write(const Replacement &replacement) {
    json.object([&] {
      field("old", replacement.old);
      list("new", replacement.values);
    });
  }

  void write(const TracedValue &value) {
    json.object([&] {
      field("id", value.id);
      field("index", value.index);
      field("type", value.type);
      if (value.argument)
        field("argument", true);
      field("inputs", value.inputs);
    });
  }

  void write(const Event &event) {
    json.object([&] {
      field("kind", event.kind);
      field("op", event.op);
      field("name", event.name);
    });
  }

  void write(Type type) {
    std::string &text = typeTexts[type];
    if (text.empty())
      llvm::raw_string_ostream(text) << type;
    write(text);
  }
  void write(StringRef text) { json.value(text); }
  void write(unsigned number) { json.value(number); }
  void write(bool flag) { json.value(flag); }

  template <typename T> void write(const std::vector<T> &items) {
    json.array([&] {
      for (const T &item : items)
        write(item);
    });
  }

  template <typename T> void field(StringRef name, const T &value) {
    json.attributeBegin(name);
    write(value);
    json.attributeEnd();
  }
  template <typename T>
  void field(StringRef name, const std::optional<T> &value) {
    if (value)
      field(name, *value);
  }

  /// A field that is left out when empty.
  template <typename Items> void list(StringRef name, const Items &items) {
    if (!items.empty())
      json.attributeArray(name, [&] {
        for (const auto &item : items)
          write(item);
      });
  }

  llvm::json::OStream json;
  DenseMap<Type, std::string> typeTexts;
};

void Outcome::print(raw_ostream &out) const { Writer(out).write(*this); }

} // namespace adapter
