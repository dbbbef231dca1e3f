// A coroutine that is abandoned leaves no marks on its stack, wherever that lies.
// CLEAN
#include "opaque.h"

#include <stdlib.h>
#include <ucontext.h>

enum { STACK_SIZE = 1 << 15 };
static ucontext_t scheduler, coroutine;

static void yield(void) { swapcontext(&coroutine, &scheduler); }
static void body(void) { descend(10, yield); }

static void abandon_on(char *stack) {
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
  makecontext(&coroutine, body, 0);
  swapcontext(&scheduler, &coroutine);
  read_bytes(stack, STACK_SIZE);
}

int main(void) {
  static char in_data[STACK_SIZE];
  char in_frame[STACK_SIZE];
  char *in_heap = malloc(STACK_SIZE);
  if (!in_heap)
    return 1;
  abandon_on(in_data);
  abandon_on(in_frame);
  abandon_on(in_heap);
  free(in_heap);
}
