#include "Run.h"

#include "Dialects.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

namespace adapter {

Session::Session() {
  context.printOpOnDiagnostic(false);
  loadDialects(context);
}

Type Session::type(StringRef text) {
  Type &type = types[text];
  if (!type)
    type = parseType(text, &context);
  return present(type);
}

Attribute Session::attribute(StringRef text) {
  Attribute &attribute = attributes[text];
  if (!attribute)
    attribute = parseAttribute(text, &context);
  return present(attribute);
}

static StringRef classifyVerifierError(StringRef message) {
  if (message.ends_with("using value defined outside the region"))
    return "isolation";
  if (message.ends_with("does not dominate this use"))
    return "dominance";
  return "structure";
}

static std::string printGeneric(Operation *top) {
  std::string text;
  llvm::raw_string_ostream out(text);
  OpPrintingFlags flags;
  top->print(out, flags.printGenericOpForm().enableDebugInfo().useLocalScope());
  return text;
}

static void rewrite(Run &run, OwningOpRef<ModuleOp> &module) {
  static const llvm::StringMap<void (*)(Run &, Operation *)> drivers = {
      {"greedy", runGreedy}, {"conversion", runConversion}};
  onFold = [&run](Operation *op, OpFoldResult folded) {
    if (folded)
      run.outcome.trace.emplace_back(std::nullopt, op, "applied");
  };
  addTypeRules(run);
  present(drivers.lookup(run.input["driver"].text()))(run, *module);
  if (!run.leavesSpecifiedIR)
    return;
  run.outcome.verifies = succeeded(verify(*module));
  run.outcome.ir = printGeneric(*module);
  // Freeing broken IR may corrupt the heap, and get a later case blamed.
  if (!*run.outcome.verifies)
    (void)module.release();
}

void Run::execute() {
  ScopedDiagnosticHandler handler(&session.context, [&](Diagnostic &found) {
    if (found.getSeverity() == DiagnosticSeverity::Error)
      errors.emplace_back(found.str(), idOf(found.getLocation()));
  });
  ParserConfig config(&session.context, /*verifyAfterParse=*/false);
  auto module = parseSourceString<ModuleOp>(input["ir"].text(), config);
  bool valid = module && succeeded(verify(*module));
  if (input["driver"].text() != "verify") {
    try {
      present(valid);
      rewrite(*this, module);
    } catch (Unresolved) {
      outcome.status = "unsupported";
      outcome.message = "the case is invalid, or needs a later release";
    }
  } else if (!valid) {
    outcome.fail(classifyVerifierError(errors.front().first));
    if (module)
      outcome.faultyOp = errors.front().second;
  }
  if (!errors.empty())
    outcome.message = llvm::json::fixUTF8(errors.front().first);
}

} // namespace adapter
