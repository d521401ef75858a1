// Serves MLIR's verifier and drivers: a JSON request per line of stdin, and a
// reply per line of stdout.

#include "Process.h"
#include "Release.h"
#include "Run.h"
#include "llvm/Config/llvm-config.h"
#if __has_include("llvm/Support/VCSRevision.h")
#include "llvm/Support/VCSRevision.h"
#endif

#include <iostream>
#include <unistd.h>

#ifndef LLVM_REVISION
#define LLVM_REVISION ""
#endif

namespace adapter {

constexpr int protocolVersion = 1;
/// A context never frees an attribute, so it is replaced now and then.
constexpr int casesPerSession = 500;

static void endReply() {
  llvm::outs() << '\n';
  llvm::outs().flush();
}

static void greet() {
  SmallVector<StringRef> sanitizers;
  StringRef(SANITIZERS).split(sanitizers, ',', -1, /*KeepEmpty=*/false);
  llvm::outs() << llvm::json::Value(
      llvm::json::Object{{"name", "mlir"},
                         {"version", LLVM_VERSION_STRING},
                         {"revision", LLVM_REVISION},
                         {"assertions", bool(ASSERTIONS)},
                         {"sanitizers", llvm::json::Array(sanitizers)},
                         {"protocol", protocolVersion},
                         {"capabilities", release::capabilities()}});
  endReply();
}

static void replyFatal(void *run, const char *reason, bool) {
  Outcome &outcome = static_cast<Run *>(run)->outcome;
  outcome.status = "fatal";
  outcome.message = llvm::json::fixUTF8(reason);
  outcome.print(llvm::outs());
  endReply();
  _exit(1);
}

static void runCase(Session &session, Node input) {
  Run run(session, input);
  llvm::ScopedFatalErrorHandler handler(replyFatal, &run);
  run.execute();
  run.outcome.print(llvm::outs());
  endReply();
}

static int serve() {
  std::optional<Session> session;
  std::string line;
  for (int64_t cases = 0; std::getline(std::cin, line);) {
    llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(line);
    if (!parsed) {
      llvm::errs() << "bad request: " << toString(parsed.takeError()) << '\n';
      return 2;
    }
    Node request(&*parsed);
    if (request["type"].text() == "hello") {
      greet();
      continue;
    }
    if (cases++ % casesPerSession == 0)
      session.emplace();
    runCase(*session, request["case"]);
  }
  return 0;
}

} // namespace adapter

int main() {
  std::ios::sync_with_stdio(false);
  adapter::guardProcess();
  return adapter::serve();
}
