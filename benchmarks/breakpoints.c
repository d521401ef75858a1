// Preloaded into a program, records which of its addresses are ever executed. x86-64 Linux only.
//
// The file named by $BREAKPOINTS is an array of `Point`. Each address traps once, and then runs at
// full speed. The file is shared memory, so that a crash loses nothing.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { TRAP = 0xCC, PAGE = 4096 };

static struct Point {
  unsigned char *address;
  uint32_t original, reached;
} *points, *end;

static void onTrap(int signal, siginfo_t *info, void *context) {
  greg_t *next = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  for (struct Point *point = points; point < end; ++point)
    if ((greg_t)point->address == *next - 1) {
      *point->address = point->original;
      point->reached = 1;
      --*next;
      return;
    }
  abort();
}

// The program may handle every signal but ours.
int sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
  __typeof__(sigaction) *real = dlsym(RTLD_NEXT, "sigaction");
  int isTheirs = signal == SIGTRAP && action && action->sa_sigaction != onTrap;
  return isTheirs ? 0 : real(signal, action, old);
}

__attribute__((constructor)) static void setTraps(void) {
  int file = open(getenv("BREAKPOINTS"), O_RDWR);
  size_t size = lseek(file, 0, SEEK_END);
  points = mmap(0, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  end = points + size / sizeof *points;
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = onTrap, .sa_flags = SA_SIGINFO}, 0);
  for (struct Point *point = points; point < end; ++point)
    if (!point->reached) {
      void *page = (void *)((uintptr_t)point->address & -PAGE);
      mprotect(page, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
      point->original = *point->address;
      *point->address = TRAP;
    }
}
