// Beside a computed `goto`, a local dies whichever way its block is left.
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
// RUN-INPUT: 5
#include "opaque.h"

#include <stdlib.h>

int main(int argc, char **argv) {
  static void *const targets[] = {&&jumped, &&end};
  int mode = atoi(argv[1]);
  char *kept = NULL;
  for (size_t round = 0; round < opaque(1); round++) {
    char name[10] = "";
    kept = launder(name);
    {
      char inner[4] = "";
      char *near = launder(inner);
      // The jump's operand still reads both.
      if (mode == 0)
        goto *targets[kept[0] + near[0]];
      if (mode == 1)
        goto *targets[(kept = near)[0]];
    }
    if (mode == 2)
      goto jumped;
    if (mode == 3)
      break;
    if (mode == 4)
      continue;
    kept[9] = 1;
  }
jumped:
  return *kept; // TRAP: live
end:
  return 0;
}
