// A block that holds both a local and a compound literal still runs, and both end with it.
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
#include "opaque.h"

#include <stdlib.h>

int main(int argc, char **argv) {
  static void *const steps[] = {&&local, &&literal, &&beyond};
  int step = atoi(argv[1]), total = 0, *first, *second;
  {
    int pair[2] = {1, 2};
    first = launder(pair);
    second = launder((int[]){3, argc});
    total += first[1] + second[1];
    if (step == 2)
      total += second[step]; // TRAP: object
    goto *steps[step];
  }
local:
  return total == 4 ? *first : 0; // TRAP: live
literal:
  if (total != 4)
    abort();
beyond:
  return 0;
}
