// `sscanf` with widths parses records that have no terminator, as long as the fields lie in the object.
// RUN-INPUT:
// RUN-INPUT: past
// RUN-INPUT: freed input
// RUN-INPUT: no width given
// RUN-INPUT: target is too small
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct header {
  char mode[8], name[4], size[4];
};

int main(int argc, char **argv) {
  struct header header;
  memcpy(&header, "644     abcd0012", sizeof header);
  char pair[2] = {'f', 'e'}, name[5], small[3], *heap = malloc(4);
  unsigned mode, size, byte;
  if (!heap)
    return 1;
  memcpy(heap, "1234", 4);
  if (sscanf(header.mode, "%8o", &mode) != 1 || sscanf(header.name, "%4s%4u", name, &size) != 2 ||
      sscanf(pair, "%2x", &byte) != 1 || sscanf(header.name, "%4u", &size) != 0)
    abort();
  if (mode != 0644 || strcmp(name, "abcd") != 0 || size != 12 || byte != 0xfe)
    abort();
  if (sscanf(heap, "%2u%2u", &mode, &size) != 2 || size != 34 || sscanf("7", "%2u%2u", &mode, &size) != 1)
    abort();

  if (argc == 2)
    sscanf(heap, "%5u", &size); // TRAP: object
  if (argc == 4)
    sscanf(heap, "%u", &size); // TRAP: len|object
  if (argc == 5)
    sscanf(heap, "%3s", small); // TRAP: object
  char *volatile stale = heap;
  free(heap);
  if (argc == 3)
    sscanf(stale, "%2u", &size); // TRAP: live
}
