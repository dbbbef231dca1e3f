// One guard stands in for another only while nothing can have changed, and only for the bytes it vouched for.
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
// RUN-INPUT: 5
#include "../stack/opaque.h"

#include <stdlib.h>

struct record {
  long kind, extra;
};

static void *volatile doomed;

__attribute__((noinline)) static void release_if(size_t wanted) {
  if (wanted)
    free(doomed);
}

int main(int argc, char **argv) {
  struct record *record = launder(doomed = calloc(1, sizeof(long)));
  long *word = launder(calloc(1, 5));
  switch (atoi(argv[1])) {
  case 0:
    record->kind = 1;
    record->extra = 2; // TRAP: object
    break;
  case 1:
    record->kind = 1;
    if (opaque(0))
      record->extra = 2;
    release_if(opaque(1));
    record->kind = 2; // TRAP: live
    break;
  case 2:
    if (opaque(*word) == 0)
      *word = 1; // TRAP: object
    break;
  case 3:
    opaque(*word);
    return ((char *)word)[6]; // TRAP: object
  case 4:
    record->kind = 1;
    if (opaque(argc))
      release_if(opaque(1));
    return record->kind; // TRAP: live
  default:
    record->kind = 1;
    return ((long *)record)[-1]; // TRAP: object
  }
}
