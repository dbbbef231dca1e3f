// Only the bytes that the callee touches need be inside, wherever its argument points.
// FLAGS: -fno-weavec-runtime
// RUN-INPUT:
// RUN-INPUT: before
#include <stdlib.h>

static void set(int *items, size_t index) { items[index] = 1; }
static void fill_from_one(int *items, int count) { for (int i = 1; i <= count; i++) items[i] = 1; }

static int sum(int *cursor, int *end) {
  int total = 0;
  for (; cursor < end; cursor++)
    total += *cursor;
  return total;
}

int main(int argc, char **argv) {
  volatile int one = 1;
  int *volatile none = 0;
  int *items = calloc(4, sizeof *items);
  if (!items)
    return 0;
  fill_from_one(items - one, 4);
  set(items - one, one);
  sum(items, none);
  set(items + 1, (size_t)-argc); // TRAP: len
  free(items);
}
