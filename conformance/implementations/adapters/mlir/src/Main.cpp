// Serves MLIR's verifier and drivers: a JSON request per line of stdin, and a
// reply per line of stdout.

#include "Release.h"
#include "Run.h"

#include <iostream>
#include <poll.h>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

namespace adapter {

constexpr int protocolVersion = 1;
constexpr rlim_t memoryLimit = rlim_t(1) << 30;
/// A context never frees an attribute, so it is replaced now and then.
constexpr int casesPerSession = 500;

static void endReply() {
  llvm::outs() << '\n';
  llvm::outs().flush();
}

static void greet() {
  llvm::outs() << llvm::json::Value(
      llvm::json::Object{{"name", "mlir"},
                         {"version", LLVM_VERSION_STRING},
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

/// Only a driver that loops reaches the memory limit. Waiting here makes that a
/// timeout however fast the loop allocates.
[[noreturn]] static void waitToBeKilled() {
  llvm::errs() << "out of memory: the driver seems to be in a loop\n";
  for (;;)
    pause();
}

static void limitResources() {
  rlimit noCore{0, 0}, memory{memoryLimit, memoryLimit};
  setrlimit(RLIMIT_CORE, &noCore);
  // AddressSanitizer reserves terabytes that it never touches.
  if (!LLVM_ADDRESS_SANITIZER_BUILD)
    setrlimit(RLIMIT_DATA, &memory);
  std::set_new_handler(waitToBeKilled);
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { waitToBeKilled(); });
  // A hung driver must not outlive the process that reads the replies.
  std::thread([] {
    pollfd replies{STDOUT_FILENO, 0, 0};
    while (poll(&replies, 1, -1) < 0)
      continue;
    _exit(1);
  }).detach();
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
  adapter::limitResources();
  return adapter::serve();
}
