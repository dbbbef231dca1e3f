// A field beyond a short block is stopped even when it lands in a live neighbour.
#include "../stack/opaque.h"

#include <stdlib.h>

// Each offset is a constant, so one of these matches the distance between two blocks.
#define TOUCH(distance)                                                                                      \
  case distance:                                                                                             \
    block[0] = 1, block[distance] = 2;                                                                       \
    break;

int main(void) {
  char *block = launder(malloc(8));
  for (int tries = 0; tries < 100; tries++) {
    char *next = launder(malloc(8));
    switch (opaque(next - block)) {
      TOUCH(16) TOUCH(32) TOUCH(48) TOUCH(64) TOUCH(96) TOUCH(128) // TRAP: object
    }
    block = next;
  }
}
