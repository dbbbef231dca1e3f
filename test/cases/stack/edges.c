// The bytes on each side of a local are dead, whatever its size, alignment or origin.
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
// RUN-INPUT: 5
// RUN-INPUT: 6
// RUN-INPUT: 7
// RUN-INPUT: 8
#include "opaque.h"

#include <alloca.h>
#include <stdlib.h>

struct wide {
  char bytes[40];
};

__attribute__((noinline)) static void by_value(struct wide copy) {
  char *bytes = launder(&copy);
  bytes[39] = 1;
  bytes[40] = 1; // TRAP: object
}

int main(int argc, char **argv) {
  char one, odd[13], large[1000], huge[40000], variable[opaque(21)];
  _Alignas(64) char aligned[64];
  char *block = alloca(opaque(5));
  read_bytes(launder(odd), sizeof odd);
  read_bytes(launder(large), sizeof large);
  read_bytes(launder(huge), sizeof huge);
  read_bytes(launder(variable), sizeof variable);
  if ((size_t)launder(aligned) % 64)
    return 1;
  switch (atoi(argv[1])) {
  case 0:
    return ((char *)launder(&one))[1]; // TRAP: object
  case 1:
    return ((char *)launder(odd))[13]; // TRAP: object
  case 2:
    return ((char *)launder(odd))[-1]; // TRAP: object
  case 3:
    return ((char *)launder(large))[1000]; // TRAP: object
  case 4:
    return ((char *)launder(huge))[40000]; // TRAP: object
  case 5:
    return ((char *)launder(aligned))[64]; // TRAP: object
  case 6:
    return ((char *)launder(variable))[21]; // TRAP: object
  case 7:
    return ((char *)launder(block))[-1]; // TRAP: object
  default:
    by_value((struct wide){{0}});
  }
}
