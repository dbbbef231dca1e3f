// A local that only some paths use moves on those paths. It starts as zeroes, keeps its contents through a loop within its
// scope, and is dead under a newer frame.
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 3
#include <stdlib.h>

static char *kept;
static void remember(char *bytes) { kept = bytes; }
static void (*volatile keep)(char *) = remember;

__attribute__((noinline)) static int count(int rounds, int peeks) {
  char tally[24];
  if (peeks)
    return kept ? kept[0] : 0; // TRAP: object|live
  int last = 0;
  for (int round = 0; round < rounds; round++) {
    keep(tally);
    last = ++tally[23];
  }
  return last;
}

int main(int argc, char **argv) {
  int rounds = atoi(argv[1]);
  if (count(0, 1) != 0 || count(rounds, 0) != rounds || count(rounds, 0) != rounds)
    abort();
  return count(0, 1);
}
