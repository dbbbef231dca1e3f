// CLEAN
// FLAGS: -fPIC
// The loader may put the program's functions in the place of those that a library exports.
#include <stdlib.h>
static int table[4];
unsigned position;
void on_error(void) { abort(); }
void on_change(void) {}
int lookup(unsigned i) {
  if (i > 3) on_error();
  return table[i]; // CHECKED: spatial
}
int notified(void) {
  position = 1;
  on_change();
  return table[position]; // CHECKED: spatial
}
