// The call in the subscript runs before the access, and may end the program if the pointer is null.
// RUN-INPUT:
// RUN-INPUT: unchecked
#include <stdlib.h>

struct table { long items[1 << 14]; };
struct table *table;

static int last(const void *checked) {
  if (!checked) exit(0);
  return (1 << 14) - 1;
}

int main(int argc, char **argv) {
  if (argc == 1) return table->items[last(table)];
  return table->items[last(argv)]; // TRAP: nonnull
}
