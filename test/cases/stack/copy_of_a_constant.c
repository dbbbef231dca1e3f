// LLVM would read a constant in the place of a local that is copied from it.
// ALLOW: out-of-bounds lifetime-too-short use-after-free
// RUN-INPUT: past
// RUN-INPUT: after scope
#include <string.h>

static const int all[32] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13};

int at(const int *values, int index) { return values[index]; } // TRAP: object|live

int main(int argc, char **argv) {
  const int *kept;
  {
    int some[8];
    memcpy(some, all, sizeof some);
    if (argv[1][0] == 'p')
      return at(some, 8 + argc);
    kept = some;
  }
  return argc ? at(kept, argc) : 0;
}
