// A static initialiser gives an address away, though it passes through a choice or a builtin.
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
#include <stdlib.h>

static volatile int table[4];
static int chosen, kept, aligned, local;

static void mark(int index) {
  table[index] = 1; // TRAP: index
}

static int *to_chosen = __builtin_constant_p(1) ? &chosen : 0;
static int *to_kept = &kept ?: 0;
static int *to_aligned = __builtin_align_down(&aligned, 4);
static void (*to_mark)(int) = 1.0 > 0 ? mark : 0;

int main(int argc, char **argv) {
  static int *to_local = 1.0 > 0 ? &local : 0;
  switch (atoi(argv[1])) {
  case 0:
    chosen = 0;
    *to_chosen = argc + 2;
    return table[chosen]; // TRAP: index
  case 1:
    kept = 0;
    *to_kept = argc + 2;
    return table[kept]; // TRAP: index
  case 2:
    aligned = 0;
    *to_aligned = argc + 2;
    return table[aligned]; // TRAP: index
  case 3:
    local = 0;
    *to_local = argc + 2;
    return table[local]; // TRAP: index
  default:
    mark(0);
    to_mark(argc + 2);
    return 0;
  }
}
