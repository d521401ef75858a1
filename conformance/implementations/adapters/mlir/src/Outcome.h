// The reply to a case, and the listener that adds events to it.
#pragma once

#include "mlir/IR/PatternMatch.h"

#include <deque>

namespace adapter {
using namespace mlir;

/// A value as it was when traced: a driver may free the value itself.
struct TracedValue {
  explicit TracedValue(Value value, int castsAbove = 0);

  StringRef id;
  unsigned index = 0;
  Type type;
  bool argument = false;
  std::optional<std::vector<TracedValue>> inputs;
};

using TracedValues = std::vector<TracedValue>;
TracedValues traced(ValueRange values, int castsAbove = 0);

struct Replacement {
  TracedValue old;
  TracedValues values;
};

struct Attempt {
  Attempt(std::optional<StringRef> pattern, Operation *op, StringRef result);

  std::optional<StringRef> pattern;
  StringRef op, name, result;
  TracedValues operands;
  std::vector<TracedValues> adaptor;
  std::vector<Replacement> replacements;
};

struct Event {
  StringRef kind;
  StringRef op;
  std::string name;
};

struct Outcome {
  void fail(StringRef failureClass) {
    status = "failure";
    failure = failureClass;
  }
  void decline(const Twine &reason) {
    status = "unsupported";
    message = reason.str();
  }
  void print(raw_ostream &out) const;

  StringRef status = "success";
  std::optional<StringRef> failure, faultyOp;
  std::optional<std::string> ir, message, diagnostic;
  std::optional<bool> verifies, changed, allErased;
  std::optional<std::vector<StringRef>> legalizable, unlegalized;
  /// A deque, as a running pattern keeps a reference to its entry.
  std::deque<Attempt> trace;
  std::vector<Event> events;
};

class Recorder : public RewriterBase::Listener {
public:
  explicit Recorder(std::vector<Event> &events) : events(events) {}

  void notifyOperationInserted(Operation *op,
                               OpBuilder::InsertPoint previous) override {
    record(previous.isSet() ? "moved" : "inserted", op);
  }
  void notifyOperationModified(Operation *op) override {
    record("modified", op);
  }
  using Listener::notifyOperationReplaced;
  void notifyOperationReplaced(Operation *op, ValueRange) override {
    record("replaced", op);
  }
  void notifyOperationErased(Operation *op) override { record("erased", op); }
  void notifyBlockInserted(Block *, Region *previous,
                           Region::iterator) override {
    events.push_back({previous ? "block-moved" : "block-inserted", "", ""});
  }
  void notifyBlockErased(Block *) override {
    events.push_back({"block-erased", "", ""});
  }
  void notifyPatternBegin(const Pattern &pattern, Operation *op) override;
  void notifyPatternEnd(const Pattern &pattern, LogicalResult status) override;

private:
  void record(StringRef kind, Operation *op);

  std::vector<Event> &events;
};

} // namespace adapter
