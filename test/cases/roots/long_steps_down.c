// Without object bounds a loop may step down from one live object into others.
// CLEAN
// FLAGS: -fno-weavec-object-bounds
#include <stdint.h>
#include <stdlib.h>

enum { COUNT = 12, STEP = 8 };

__attribute__((noinline)) int sum_down(const int *last, int count) {
  int sum = 0;
#pragma nounroll
  for (int index = 0; index < count; index++)
    sum += last[-STEP * index];
  return sum;
}

int main(void) {
  int *volatile blocks[COUNT];
  int run = 0;
  for (int index = 0; index < COUNT; index++) {
    if (!(blocks[index] = calloc(4, sizeof(int))))
      abort();
    run = index && (uintptr_t)blocks[index] - (uintptr_t)blocks[index - 1] == STEP * sizeof(int) ? run + 1 : 1;
  }
  return sum_down(blocks[COUNT - 1], run);
}
