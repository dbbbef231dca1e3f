// A local is dead once its block ends, and live again when the block is entered anew.
// RUN-INPUT: small
// RUN-INPUT: large
#include "opaque.h"

int main(int argc, char **argv) {
  volatile int *small = NULL, *large = NULL;
  for (size_t round = 0; round < opaque(3); round++) {
    int few[3], many[500];
    small = launder(few);
    large = launder(many);
    small[2] = large[250] = 1;
  }
  if (argv[1][0] == 's')
    return small[1]; // TRAP: live
  return large[250]; // TRAP: live
}
