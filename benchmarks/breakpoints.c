// Preloaded into a program, records which of its addresses are ever executed. x86-64 Linux only.
//
// The file named by $BREAKPOINTS is an array of `Point`, sorted by address. Each address traps once,
// and then runs at full speed. The file is shared memory, so that a crash loses nothing. A point
// whose `reached` is cleared traps again, once the program has read more input.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { TRAP = 0xCC, PAGE = 4096 };

static struct Point {
  unsigned char *address;
  uint32_t original, reached;
} *points, *end;

static int compare(const void *address, const void *point) {
  return (unsigned char *)address - ((struct Point *)point)->address;
}

static void onTrap(int signal, siginfo_t *info, void *context) {
  greg_t *next = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  struct Point *point = bsearch((void *)--*next, points, end - points, sizeof *points, compare);
  if (!point)
    abort();
  *point->address = point->original;
  point->reached = 1;
}

ssize_t read(int file, void *buffer, size_t size) {
  ssize_t count = syscall(SYS_read, file, buffer, size);
  for (struct Point *point = points; point < end; ++point)
    if (!point->reached && *point->address != TRAP)
      *point->address = TRAP;
  return count;
}

// The program may handle every signal but ours.
int sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
  __typeof__(sigaction) *real = dlsym(RTLD_NEXT, "sigaction");
  int isTheirs = signal == SIGTRAP && action && action->sa_sigaction != onTrap;
  return isTheirs ? 0 : real(signal, action, old);
}

__attribute__((constructor)) static void prepare(void) {
  int file = open(getenv("BREAKPOINTS"), O_RDWR);
  size_t size = lseek(file, 0, SEEK_END);
  points = mmap(0, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  end = points + size / sizeof *points;
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = onTrap, .sa_flags = SA_SIGINFO}, 0);
  unsigned char *first = (unsigned char *)((uintptr_t)points->address & -PAGE);
  mprotect(first, end[-1].address + 1 - first, PROT_READ | PROT_WRITE | PROT_EXEC);
  for (struct Point *point = points; point < end; ++point)
    point->original = *point->address;
}
