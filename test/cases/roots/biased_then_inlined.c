// The test of a root stays behind the point where the runtime learns that the root is biased.
// CLEAN
#include <stdlib.h>

struct row {
  long cells[4];
};

static long first(struct row *from_one) { return from_one[1].cells[0]; }
static long second(struct row *from_one) { return from_one[1].cells[1]; }

__attribute__((noinline)) long in_a_loop(struct row *rows, long count) {
  long sum = 0;
  for (long index = 0; index < count; index++)
    sum += first(rows + index - 1);
  return sum;
}

__attribute__((noinline)) long after_an_access(struct row *rows) { return rows->cells[0] + second(rows - 1); }

int main(int argc, char **argv) {
  struct row *volatile blocks[4];
  for (int index = 0; index < 4; index++)
    if (!(blocks[index] = calloc(4, sizeof(struct row))))
      abort();
  return in_a_loop(blocks[1], argc + 3) + after_an_access(blocks[3]);
}
