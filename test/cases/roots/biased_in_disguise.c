// A biased pointer is noted also when it leaves with a tag, or through an alignment builtin.
// CLEAN
#include <stdint.h>
#include <stdlib.h>

static volatile long first = 20;

__attribute__((noinline)) void set(int *base, long index) { base[index] = 1; }
__attribute__((noinline)) void set_tagged(uintptr_t tagged, long index) { set((int *)(tagged & ~3ul), index); }

int main(void) {
  int *volatile blocks[4];
  for (int index = 0; index < 4; index++)
    if (!(blocks[index] = calloc(16, sizeof(int))))
      abort();
  set_tagged((uintptr_t)(blocks[1] - 20) | 1, first);
  set(__builtin_align_down(blocks[3] - 20, 16), first);
  return blocks[1][0] + blocks[3][0] - 2;
}
