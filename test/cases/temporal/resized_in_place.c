// A block that `realloc` leaves in place goes by both pointers.
// FLAGS: -w -O0
// RUN-INPUT:
// RUN-INPUT: old
// RUN-INPUT: new new
#include <stdlib.h>

int table[4];

static inline char *grown(void) {
  char *bytes = 0;
  for (int size = 1; size < 300; size++)
    bytes = realloc(bytes, size);
  return bytes;
}

int main(int argc, char **argv) {
  char *old = grown(), *new = realloc(old, 300);
  if (!new || new != old)
    return 0;
  if (argc == 2) {
    old[0] = 0;
    new[0] = 40;
    return table[old[0]]; // TRAP: index
  }
  if (argc == 3) {
    new[0] = 0;
    old[0] = 40;
    return table[new[0]]; // TRAP: index
  }
  free(old);
  new[0] = 1; // TRAP: live|object
}
