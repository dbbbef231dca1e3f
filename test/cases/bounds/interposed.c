// CLEAN
// FLAGS: -fPIC -fsemantic-interposition
// The program that loads this library may bring a handler that returns.
#include <stdlib.h>
static int table[4];
void on_error(void) { abort(); }
int lookup(unsigned i) {
  if (i > 3) on_error();
  return table[i]; // CHECKED: spatial
}
