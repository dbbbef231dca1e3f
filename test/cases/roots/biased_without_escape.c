// A callee that keeps no copy of its argument may still index it from elsewhere than 0.
// CLEAN
// UNITS: biased_without_escape.unit.c
#include <stdlib.h>

void set(__attribute__((noescape)) int *base, long index);

static volatile long first = 20;

int main(void) {
  int *volatile blocks[4];
  for (int index = 0; index < 4; index++)
    if (!(blocks[index] = calloc(16, sizeof(int))))
      abort();
  set(blocks[2] - first, first);
  return blocks[2][0] != 1;
}
