// One case being run, and the context that outlives it.
#pragma once

#include "Node.h"
#include "Outcome.h"
#include "mlir/Transforms/DialectConversion.h"

namespace adapter {

/// A context with the test dialects, which parses each text only once.
class Session {
public:
  Session();
  Type type(StringRef text);
  Attribute attribute(StringRef text);

  TypeIDAllocator dialectIds;
  MLIRContext context{MLIRContext::Threading::DISABLED};

private:
  llvm::StringMap<Type> types;
  llvm::StringMap<Attribute> attributes;
};

/// An error that MLIR reported. Its words change from release to release.
struct Reported {
  explicit Reported(Diagnostic &diagnostic);

  std::string message, notes;
  StringRef op; // The id of the op that it blames.
  bool hasTypes = false;
};

struct Run {
  Run(Session &session, Node input) : session(session), input(input) {}

  /// Runs the case's driver, and fills in `outcome`.
  void execute();

  /// What a pattern must still add to the trace, before another one runs.
  std::function<void()> pendingNote;
  void takePendingNote() {
    if (auto note = std::exchange(pendingNote, nullptr))
      note();
  }

  TypeConverter &converterOf(Node pattern);

  RewriterBase::Listener *listener() {
    return input["listener"].flag() ? &recorder : nullptr;
  }

  Session &session;
  Node input;
  TypeConverter converter;
  llvm::StringMap<TypeConverter> ownConverters; // By the name of the pattern.
  Outcome outcome;
  Recorder recorder{outcome.events};
  /// Most failed conversions promise nothing about the IR that they leave.
  bool leavesSpecifiedIR = true;
  std::vector<Reported> errors;
};

void runGreedy(Run &run, Operation *top);
void runWalk(Run &run, Operation *top);
void runConversion(Run &run, Operation *top);
void buildConverters(Run &run);

} // namespace adapter
