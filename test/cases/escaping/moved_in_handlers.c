// A local with no scope that only some handlers use moves in whichever runs first, and the others find it there.
// RUN-INPUT: 120
// RUN-INPUT: 210
// RUN-INPUT: 3231310
#include <stdlib.h>

static char *kept;
static void remember(char *bytes) {
  if (kept && kept != bytes)
    abort();
  kept = bytes;
}
static void (*volatile keep)(char *) = remember;

__attribute__((noinline)) static int interpret(const char *code, int peeks) {
  static void *const handlers[] = {&&stop, &&add_one, &&add_ten, &&pass};
  char tally[24];
  int last = 0;
  if (peeks)
    return kept ? kept[0] : 0; // TRAP: object|live
  goto *handlers[*code++ - '0'];
add_one:
  keep(tally);
  last = tally[23] += 1;
  goto *handlers[*code++ - '0'];
add_ten:
  keep(tally);
  last = tally[23] += 10;
pass:
  goto *handlers[*code++ - '0'];
stop:
  return last;
}

int main(int argc, char **argv) {
  int expected = 0;
  for (const char *code = argv[1]; *code; code++)
    expected += *code == '1' ? 1 : *code == '2' ? 10 : 0;
  if (interpret("330", 0) != 0 || interpret("", 1) != 0 || interpret(argv[1], 0) != expected)
    abort();
  return interpret("", 1);
}
