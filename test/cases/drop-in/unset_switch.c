// CLEAN
// Code behind a switch that nothing sets never runs.
#include <string.h>

static int wide;
static int narrow = 1;
static int level;
static char *extra;

int main(int argc, char **argv) {
  int slots[2] = {0};
  int *missing = 0;
  int far = 7;
  if (wide) slots[far] = 1;
  if (level > 2 && argc) memset(slots, 0, far * sizeof *slots);
  if (wide || extra) *missing = 1;
  switch (level) {
  case 1:
  case 2: slots[far] = 2;
  }
  if (narrow) return slots[1];
  return slots[far];
}
