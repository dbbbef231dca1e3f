#include "process.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void setSoftLimit(int resource, rlim_t value) {
  struct rlimit limit;
  getrlimit(resource, &limit);
  limit.rlim_cur = value;
  setrlimit(resource, &limit);
}

// The limit is consulted only when the stack grows. Growing it now, which costs no memory, lets this
// process keep its large stack while the programs that it runs get the caller's limit.
static void restoreStackLimit(rlim_t callerLimit) {
  struct rlimit stack;
  getrlimit(RLIMIT_STACK, &stack);
  // A system call touches the page, so that a refusal is an error code rather than a fault.
  access((const char *)((uintptr_t)__builtin_frame_address(0) - stack.rlim_cur / 16 * 15), F_OK);
  setSoftLimit(RLIMIT_STACK, callerLimit);
}

static void revealVariables(void) {
  for (char **variable = environ; *variable; variable++)
    if (strncmp(*variable, HIDDEN_PREFIX, strlen(HIDDEN_PREFIX)) == 0)
      *variable += strlen(HIDDEN_PREFIX);
}

void adoptCaller(void) {
  // Node ignores these, and ignored signals are inherited.
  signal(SIGPIPE, SIG_DFL);
  signal(SIGXFSZ, SIG_DFL);

  char *rest = getenv(LAUNCH_VARIABLE);
  if (!rest)
    return;
  restoreStackLimit(strtoull(rest, &rest, 10));
  // Node raised this one.
  setSoftLimit(RLIMIT_NOFILE, strtoull(rest, &rest, 10));
  // Node marked them close-on-exec, which would hide the linker's errors and lose make's jobserver.
  while (*rest == ' ')
    fcntl(strtol(rest + 1, &rest, 10), F_SETFD, 0);
  unsetenv(LAUNCH_VARIABLE);
  unsetenv("LD_PRELOAD");
  revealVariables();
}
