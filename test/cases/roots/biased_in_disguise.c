// A biased pointer is noted also when it leaves with a tag, through an alignment builtin or as a number,
// and when it is made from a local of a loop's body, or before a call that never returns to its own access.
// CLEAN
#include <stdint.h>
#include <stdlib.h>

static volatile long first = 20;

__attribute__((noinline)) void set(int *base, long index) { base[index] = 1; }
__attribute__((noinline)) void set_tagged(uintptr_t tagged, long index) { set((int *)(tagged & ~3ul), index); }

__attribute__((noinline)) void keep_base(uintptr_t *base, int *block) { *base = (uintptr_t)block - first * sizeof *block; }

__attribute__((noinline)) int *sometimes(int *block) {
  uintptr_t address = (uintptr_t)block;
  if (first)
    address -= first * sizeof *block;
  return (int *)address;
}

__attribute__((noinline)) intptr_t relative(int *block, intptr_t origin) { return (intptr_t)(block - first) - origin; }

__attribute__((noinline)) static int at(const int *base, int index) { return base[index]; }

__attribute__((noinline)) long biased(int first, int rounds) {
  long sum = 0;
  for (int round = 0; round < rounds; round++) {
    int one[16] = {round}, other[16] = {1, round};
    sum += at(other - first, first + 1) + at(one - first, first);
  }
  return sum;
}

__attribute__((noinline)) static void set_and_exit(int *base, long index) {
  set(base, index);
  if (index)
    exit(0);
}

__attribute__((noinline)) static void never_accessed(int *block, long lowest) {
  int *base = block - lowest;
  set_and_exit(base, lowest);
  *base = 1;
}

int before[128], table[16];
extern int same_table[16] __attribute__((alias("table")));
int *from_alias = same_table - 40;

int main(void) {
  set(from_alias, first + 20);
  int *volatile blocks[14];
  for (int index = 0; index < 14; index++)
    if (!(blocks[index] = calloc(16, sizeof(int))))
      abort();
  set_tagged((uintptr_t)(blocks[1] - 20) | 1, first);
  set(__builtin_align_down(blocks[3] - 20, 16), first);
  uintptr_t base;
  keep_base(&base, blocks[5]);
  set((int *)base, first);
  set(sometimes(blocks[7]), first);
  set((int *)relative(blocks[9], first - 20), first);
  for (volatile int offset = 1; offset < 40; offset++)
    if (biased(offset, first) != 380)
      abort();
  set((int *)(__attribute__((address_space(1))) int *)(blocks[11] - 20), first);
  never_accessed(blocks[13], first);
  return 1;
}
