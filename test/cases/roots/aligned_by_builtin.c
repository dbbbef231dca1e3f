// A pointer that is aligned may leave its object, whatever the alignment and however it is written.
// CLEAN
#include <stdint.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

APART int down(char *bytes, size_t width) { return __builtin_align_down(bytes, width)[(uintptr_t)bytes % width]; }
APART int far_down(char *bytes) { return __builtin_align_down(bytes, 128)[(uintptr_t)bytes % 128]; }
APART int mask_first(char *bytes) { return ((char *)(-64 & (uintptr_t)bytes))[(uintptr_t)bytes % 64]; }

APART int up(char *bytes) {
  long beyond = -(uintptr_t)(bytes + 72) % 64;
  return __builtin_align_up(bytes + 72, 64)[-beyond - 1];
}

int main(int argc, char **argv) {
  char *volatile blocks[64];
  for (int index = 0; index < 64; index++)
    if (!(blocks[index] = calloc(72, 1)))
      abort();
  int sum = 0;
  for (int index = 0; index < 15; index++)
    sum += down(blocks[index], 63 + argc) + far_down(blocks[16 + index]) + mask_first(blocks[32 + index]) + up(blocks[48 + index]);
  return sum;
}
