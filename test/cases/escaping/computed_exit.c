// A moved local dies when a computed `goto` leaves its block, and lives again in the next round.
// UNITS: registry.unit.c
// FLAGS: -fno-weavec-link
#include "registry.h"

static int interpret(const char *code) {
  static void *const handlers[] = {&&stop, &&lend};
  int sum = 0;
  goto *handlers[*code++];
lend: {
  char text[8] = "*";
  keep(text);
  sum += first_kept_byte();
  goto *handlers[*code++];
}
stop:
  return sum == 3 * '*' ? read_under_newer_frame() : 0;
}

int main(void) { return interpret("\1\1\1"); }
