// Clang may delete the call of a function that is declared pure, so no proof may count on its not returning.
// FLAGS: -w
#include <stdlib.h>
int table[4];
__attribute__((pure)) static int fail(void) { abort(); }
int item(unsigned index) {
  if (index > 3)
    fail();
  return table[index]; // CHECKED: spatial
}
