// A child that shares the stack leaves no marks on it, and a required tail call stays one.
// CLEAN
#include "opaque.h"

#include <sys/wait.h>
#include <unistd.h>

static void quit(void) { _exit(0); }

__attribute__((noinline)) static size_t count_down(size_t left) {
  {
    char bytes[24];
    read_bytes(launder(bytes), sizeof bytes);
  }
  if (!left)
    return 0;
  __attribute__((musttail)) return count_down(left - 1);
}

int main(void) {
  pid_t child = vfork();
  if (child == 0)
    descend(10, quit);
  waitpid(child, NULL, 0);
  probe_stack();
  count_down(opaque(1000000));
  probe_stack();
}
