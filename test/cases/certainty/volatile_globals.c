// A volatile global keeps its first value only if the program never names it other than to read it.
#include <stdlib.h>

static volatile int tracing, interrupted;
volatile int *const interrupt_flag = &interrupted;

int main(void) {
  int *block = calloc(1, sizeof *block), *log = calloc(1, sizeof *log);
  if (!block || !log)
    abort();
  if (tracing)
    free(log);
  if (interrupted)
    free(block);
  int traced = *log;
  return traced + *block; // BUG: use-after-free possible
}
