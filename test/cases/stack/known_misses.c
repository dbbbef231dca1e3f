// Locals whose edges or scopes are not tracked.
#include "opaque.h"

#include <signal.h>
#include <ucontext.h>

static ucontext_t scheduler, coroutine;
static char other_stack[1 << 16];
static volatile char *kept;

static void on_signal_stack(int number) {
  char name[10];
  kept = launder(name);
  (void)kept[10]; // MISS: a signal stack is untracked
}

static void suspended(void) {
  char name[10];
  kept = launder(name);
  swapcontext(&coroutine, &scheduler);
}

static void large_scope(void) {
  {
    char huge[1 << 15];
    kept = launder(huge);
  }
  (void)kept[0]; // MISS: a local over 16 KiB stays live after its block
}

static void entered_block(void) {
  if (opaque(1))
    goto inside;
  {
    char name[10];
  inside:
    kept = launder(name);
  }
  (void)kept[0]; // MISS: a block that a jump enters from outside has no end
}

static void computed_label(void) {
  {
    char name[10];
    void *volatile target = &&inside;
    goto *target;
  inside:
    kept = launder(name);
  }
  (void)kept[0]; // MISS: beside a computed goto, a block with a label has no end
}

int main(void) {
  stack_t stack = {.ss_sp = other_stack, .ss_size = sizeof other_stack};
  sigaltstack(&stack, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal_stack, .sa_flags = SA_ONSTACK}, NULL);
  raise(SIGUSR1);

  getcontext(&coroutine);
  coroutine.uc_stack = stack;
  makecontext(&coroutine, suspended, 0);
  swapcontext(&scheduler, &coroutine);
  (void)kept[10]; // MISS: a suspended coroutine's locals have no gaps

  large_scope();
  entered_block();
  computed_label();
}
