// The further bits that another unit's update left stay hidden, also in what a failed exchange hands back.
// CLEAN
// UNITS: atomic_bool_of_another_unit.unit.c
#include <stdatomic.h>
#include <stdio.h>

void mark(atomic_bool *dirty, int bits);

int main(int argc, char **argv) {
  static atomic_bool dirty;
  mark(&dirty, argc + 2);
  _Bool expected = 0;
  atomic_compare_exchange_strong(&dirty, &expected, 0);
  printf("%d %d\n", (int)dirty, expected);
}
