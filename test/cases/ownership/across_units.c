// A declaration is checked against the definition in another unit.
// UNITS: across_units.unit.c
#include <stdlib.h>
#include <weavec.h>

void inspect(char *WEAVEC_BORROWED text); // BUG: annotation-mismatch definite
void consume(char *text);

int handed_over(void) {
  char *p = malloc(8);
  if (!p) return 0;
  consume(p);
  return p[0]; // BUG: use-after-free definite
}
void lend(char *text) { inspect(text); }
