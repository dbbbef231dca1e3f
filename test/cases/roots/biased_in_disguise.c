// A biased pointer is noted also when it leaves with a tag, through an alignment builtin or as a number,
// and when it is made from a local of a loop's body.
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

int before[128], table[16];
extern int same_table[16] __attribute__((alias("table")));
int *from_alias = same_table - 40;

int main(void) {
  set(from_alias, first + 20);
  int *volatile blocks[10];
  for (int index = 0; index < 10; index++)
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
  return blocks[1][0] + blocks[3][0] + blocks[5][0] + blocks[7][0] + blocks[9][0] - 5;
}
