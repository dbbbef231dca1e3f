// CLEAN
// FLAGS: -fwrapv
#include <limits.h>
int sum(void) { int n = INT_MAX; return n + 1; }
