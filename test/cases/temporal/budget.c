// A function over its budget says so, and its callers assume the worst.
// FLAGS: -fweavec-budget=3 -fno-weavec-runtime
// CLEAN
#include <stdlib.h>

void long_winded(char *p, char *q, int n) {
  if (n > 1) p[0] = 1;
  if (n > 2) p[1] = 2;
  free(q);
  p[2] = 3; // UNRESOLVED: temporal:budget
}
