// Moving a cursor by the distance between two buffers works after inlining shows where it came from.
// CLEAN
#include "opaque.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *moved(char *cursor, char *from, char *to) { return cursor + (to - from); }
static char *shifted(char *cursor, ptrdiff_t distance) { return cursor + distance; }

int main(int argc, char **argv) {
  char small[16] = "small buffer", larger[64], *block = malloc(64);
  if (!block)
    return 1;
  memcpy(larger, small, sizeof small);
  memcpy(block, small, sizeof small);
  putchar(*moved(small + argc, small, launder(larger)));
  putchar(*shifted(small + argc, opaque((size_t)block - (size_t)small)));
  free(block);
}
