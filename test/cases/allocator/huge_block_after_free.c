// A huge block stays dead while later ones come and go.
#include <stdlib.h>

enum { SIZE = 50 << 20 };
static char *volatile first;

int main(void) {
  for (int round = 0; round < 20; round++) {
    char *volatile block = malloc(SIZE);
    if (!block)
      return 0;
    if (!first)
      first = block;
    free(block);
  }
  return first[SIZE / 2]; // TRAP: live
}
