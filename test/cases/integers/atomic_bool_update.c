// An update may leave further bits in an atomic `bool`, which a load does not show.
// CLEAN
#include <stdatomic.h>
#include <stdio.h>

static atomic_bool dirty;

int main(int argc, char **argv) {
  dirty |= argc + 2;
  _Bool expected = 0;
  atomic_compare_exchange_strong(&dirty, &expected, 0);
  printf("%d %d %d\n", (int)dirty, atomic_load(&dirty), expected);
}
