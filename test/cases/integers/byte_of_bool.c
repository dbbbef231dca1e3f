// Clang leaves out a test of what is a `bool` already, so a byte that is neither 0 nor 1 comes through.
// FLAGS: -w
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { ENABLED = 1 };
int pair[2];

static int after_true(bool *flag) { return pair[ENABLED && *flag]; } // TRAP: index
static int after_false(bool *flag) { return pair[!ENABLED || *flag]; } // TRAP: index
static int through_int(bool *flag) { return pair[(bool)+*flag]; } // TRAP: index
static int through_choice(bool *flag) { return pair[(bool)(ENABLED ? *flag : 0)]; } // TRAP: index

int compared(int number) { return pair[ENABLED && number > 4]; } // PROVEN: spatial
int both(bool *flag, int number) { return pair[number && *flag]; } // PROVEN: spatial

int main(int argc, char **argv) {
  int (*const functions[])(bool *) = {after_true, after_false, through_int, through_choice};
  bool flag;
  memset(&flag, 20 * argc, 1);
  return functions[atoi(argv[1])](&flag);
}
