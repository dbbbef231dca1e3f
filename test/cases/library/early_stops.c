// `memccpy` and `strcasestr` need only the bytes up to where they stop.
// ALLOW: out-of-bounds
// RUN-INPUT: found
// RUN-INPUT: missing
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  char copy[8], *header = malloc(9);
  if (!header) return 1;
  memcpy(header, "is FOUND.", 9);
  memccpy(copy, header, ' ', 64);
  if (!strcasestr(header, "found")) return 1;
  return !strcasestr(header, argv[1]); // TRAP: object
}
