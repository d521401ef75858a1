#include "Process.h"

#include "llvm/Support/ErrorHandling.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <execinfo.h>
#include <poll.h>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

// The adapter leaks broken IR on purpose.
extern "C" const char *__asan_default_options() { return "detect_leaks=0"; }
extern "C" const char *__ubsan_default_options() {
  return "halt_on_error=1:print_stacktrace=1";
}

namespace adapter {

constexpr int overflowDepth = 2048; // A stack this deep is taken for a runaway.
constexpr int framesShown = 6;
constexpr int secondsToReport = 2;

// The heap may be corrupt or locked by now, so nothing below allocates.

static void say(std::initializer_list<const char *> parts) {
  for (const char *part : parts)
    if (write(STDERR_FILENO, part, strlen(part)) < 0)
      return;
}

/// Prints the cause, and the mangled names of the innermost functions that MLIR
/// exports. After a stack overflow those are the ones that recur, because the
/// very last calls depend on where the stack happened to end.
static void reportCrash(const char *cause) {
  static void *frames[overflowDepth];
  alarm(secondsToReport); // It ends the process if unwinding gets stuck.
  say({"crashed: ", cause, "\n"});
  void **end = frames + backtrace(frames, overflowDepth);
  bool overflow = end == std::end(frames);
  if (overflow)
    say({"crashed: stack overflow\n"});
  int shown = 0;
  for (void **frame = frames; frame != end && shown < framesShown; ++frame) {
    bool isNew = std::find(frames, frame, *frame) == frame;
    if (!isNew || (overflow && std::count(frame, end, *frame) < 8))
      continue;
    Dl_info found;
    if (!dladdr(*frame, &found) || !found.dli_sname)
      continue;
    if (!strncmp(found.dli_sname, "_ZN4mlir", 8) ||
        !strncmp(found.dli_sname, "_ZNK4mlir", 9)) {
      say({"  in ", found.dli_sname, "\n"});
      ++shown;
    }
  }
}

constexpr std::pair<int, const char *> fatalSignals[] = {
    {SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"}, {SIGABRT, "SIGABRT"},
    {SIGILL, "SIGILL"},   {SIGFPE, "SIGFPE"}, {SIGTRAP, "SIGTRAP"}};

static void onSignal(int received) {
  for (auto [number, name] : fatalSignals)
    if (number == received)
      reportCrash(name);
  raise(received); // The handler has been reset.
}

[[noreturn]] static void onFailedAllocation() {
  reportCrash("failed allocation");
  _exit(1);
}

static void reportSignals() {
  static char spareStack[1 << 17]; // The handler's, if the real one is full.
  stack_t stack{};
  stack.ss_sp = spareStack;
  stack.ss_size = sizeof(spareStack);
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = onSignal;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (auto [number, name] : fatalSignals)
    sigaction(number, &action, nullptr);
}

void guardProcess() {
  rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  void *frame;
  backtrace(&frame, 1);   // The first call loads the unwinder, which allocates.
  if (!HAS_SHADOW_MEMORY) // Such a sanitizer reports crashes itself.
    reportSignals();
  std::set_new_handler(onFailedAllocation);
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { onFailedAllocation(); });
  // A hung driver must not outlive the process that reads the replies.
  std::thread([] {
    pollfd replies{STDOUT_FILENO, 0, 0};
    while (poll(&replies, 1, -1) < 0)
      continue;
    _exit(1);
  }).detach();
}

} // namespace adapter
