// The new size would fit where the block is, yet the old pointer must die.
// RUN-INPUT: 10 12
// RUN-INPUT: 40000 50000
// RUN-INPUT: 20000000 17000000
#include <stdlib.h>

static char *volatile old, *volatile resized;

int main(int count, char **arguments) {
  old = malloc(atoi(arguments[1]));
  resized = realloc(old, atoi(arguments[2]));
  return old && resized ? old[0] : 0; // TRAP: live
}
