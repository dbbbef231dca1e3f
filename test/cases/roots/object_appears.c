// A pointer that strayed to no object is tested again once an allocation may have put one there.
// FLAGS: -w
// RUN-INPUT:
// RUN-INPUT: loop
#include <stdlib.h>

void *volatile kept;
volatile long distance = 64, rounds = 3;

static char *at(char *bytes, long index) { return &bytes[index]; } // TRAP: object

__attribute__((noinline)) void twice(char *bytes, long index) {
  kept = at(bytes, index);
  kept = calloc(48, 1);
  *at(bytes, index) = 7;
}

__attribute__((noinline)) void repeatedly(char *bytes, long index, long count) {
  for (long round = 0; round < count; round++) {
    char *place = at(bytes, index);
    if (round == 2)
      *place = 7;
    if (round == 0)
      kept = calloc(48, 1);
  }
}

int main(int argc, char **argv) {
  kept = calloc(48, 1);
  kept = calloc(48, 1);
  if (argc > 1)
    repeatedly(kept, distance, rounds);
  else
    twice(kept, distance);
}
