#include "Run.h"

#include "Dialects.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/SymbolTable.h"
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

Reported::Reported(Diagnostic &diagnostic)
    : message(llvm::json::fixUTF8(diagnostic.str())),
      op(idOf(diagnostic.getLocation())) {
  for (Diagnostic &note : diagnostic.getNotes())
    notes += note.str();
  for (const DiagnosticArgument &argument : diagnostic.getArguments())
    hasTypes |=
        argument.getKind() == DiagnosticArgument::DiagnosticArgumentKind::Type;
}

/// Looks for the name of the rule in MLIR's own words, outside what it quotes.
static StringRef brokenRule(const Reported &error) {
  std::string words;
  for (StringRef rest = error.message; !rest.empty();) {
    size_t quote = rest.find_first_of("'\"");
    words += rest.take_front(quote).lower();
    rest = quote == rest.npos
               ? ""
               : rest.substr(quote + 1).split(rest[quote]).second;
  }
  if (StringRef(words).contains("domina"))
    return "dominance";
  return StringRef(words + error.notes).contains("isolat") ? "isolation"
                                                           : "structure";
}

/// A dialect with no ops, whose types and attributes stay opaque.
struct OpenDialect : Dialect {
  OpenDialect(StringRef name, MLIRContext *context, TypeID id)
      : Dialect(name, context, id) {
    allowUnknownOperations();
    allowUnknownTypes();
  }
  Attribute parseAttribute(DialectAsmParser &parser, Type type) const override {
    return OpaqueAttr::get(StringAttr::get(getContext(), getNamespace()),
                           parser.getFullSymbolSpec(),
                           type ? type : NoneType::get(getContext()));
  }
};

/// MLIR looks up no symbol across an op of an unknown dialect, which might be a
/// symbol table. A call within `scf.for` is valid, so such a dialect is loaded.
static bool verifies(Session &session, Operation *top) {
  top->walk([&](SymbolUserOpInterface user) {
    for (Operation *op = user; op; op = op->getParentOp()) {
      StringRef name = op->getName().getDialectNamespace();
      if (op->getDialect() || !Dialect::isValidNamespace(name))
        continue;
      TypeID id = session.dialectIds.allocate();
      session.context.getOrLoadDialect(name, id, [&] {
        return std::make_unique<OpenDialect>(name, &session.context, id);
      });
    }
  });
  return succeeded(verify(top));
}

/// Leaves the IR in a case's form, which no driver may see.
static std::string printGeneric(Operation *top) {
  std::string text;
  llvm::raw_string_ostream out(text);
  OpPrintingFlags flags;
  top->walk(swapSegments);
  top->print(out, flags.printGenericOpForm().enableDebugInfo().useLocalScope());
  return text;
}

static void rewrite(Run &run, OwningOpRef<ModuleOp> &module) {
  static const llvm::StringMap<void (*)(Run &, Operation *)> drivers = {
      {"greedy", runGreedy}, {"conversion", runConversion}, {"walk", runWalk}};
  onFold = [&run](Operation *op, bool folded) {
    if (folded)
      run.outcome.trace.emplace_back(std::nullopt, op, "applied");
  };
  buildConverters(run);
  present(drivers.lookup(run.input["driver"].text()))(run, *module);
  // Freeing broken IR may corrupt the heap, and get a later case blamed.
  if (!run.leavesSpecifiedIR && !run.input["conversion"]["rollback"].flag(true))
    (void)module.release();
  if (!run.leavesSpecifiedIR)
    return;
  size_t earlier = run.errors.size();
  run.outcome.verifies = verifies(run.session, *module);
  if (run.errors.size() > earlier)
    run.outcome.diagnostic = run.errors[earlier].message;
  run.outcome.ir = printGeneric(*module);
  if (!*run.outcome.verifies)
    (void)module.release();
}

/// To a case, `func.return` is as unregistered as any op outside the test
/// dialects. A name means nothing to the verifier, so such ops get another.
static std::string withBystandersRenamed(Session &session, std::string ir) {
  for (RegisteredOperationName op : bystanders(session.context)) {
    std::string name = ("\"" + op.getStringRef() + "\"").str();
    for (size_t at = 0; (at = ir.find(name, at)) != ir.npos;)
      ir.insert(at + 1, "unregistered_");
  }
  return ir;
}

/// A driver's patterns and target go by name, so there the ops stay as they
/// are. That is harmless, unless the driver would fold or erase one.
static std::optional<StringRef> foldableBystander(Session &session,
                                                  Node input) {
  for (RegisteredOperationName op : bystanders(session.context)) {
    if (!op.hasTrait<ConstantLike>())
      continue;
    StringRef name = op.getStringRef();
    bool used = input["ir"].text().contains(("\"" + name + "\"").str());
    for (Node pattern : input["patterns"].items())
      for (Node step : pattern["steps"].items())
        used |= step["name"].text() == name;
    if (used)
      return name;
  }
  return std::nullopt;
}

static OwningOpRef<ModuleOp> parse(Session &session, StringRef ir) {
  ParserConfig config(&session.context, /*verifyAfterParse=*/false);
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(ir, config);
  if (module)
    module->walk(swapSegments);
  return module;
}

static void runVerifier(Run &run) {
  std::string ir =
      withBystandersRenamed(run.session, run.input["ir"].text().str());
  OwningOpRef<ModuleOp> module = parse(run.session, ir);
  if (module && succeeded(verify(*module)))
    return;
  run.outcome.fail(brokenRule(run.errors.front()));
  if (module)
    run.outcome.faultyOp = run.errors.front().op;
}

static void runDriver(Run &run) {
  if (auto name = foldableBystander(run.session, run.input))
    return run.outcome.decline("MLIR folds '" + *name +
                               "', which a case treats as unregistered");
  OwningOpRef<ModuleOp> module = parse(run.session, run.input["ir"].text());
  if (!module || !verifies(run.session, *module))
    return run.outcome.decline("MLIR rejects the input: " +
                               run.errors.front().message);
  try {
    rewrite(run, module);
  } catch (Unresolved) {
    run.outcome.decline("the case is invalid, or needs a later release");
  }
}

void Run::execute() {
  ScopedDiagnosticHandler handler(&session.context, [&](Diagnostic &found) {
    if (found.getSeverity() == DiagnosticSeverity::Error)
      errors.emplace_back(found);
  });
  (input["driver"].text() == "verify" ? runVerifier : runDriver)(*this);
  if (!errors.empty() && !outcome.message)
    outcome.message = errors.front().message;
}

} // namespace adapter
