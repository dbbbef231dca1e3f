// A short string whose terminator, or first difference, lies just past its block is stopped, as is one in a freed block.
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
#include <stdlib.h>
#include <string.h>

static void (*volatile release)(void *) = free;
static char *volatile bare, *volatile whole;

int main(int argc, char **argv) {
  char *first = malloc(5), *second = strdup("aaaaa");
  if (!first || !second)
    abort();
  bare = memset(first, 'a', 5);
  whole = second;
  switch (atoi(argv[1])) {
  case 0:
    return strlen(bare); // TRAP: object
  case 1:
    return strcmp(bare, whole); // TRAP: object
  case 2:
    return strcmp(whole, bare); // TRAP: object
  case 3:
    return strncmp(bare, whole, argc + 4); // TRAP: object
  default:
    release(whole);
    return strcmp(argv[1], whole); // TRAP: object|live
  }
}
