// CLEAN
// What today's callers pass makes no access a certain bug: they may never take its branch.
#include <string.h>
extern int wide;
static void fetch(void *out, int index) {
  static const char small[4];
  if (wide) *(long *)out = small[index];
  else *(int *)out = 0;
}
int narrow(void) { int n; fetch(&n, 100); return n; }
#define IS_OPTION(s) ((s)[0] == '-' && (s)[1] == '-' && (s)[2] && (s)[3])
int literal(void) { return IS_OPTION("-"); }
