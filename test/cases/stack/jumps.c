// Frames that a jump skips leave no marks, and a scope that a jump returns to is live.
// CLEAN
#include "opaque.h"

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

static sigjmp_buf landing;
static void *builtin_landing[5];

static void nothing(void) {}
static void jump(void) { siglongjmp(landing, 1); }
static void jump_builtin(void) { __builtin_longjmp(builtin_landing, 1); }
static void signal_self(void) { raise(SIGUSR1); }
static void handler(int number) { descend(3, jump); }

static void return_to_scope(void) {
  {
    char inner[24];
    if (sigsetjmp(landing, 0)) {
      read_bytes(launder(inner), sizeof inner);
      return;
    }
    launder(inner);
  }
  jump();
}

int main(void) {
  descend(20, nothing);
  probe_stack();

  if (!sigsetjmp(landing, 0))
    descend(20, jump);
  probe_stack();

  if (!__builtin_setjmp(builtin_landing))
    descend(20, jump_builtin);
  probe_stack();

  static char signal_stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
  if (!sigsetjmp(landing, 1))
    descend(20, signal_self);
  probe_stack();
  read_bytes(signal_stack, sizeof signal_stack);

  return_to_scope();
}
