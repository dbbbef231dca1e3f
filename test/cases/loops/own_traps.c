// The program's own trap is no check: nothing overtakes it, and it overtakes nothing.
// CLEAN
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static sigjmp_buf back;
static volatile int count = 10, fails = 1;
static int *volatile values;
static void caught(int number) { siglongjmp(back, 1); }

__attribute__((noinline)) void fill(int *to, long count, int fails) {
  for (long index = 0; index < count; index++) {
    to[index] = index + 7;
    if (fails)
      __builtin_trap();
  }
}

int main(void) {
  values = calloc(1, sizeof *values);
  if (!values)
    return 1;
  signal(SIGILL, caught);
  if (!sigsetjmp(back, 1))
    fill(values, count, fails);
  printf("%d\n", values[0]);
  return 0;
}
