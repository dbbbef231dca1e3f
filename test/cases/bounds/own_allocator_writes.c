// A program may wrap the allocator, and count its calls.
#include <stdlib.h>
int calls, table[4];
int counted(void **block) {
  calls = 0;
  void *fresh = malloc(8);
  int seen = table[calls]; // NOT-PROVEN: spatial
  *block = fresh;
  return seen;
}
