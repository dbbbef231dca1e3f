// An update may leave further bits in an atomic `bool`, which a load does not show.
// CLEAN
#include <stdatomic.h>
#include <stdio.h>

static atomic_bool dirty;

int main(int argc, char **argv) {
  dirty |= argc + 2;
  printf("%d %d\n", (int)dirty, atomic_load(&dirty));
}
